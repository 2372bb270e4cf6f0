/*
 * A compiled script. The kernel cannot run its logic, only read values when a probe fires. So each
 * value that an action might need is a cell: it is read every time, and the action picks from
 * those. For `kprobe:vfs_read { if (arg2) { @ = ((struct file *)arg0)->f_pos; } }`:
 *
 *   c0  root  $arg3
 *   c1  root  $arg1
 *   c2  load  8 bytes at c1 + 64      though the branch may not be taken
 */
#pragma once

#include "ftctl/base/dict.h"
#include "ftctl/probe/target.h"
#include "ftctl/request/pair.h"
#include "ftctl/request/sum.h"
#include "ftctl/script/request.h"
#include "ftctl/stacks/stacks.h"
#include "script/syntax/ast.h"

#define CELL_LIMIT 128
#define HOOK_LABEL "hook"
/* An address below this is a null pointer, or a member of one. */
#define NULL_PAGE_END 65536
/* A string that a loop comes to, and that the kernel has not read. */
#define BEYOND_REACH_TEXT "..."

struct entry;
struct fetch_event;
struct summing;
struct table;
struct timing;

enum cell_kind {
	CELL_TID, /* these three are in every record */
	CELL_CPU,
	CELL_COMM,
	CELL_ROOT,    /* a register, or an event's field */
	CELL_TASK,    /* the current task's address */
	CELL_SAVED,   /* a pointer that an earlier probe stored in a map */
	CELL_CARRIED, /* a copy of its parent, in the event that has a saved pointer */
	CELL_SUM,     /* an address: its parent if it has one, its offset, and its index_term */
	CELL_LOAD,    /* memory, at an offset from another cell or from 0 */
};

/* Some bits of a cell, times a constant. Only a whole word can be signed. */
struct term {
	struct cell *cell; /* NULL if there is no term */
	uint64_t scale;
	unsigned int bits, shift;
	bool is_signed;
};

struct cell {
	enum cell_kind kind;
	size_t index; /* in its hook */
	const char *at;
	struct load load;
	bool is_signed; /* as the kernel sees it */

	const char *name;		 /* of a root */
	struct place *places;		 /* of a root, at each of the target's sites */
	const struct event_field *plain; /* if it is an event's field */
	struct cell *parent;
	int64_t offset;
	struct term index_term;
	unsigned int distance; /* from the start of a loop: see lower/walks.c */
	/* The saved pointer or the sum that it is, or is read through; or NULL. */
	struct cell *anchor;
	struct script_map *map; /* of a saved pointer */
	struct cell *key;	/* of a saved pointer; NULL if its map has none */

	struct cell *more; /* the next bytes of a buffer: see lower/buffers.c */

	struct fetch_event *fetched_by; /* whose records have it */
	const struct event_field *field;
};

typedef VECTOR(struct cell *) cell_list;

/* An assignment that the kernel mirrors, so that a later probe can read through the pointer. */
struct save {
	struct script_map *map;
	struct cell *key, *pointer; /* the second may be NULL if there is a term */
	int64_t offset;
	struct term term;
};

enum provider {
	PROVIDER_BEGIN,
	PROVIDER_END,
	PROVIDER_SIGNAL,
	PROVIDER_INTERVAL,
	PROVIDER_PROFILE,
	PROVIDER_RAW_TRACEPOINT,
	PROVIDER_TRACEPOINT,
	PROVIDER_KPROBE,
	PROVIDER_FENTRY,
	PROVIDER_UPROBE,
	PROVIDER_USDT,
};

/* A probe block at one place. */
struct action {
	enum provider provider;
	const char *name; /* as the builtin `probe` gives it */
	const char *at;
	struct probe_block written;
	struct node *predicate, *body, *epilogue; /* checked copies */
	size_t variable_count;
	const struct probe_block *block; /* in the program */
	int_list pids;			 /* it runs only in these processes, if there are any */
};

/* A place where actions run, in the script's order. The kernel gives one record for them all. */
struct hook {
	enum provider provider;
	struct target *target; /* for a timer: NULL, unless it reads memory */
	VECTOR(struct action) actions;
	struct event_name raw_event; /* of a raw tracepoint */
	cell_list cells;
	VECTOR(struct save) saves;
	struct cell
		*task_tid; /* must equal the record's own thread, if the task was found rightly */
	bool wants_kstack, wants_ustack;
	struct summing *summing; /* NULL for a timer */
	uint64_t period_ns, due;
	uint64_t tick_ns;   /* of a profile, which runs at some ticks; else 0 */
	struct map credits; /* by CPU: the time of its ticks that no run has used up */
	int signal;	    /* the argument of the system call by which a timer makes its record */
};

