/*
 * The part of a script that the kernel runs by itself. A hook whose actions only add samples to
 * maps, and time spans, is a list of effects, each with the conditions that lead to it:
 *
 *   kprobe:vfs_read { @start[tid] = nsecs; }          a start
 *   kretprobe:vfs_read /@start[tid]/ {
 *           $ns = nsecs - @start[tid];
 *           if (retval > 0) { @slow[comm] = max($ns); }   a sample of the span, if retval > 0
 *           delete(@start[tid]);                          an end
 *   }
 *
 * A sample has kernel tables, and the starts and ends of one map are a pair (request/pair.h). The
 * reader adds what the tables have to the script's maps before a timer runs. It also runs an effect
 * itself, for a hit that a table cannot take: see run/overflow.h.
 */
#pragma once

#include "ftctl/request/drops.h"
#include "ftctl/request/filling.h"
#include "model.h"

/* With its top bit set, a number is below 0. */
#define TOP_BIT (UINT64_C(1) << 63)
/* A text of this length could be cut in a table's key. */
#define LONG_KEY_LENGTH 250
#define SAMPLE_FIELD "x"

struct clause {
	const struct node *test;
	bool is_negated;
};

typedef VECTOR(struct clause) clause_list;

enum effect_kind {
	EFFECT_SAMPLE,
	EFFECT_START,
	EFFECT_END,
};

/* In its nodes, each variable has been replaced by its value. */
struct effect {
	enum effect_kind kind;
	const struct node *statement;
	struct script_map *map;
	clause_list clauses; /* that the kernel tests */
	struct clause guard; /* that the start is there; or with no test */
	cell_list keys;

	/* A sample is of one of these, or else of a constant. */
	bool is_span;
	struct cell *operand;
	uint64_t operand_limit; /* from here on, the script makes another number of it; or 0 */
	/* The statement with a constant in place of the sample, which the reader fills in. */
	struct node *replay;
};

struct summing {
	VECTOR(struct effect) effects;
	const struct effect *end; /* among those; or NULL */
	uint64_t divisor;	  /* of the span */
	const char *obstacle;	  /* why the kernel cannot run them; or NULL */
};

enum table_form {
	TABLE_TOTAL,	/* counts, and sums the sample if it is no constant */
	TABLE_GREATEST, /* its last key is the CPU */
	TABLE_POWERS,	/* its last keys are log2 rounded up, and 1 if that was exact */
	TABLE_STEPS,	/* its last key is the start of a bucket */
	TABLE_BUCKET,	/* counts the samples of one bucket */
	TABLE_STARTS,
};

struct table {
	enum table_form form;
	struct sum *sum;
	size_t effect;	   /* its index, which is the same in all hooks of the event */
	uint64_t from, to; /* the samples that it takes; with `to` at 0, all from there on */
	struct fetch_event *fetcher;
	struct timing *timing; /* of a table of starts */

	bool can_fill, was_rechecked;
	struct filling filling;
	uint64_t read_at;
	struct drops drops;
	uint64_t applied_drops; /* as of the last reading that the maps have got */
};

/* The kernel's copy of a map of starts. */
struct timing {
	struct script_map *map;
	struct table *starts;
	/* One of the effects that start a span, and its hook. */
	const struct effect *start;
	const struct hook *starter;
	VECTOR(struct sum *) ends; /* with the time of each key's last end, if it `is_shown` */
	bool is_shown;		   /* END, or the last output, gets the starts that have no end */
};

/* The kernel keeps the greatest unsigned number, so min() and signed samples are turned round. */
static inline uint64_t extreme_flip(const struct script_map *map)
{
	uint64_t flip = map->value.is_signed ? TOP_BIT : 0;

	return map->value.kind == KIND_MIN ? ~flip : flip;
}

/* Whether its hits are recorded too. */
static inline bool table_overflows(const struct table *table)
{
	return table->drops.recorded_from;
}

/* The hits that the maps lack, of those that it has dropped. */
static inline struct bounds table_lost(const struct table *table)
{
	return drops_lost(&table->drops, table->applied_drops);
}

static inline bool effect_is_guarded(const struct effect *effect)
{
	return effect->guard.test || effect->kind == EFFECT_END;
}

static inline bool hook_is_summed(const struct hook *hook)
{
	return hook->summing && !hook->summing->obstacle;
}

static inline bool hook_is_paired(const struct hook *hook)
{
	return vector_any(effect, &hook->summing->effects, effect->kind != EFFECT_SAMPLE);
}
