/*
 * A hist trigger as data. The kernel gives each value of its keys a row in a table. A row counts
 * hits, sums fields, and keeps variables, which another hist with equal keys can read. A hit can
 * also fire a synthetic event. This one, on the end of a span, passes on how long it took:
 *
 *   keys        common_pid                       hist:keys=common_pid
 *   variables   took = common_timestamp-$start     :took=common_timestamp-$start
 *   size        4096                               :size=4096:clock=mono
 *   on_match    irq:softirq_entry                  :onmatch(irq.softirq_entry)
 *   fires       span, with parameters $took        .trace(span,$took)
 *   filter      vec == 3                           if vec == 3
 *
 * The kernel refuses most hists beyond its limits with no word of why, and drops a 17th variable
 * in silence. So each is checked here first.
 */
#pragma once

#include "ftctl/kernel/features.h"
#include "ftctl/kernel/synthetic.h"

#define HIST_KEY_LIMIT 3
#define HIST_VARIABLE_LIMIT 16
#define HIST_SIZE_MIN 128
#define HIST_SIZE_MAX 131072

struct hist_variable {
	const char *name, *expression;
};

struct hist {
	string_list keys;
	string_list sums;
	VECTOR(struct hist_variable) variables;
	uint64_t size; /* in rows; it is brought within the kernel's range */

	const struct synthetic *fires; /* or NULL */
	/* A field or a $variable for each field of that event. With more, it fires again. */
	string_list parameters;
	/* It fires when the variables that it reads from the hist on this event are all set; */
	struct event_name on_match;
	/* or, if this is not NULL, when that $variable of its own changes. */
	const char *on_change;

	/* A $variable of its own, of which each row keeps the greatest value; or NULL. */
	const char *greatest;

	const char *filter; /* or NULL */
};

/* A size with that many rows for each CPU. */
uint64_t hist_size_per_cpu(uint64_t rows);
/* How many rows the kernel gives a hist of that size. */
uint64_t hist_row_count(uint64_t size);
/* An expression for a field's lowest bits, of which there are 1 to 63, with no sign. */
const char *hist_low_bits(struct arena *arena, const char *field, unsigned int bits);
/* An expression for a field, with the type that a 64-bit field of a synthetic event takes. */
const char *hist_widen(struct arena *arena, const char *field);

/* An expression for dividend / divisor, where hist_divides() says so. */
const char *hist_quotient(struct arena *arena, const char *dividend, uint64_t divisor);
/* Whether that is exact for any number of nanoseconds up to half a year. */
bool hist_divides(uint64_t divisor);

/* FEATURE_PLAIN_HIST, or FEATURE_HIST if it does more than to count by fields. */
enum feature hist_feature(const struct hist *hist);
/* Fails if the kernel would refuse it, or obey only a part. */
struct error *hist_limits_check(const struct hist *hist);
/* The same for "hist:keys=...", as a user has typed it. */
struct error *hist_text_check(struct arena *arena, const char *text);
/* The line for the event's trigger file. With a '!' before it, that removes the trigger. */
const char *hist_render(struct arena *arena, const struct hist *hist);
