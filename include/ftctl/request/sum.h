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
};

typedef VECTOR(struct sum_key) sum_key_list;

struct sum {
	const struct planned_hist *hist;
	sum_key_list keys;
	struct dict rows; /* as last read */
	bool was_full;	  /* so some hits are missing */
};

struct sum_row {
	/* In the order of the request: a text, or a field's bits, or a bucket's power or start. */
	struct value keys[HIST_KEY_LIMIT];
	uint64_t count, total;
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
/* Whether a hit with that text as its key is diverted. */
bool sum_diverts(struct value key);
/* `value` is the field to sum, or NULL. With no keys, `rows` does not matter. */
struct sum *sum_plan(struct plan *plan, struct event_use use, sum_key_list keys, const char *value,
		     uint64_t rows);
/* The rows that have grown since the last call, each with its growth. */
struct error *sum_read(struct catalog *catalog, struct sum *sum, struct arena *arena,
		       sum_row_list *rows);
