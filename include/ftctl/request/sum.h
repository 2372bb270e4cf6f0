/*
 * Request: count an event's hits, and sum a field, by keys. The kernel does it in a hist's table.
 * That can be read at any time but not reset, so each reading gives the growth since the last.
 *
 * A table is read as text, in which some strings could pass for more, or would lose their last
 * blanks. Hits with such a key are diverted: they are recorded, and the reader adds them in. For
 * `ftctl count k:vfs_read --by comm`:
 *
 *   trigger  hist:keys=comm:size=4096 if !(comm ~ "*}*" || comm ~ "*  *" || comm ~ "* ")
 *   filter   comm ~ "*}*" || comm ~ "*  *" || comm ~ "* "
 */
#pragma once

#include "ftctl/base/dict.h"
#include "ftctl/event/value.h"
#include "ftctl/plan/plan.h"

/* The kernel cuts a key's string here. */
#define SUM_TEXT_MAX 255

struct sum_key {
	const char *expression; /* a field, or a bucket such as "x.log2" */
	bool is_text;
	unsigned int bits; /* that tell its values apart; 0 for all */
};

typedef VECTOR(struct sum_key) sum_key_list;

struct sum {
	const struct planned_hist *hist;
	sum_key_list keys;
	struct dict rows; /* as last read */
	/* As of that reading. */
	uint64_t entries, drops;
	uint64_t counted_at; /* just after the kernel gave those two */
	bool was_full;	     /* so some hits are missing */
};

struct sum_row {
	/* In the order of the request: a text, or a field's bits, or a bucket's power or start. */
	struct value keys[HIST_KEY_LIMIT];
	uint64_t count, total;
	uint64_t greatest; /* of all time */
};

typedef VECTOR(struct sum_row) sum_row_list;

/* Why a table cannot have these keys; or NULL. */
const char *sum_keys_limit(const sum_key_list *keys);
/*
 * Records the hits that such a table cannot take, and those that pass `also`, which may be NULL.
 * Narrows `use` to the others. Returns whether any can be diverted.
 */
bool sum_divert(struct plan *plan, struct event_use *use, const sum_key_list *keys,
		const char *also);
/* The filter for the hits whose key, the text in that field, is diverted. */
const char *sum_text_filter(struct arena *arena, const char *field);
/* Whether a hit with that text as its key is diverted. */
bool sum_diverts(struct value key);
/* `value` is the field to sum, or NULL. With no keys, `rows` does not matter. */
struct sum *sum_plan(struct plan *plan, struct event_use use, sum_key_list keys, const char *value,
		     uint64_t rows);
/*
 * The same, but each row keeps the greatest value of an expression, as an unsigned number. The
 * kernel takes no lock for that, so one of the keys must be the CPU.
 */
struct sum *sum_greatest_plan(struct plan *plan, struct event_use use, sum_key_list keys,
			      const char *expression, uint64_t rows);
/* To read the table of any hist whose keys are numbers. */
struct sum *sum_over(struct arena *arena, const struct planned_hist *hist);

/* Reads the table, for sum_row_find(). */
struct error *sum_refresh(struct catalog *catalog, struct sum *sum);
/* The row with those keys as it was last read, in whole; or NULL. */
const struct sum_row *sum_row_find(const struct sum *sum, const struct value *keys);
/* Reads the table. The rows that have grown since the last call come with their growth. */
struct error *sum_read(struct catalog *catalog, struct sum *sum, struct arena *arena,
		       sum_row_list *rows);
