/*
 * The ledger of what a capture or a recording does not show, by cause. Whoever notices a loss adds
 * it here. The summary line, the notes to the user and the exit status all follow from the ledger.
 */
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/base/reporter.h"

/* loss.c has a row for each. */
enum loss_cause {
	/* These are events, and make up "lost". */
	LOSS_OVERRUN,	   /* found no room in a ring buffer */
	LOSS_OVERSIZED,	   /* were too large for a page */
	LOSS_TABLE_FULL,   /* found no row in a table, the kernel's or ftctl's */
	LOSS_UNKNOWN_TYPE, /* have no format to read them by */
	LOSS_OTHER_READER, /* were consumed by another program */
	LOSS_DISCARDED,	   /* were unread at a second Ctrl-C */
	LOSS_UNWRITTEN,	   /* found no room in the recording */
	LOSS_MIXED_UP,	   /* got another event's values on their way through hist triggers */

	/* These are counted apart. */
	LOSS_MISSED,	 /* times that a probe could not run, in any task */
	LOSS_UNPAIRED,	 /* starts of a latency that found no end */
	LOSS_UNREADABLE, /* values that were left out, as the kernel could not read them */
	LOSS_LATE,	 /* events that came too late to be put in order */
	LOSS_CUT_STACK,	 /* events whose stack ends before its outermost frame */
	LOSS_COPIES,	 /* times that the buffer for copies of user stacks was full */
	LOSS_CAUSE_COUNT,
};

struct losses {
	uint64_t counts[LOSS_CAUSE_COUNT];
	bool is_minimum; /* some loss was noticed, but could not be counted */
};

/* A command's own advice for a cause, in place of the usual one. "" gives none. */
typedef const char *remedy_table[LOSS_CAUSE_COUNT];

static inline void loss_add(struct losses *losses, enum loss_cause cause, uint64_t count)
{
	losses->counts[cause] += count;
}

/* The events that were lost, by any cause. */
uint64_t losses_total(const struct losses *losses);
/* Whether the results hold every event that happened. */
bool losses_are_none(const struct losses *losses);
/* Adds "lost" and the other keys of the summary line, each after a comma. */
void losses_json_add(struct buffer *out, const struct losses *losses);
/* Tells the user how many of what `noun` names were `shown`, and how many events were lost. */
void losses_report_total(const struct losses *losses, uint64_t shown, const char *noun,
			 const remedy_table remedies, struct reporter *reporter);
/* Tells the user each cause, and what helps against it. */
void losses_report_causes(const struct losses *losses, const remedy_table remedies,
			  struct reporter *reporter);
