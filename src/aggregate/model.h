/*
 * What the parts of this folder share. Samples reach one tally by two ways: as the growth of the
 * kernel's tables, and as events. Whatever a table cannot hold exactly takes the second way.
 */
#pragma once

#include "ftctl/aggregate/request.h"
#include "ftctl/capture/capture.h"
#include "ftctl/event/choice.h"
#include "ftctl/output/printer.h"
#include "ftctl/probe/spec.h"
#include "ftctl/request/sum.h"
#include "tally.h"

#define COLUMN_LIMIT 16
#define STACK_POINTER_LABEL "stack pointer"
#define SUBJECT_LABEL "ftctl_subject"

/* What a column means where an event has no field of that name. */
enum builtin {
	BUILTIN_NONE,
	BUILTIN_COMM,
	BUILTIN_TID,
	BUILTIN_CPU,
	BUILTIN_EVENT,
	BUILTIN_KSTACK,
	BUILTIN_USTACK
};

struct column {
	const char *label;
	struct field_spec spec;
	enum builtin builtin;
	unsigned int found_in; /* a bit for each role whose events have it */
	const char *problem;   /* why a recorded field of its name cannot have its type; or NULL */
};

typedef VECTOR(struct column) column_list;

enum role {
	ROLE_SAMPLE,
	ROLE_START,
	ROLE_END
};

/* Where one type of event has a column. With neither, it lacks it. */
struct slot {
	const struct event_field *field;
	enum builtin builtin;
};

/* The events of one type, in one role. */
struct feed {
	enum role role;
	const char *label;
	uint64_t pair; /* the same for a start and its end */
	bool nests;    /* a start can come again before its end, as in a function */

	/* It is live, and this is the event; or it is recorded, and this chooses the events. */
	struct event_name event;
	struct map fields; /* of its probe, by label */
	bool is_defined;   /* by the plan; or else the fields are plain */
	struct choice choice;
	struct filter *filter; /* that the reader must test; or NULL */
	field_spec_list aliases;
	const char *details; /* the text of both */
	bool has_matched;
	bool tests_subject;	 /* see subject.h */
	struct pairing *pairing; /* if the kernel's tables pair it; or NULL */

	const struct event_type *type;
	struct slot columns[COLUMN_LIMIT], keys[COLUMN_LIMIT], value, stack_pointer, subject;
};

/* A column in a kernel table, or in the synthetic event that feeds it. */
struct table_column {
	const char *name;  /* NULL for one that the kernel need not know */
	struct feed *feed; /* whose slot says what the bits mean */
	bool is_text;
	uint32_t length_limit; /* of text; or 0 */
};

/* A hist trigger that sums samples. */
struct kernel_table {
	struct sum *sum;
	struct feed *feed;
	struct table_column columns[COLUMN_LIMIT];
	struct event_name synthetic; /* that it is on, if any */
	bool is_negative;	     /* it has the magnitudes of the values below 0 */
};

struct aggregate {
	struct printer printer;
	struct arena *arena;
	struct reporter *reporter;
	const struct aggregate_request *request;

	/* The first `by_count` columns part the rows. The others are shown with a slow event. */
	column_list columns, keys;
	size_t by_count;
	struct column value;

	VECTOR(struct feed *) feeds;
	VECTOR(struct kernel_table *) tables;
	VECTOR(struct pairing *) pairings;
	uint64_t next_look; /* at their tables */
	struct plan *plan;
	const struct capture *capture;
	struct catalog *catalog;
	bool is_recorded;
	string_list seen_events, seen_fields; /* in a recording, for hints */
	struct map bound_operands, stems;

	struct tally tally;
	struct dict open; /* the starts that wait for their ends */
	uint64_t open_count, starts, pairs;
	uint64_t slow_count;
	/* Gets the slow spans in place of the output; or NULL. */
	void (*slow_take)(struct aggregate *self, const char *label, const struct event *end,
			  uint64_t ns);
	uint64_t unreadable; /* values */
	uint64_t begin_ts, interval_end, intervals, last_ts;
	bool is_inexact, filters_ends;
	bool suits_table; /* it has printed many histograms */
};

static inline struct value text_as_value(const char *text)
{
	return (struct value){ VALUE_TEXT, .text = text, .length = strlen(text) };
}

/* Adds the columns that a text lists. */
struct error *columns_parse(struct arena *arena, const char *text, column_list *columns);
void column_add(struct arena *arena, column_list *columns, const struct field_spec *spec);
bool columns_have(const column_list *columns, enum builtin builtin);

/* Adds 1 to a magnitude in the kernel, where buckets are powers of two: see tables_plan.c. */
static inline uint64_t aggregate_bias(const struct aggregate *aggregate)
{
	return !aggregate->request->step;
}
