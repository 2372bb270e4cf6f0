/*
 * Filters in the kernel's syntax, whose operands may be any of ftctl's expressions. The kernel
 * cannot test all of them, and a recording has no kernel, so a filter is a tree that can be both
 * written out and evaluated. One text may serve many types of event, so it is bound to each:
 *
 *   text            tid == 7 && !(count > 512)
 *   filter_parse    AND(tid == 7, NOT(count > 512))
 *   filter_bind     the same, with the field common_pid for tid, and with 7 and 512 as numbers
 *   filter_text     common_pid == 7 && !count > 512
 *
 * If `count` could not be read, its comparison is unknown. So is the negation, and the event fails.
 */
#pragma once

#include "ftctl/base/ip_address.h"
#include "ftctl/event/event.h"

enum filter_kind {
	FILTER_AND,
	FILTER_OR,
	FILTER_NOT,
	FILTER_COMPARE
};

enum comparison {
	COMPARE_EQUAL,
	COMPARE_UNEQUAL,
	COMPARE_AT_MOST,
	COMPARE_AT_LEAST,
	COMPARE_LESS,
	COMPARE_GREATER,
	COMPARE_ANY_BITS,
	COMPARE_GLOB,
};

struct filter {
	enum filter_kind kind;
	struct filter *left, *right; /* NOT has `left` only */

	const char *operand;
	enum comparison comparison;
	const char *literal; /* without its quotes */
	bool is_quoted;
	size_t operand_column, literal_column;

	/* Set by whoever binds the operand to a field, for filter_accepts(). */
	const char *field_name; /* or "COMM", "CPU", "common_pid" */
	uint64_t number;
	double real;
	const struct ip_network *network; /* that the operand is to be in; or NULL */
	bool is_raw; /* it is about the bits as they are stored: see filter_terms.h */
};

/* Parses source + start. Columns, in the tree and in errors, count from the start of source. */
struct error *filter_parse(struct arena *arena, const char *source, size_t start,
			   struct filter **filter);
/* Either may be NULL, for no condition. */
struct filter *filter_and(struct arena *arena, struct filter *left, struct filter *right);
struct filter *filter_or(struct arena *arena, struct filter *left, struct filter *right);
const char *comparison_symbol(enum comparison comparison);

/* What a filter can test in every event, as people spell it and as the kernel does. */
struct common_field {
	const char *spelling, *name;
	unsigned int bits; /* 0 for text */
};

const struct common_field *common_field_find(const char *operand);

/*
 * A copy of the filter, which may be NULL, for events of one type. A comparison that does not suit
 * the type is never true; the operands of the others are added to `bound`.
 */
struct filter *filter_bind(struct arena *arena, const struct filter *filter,
			   const struct event_type *type, struct map *bound);
/* Fails if an operand was never bound. `fields` are those of the types that it was tried on. */
struct error *filter_binding_check(const struct filter *filter, const struct map *bound,
				   const string_list *fields);
/* A bound filter as text to save. It can outgrow filter_parse()'s limits, so it has its own. */
const char *filter_text(struct arena *arena, const struct filter *filter);
struct error *filter_text_parse(struct arena *arena, const char *text, struct filter **filter);

/* A comparison with a value that could not be read is neither true nor false, as in SQL. */
bool filter_accepts(const struct filter *filter, const struct event *event);
