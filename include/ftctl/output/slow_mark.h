/* The call that `record --slow` has waited for, in a recording's notes and in what `report` prints.
 */
#pragma once

#include "ftctl/event/selection.h"
#include "ftctl/output/printer.h"

struct slow_call {
	const char *label; /* of its start */
	uint64_t start, end;
	int tid, cpu; /* at its end */
	char comm[COMM_LENGTH_MAX + 1];
	bool lacks_start; /* the recording does not have that event */
};

void slow_call_note(struct buffer *notes, const struct slow_call *call);
/* Puts a stage in front of the consumer that has the printer mark the call, if the notes have one.
 * Lines of text and JSON are marked here. */
void slow_mark_join(struct printer *printer, struct cursor notes, const struct selection *selection,
		    struct consumer **consumer);
