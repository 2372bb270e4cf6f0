/* A trace.dat file or ftrace's text, also as atrace and systrace wrap it, as a source of events. */
#pragma once

#include "ftctl/event/consumer.h"
#include "ftctl/symbols/kallsyms.h"
#include "ftctl/tracefile/dat.h"

struct recording {
	struct arena *arena;
	const char *name;
	int fd;
	bool is_text;
	struct cursor start; /* of text: what was read to tell its kind */
	struct dat_header header;
	struct kallsyms *kallsyms;
	struct constants constants;
	const char *tick_clock; /* of a trace.dat: one of its clocks that counts ticks; or NULL */
	unsigned int other_sections; /* of systrace's HTML, that playing it has passed over */
	const char *damage;	     /* that playing it has met; or NULL */
	uint64_t cut_line; /* the last of a text, if it has no line break and gave an event; or 0 */
	uint64_t coloured_line; /* the first of a text that has a terminal's colour code; or 0 */
	/* Of a text that was read to its end, and is not damaged. */
	bool is_empty, lacks_page_end;
	uint64_t missing_events; /* of those that its headings count */
};

/* "-" is standard input. */
struct error *recording_open(struct arena *arena, const char *path, struct recording **recording);
/*
 * Passes up to `limit` events on, or all for 0, and ends the consumer's work. From a damaged file
 * it passes what can be read, and then fails.
 */
struct error *recording_play(struct recording *recording, struct consumer *consumer, uint64_t limit,
			     struct losses *losses);
