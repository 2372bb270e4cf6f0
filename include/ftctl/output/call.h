/* One call of a graph, as a printer gets it. */
#pragma once

#include "ftctl/output/line.h"
#include "ftctl/output/signatures.h"

enum call_stage {
	CALL_OPENS, /* it calls others, and CALL_CLOSES or CALL_UNFINISHED will follow */
	CALL_CLOSES,
	CALL_IS_LEAF,	 /* all of it at once */
	CALL_UNFINISHED, /* the capture ended, or its exit was lost */
};

struct open_call {
	uint64_t function, start;
	uint64_t inner_ns; /* in the calls that it made and that were shown */
	int cpu;
	uint8_t flags, preempt_count;
	const field_list *parameters; /* NULL unless its arguments are known */
	uint64_t words[CALL_WORD_COUNT];
};

struct call {
	enum call_stage stage;
	struct event event;	      /* the entry; for CALL_CLOSES the exit */
	const struct open_call *path; /* from the outermost; the last is this one */
	size_t depth;
	uint64_t duration; /* in nanoseconds under any clock; 0 for CALL_UNFINISHED in ticks */
	uint64_t end;
};

static inline const struct open_call *call_own(const struct call *call)
{
	return &call->path[call->depth];
}

/* What the fields in `parameters` are read from. */
static inline struct event call_arguments(const struct open_call *call)
{
	return (struct event){ .data = (const char *)call->words, .size = sizeof(call->words) };
}