/* An event that the reader gets. One that is not `is_main` comes just before the one that is. */
struct fetch_event {
	struct event_name event;
	const struct synthetic *source;	  /* that it reads; or NULL */
	const struct synthetic *entrance; /* one that leads there, or the source itself */
	VECTOR(struct hook *) hooks; /* a record's field "hook" says which, if it has a source */
	const struct event_field *hook_field;
	bool is_main;
	struct map held; /* the last record of each CPU and level of interrupt */

	/* If the kernel runs its hooks: see summing.h. */
	VECTOR(struct table *) tables;
	struct event_use all_hits; /* to record, once a table fills */
	bool is_span;		   /* it is a synthetic event, which an end fires */
	bool can_fail;		   /* hits with a failed read are recorded, and in no table */
};

struct script_map {
	const char *name;
	const char *at;
	struct value_type key, value; /* the key is a tuple of none or more */
	int64_t low, high, step;      /* of lhist(); for hist(), `step` is its extra bits */
	enum kind series_kind; /* how tseries() aggregates in each of `high` intervals of `step` */
	uint64_t capacity;     /* as declared; or 0 */
	bool evicts;	       /* when it is full, the entry that was used longest ago */
	struct entry *oldest, *newest;
	bool sorts_by_key; /* though its values are numbers */
	bool has_buckets, is_hidden;
	struct timing *timing; /* if the kernel keeps its entries; or NULL */

	/* If pointers in it are followed: which of its keys the kernel's table goes by. */
	bool is_followed, is_by_task;
	size_t followed_key;
	size_t followed_part;	      /* as in struct origin */
	struct script_map *next_part; /* a hidden one, for another pointer of its tuples; or NULL */
	const struct synthetic *save_event;
	struct pair saving;
	const char *saved_pointer; /* what that keeps */

	struct dict entries;
	size_t value_bytes; /* that they point to */
};

struct config {
	uint64_t max_strlen, max_map_keys, max_cat_bytes;
	bool has_strlen, prints_maps;
	const char *missing_probes, *stack_mode;
	const char *trailer; /* after a string that was cut, in the new dialect */
};

struct script {
	struct program program;
	const struct script_request *request;
	struct probe_context *context;
	string_list parameters, options; /* the second start with "--" */
	struct map known_options, numa_ids, cgroup_paths;
	string_list option_help; /* what getopt() asks for */
	struct config config;
	VECTOR(struct hook *) hooks;
	VECTOR(struct script_map *) maps;
	struct map maps_by_name;
	VECTOR(struct fetch_event *) events;
	size_t attached;
	bool names_addresses;	      /* it calls usym() */
	bool reads_task;	      /* for `pid` */
	struct thread_table *threads; /* for `pid` where that is not so; or NULL */
	struct plan *plan;
	VECTOR(struct table *) tables;
	bool counts_in_kernel; /* all of its events, so that few records come */
	bool lacks_chain;      /* the kernel cannot pass values from one event to another */
	const struct stacks *stacks;
	int status;
};

static inline bool script_is_new(const struct script *script)
{
	return script->program.dialect == DIALECT_NEW;
}

static inline bool hook_is_timer(const struct hook *hook)
{
	return hook->provider <= PROVIDER_INTERVAL;
}

/* Whether it lacks some of its cell's bits. */
static inline bool term_is_cut(const struct term *term)
{
	return term->shift || term->bits < term->cell->load.size * 8;
}

static inline bool terms_equal(const struct term *a, const struct term *b)
{
	return a->cell == b->cell && a->scale == b->scale && a->bits == b->bits &&
	       a->shift == b->shift && a->is_signed == b->is_signed;
}

size_t hook_cells_count(const struct hook *hook, enum cell_kind kind);
/* Finds the hook's cell that is like this one, or adds it. */
struct cell *hook_cell(struct arena *arena, struct hook *hook, struct cell wanted);
struct script_map *script_map_find(struct script *script, const char *name, const char *at);
/* "c3": its name in the probes. */
const char *cell_label(struct arena *arena, const struct cell *cell);
