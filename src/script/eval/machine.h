/*
 * The evaluator. It walks the checked tree, for one record at a time.
 *
 * It never reads the traced memory. run/ fills `cells` from the record, and a load picks the cell
 * whose address is the one that the script has worked out: see lower/lower.h.
 *
 * Nothing here returns an error. machine_fail() keeps the first, and ends the action as `return`
 * does.
 */
#pragma once

#include "ftctl/output/printer.h"
#include "maps.h"

#define STEP_LIMIT 10000000
/* An operation is a node, some bytes of a value, or an entry of a map that is gone through. */
#ifndef OPERATION_LIMIT
#define OPERATION_LIMIT 100000000
#endif
#define MEMORY_LIMIT (UINT64_C(128) << 20)
#define WAITING_ORDERS_MAX 256
#define VALUE_SIZE_MAX (4 << 20)

enum flow {
	FLOW_NEXT,
	FLOW_BREAK,
	FLOW_CONTINUE,
	FLOW_RETURN
};

/* Where a cut loop is: see misses.c. */
enum walk_stage {
	WALK_NONE,
	WALK_WITHIN_REACH,
	WALK_BEYOND_REACH,
	WALK_LAST_ROUND
};

/* A print(), clear() or zero() of a whole map: see output.c. */
struct map_order {
	enum {
		ORDER_PRINT,
		ORDER_CLEAR,
		ORDER_ZERO
	} kind;
	struct script_map *map;
	uint64_t top, divisor;
	size_t position; /* in the output */
};

struct machine {
	struct script *script;
	struct printer *printer;

	/* The record in hand. */
	struct datum cells[CELL_LIMIT + 1];
	const struct event *event; /* NULL for a timer */
	enum provider provider;
	uint64_t ts;
	uint64_t weight; /* how many records it stands for */

	struct datum variables[VARIABLE_LIMIT];
	struct arena *scratch; /* or NULL */
	size_t scratch_bytes, map_bytes;
	uint64_t steps, operations;
	struct map_order orders[WAITING_ORDERS_MAX];
	size_t order_count;
	enum flow flow;
	enum walk_stage walk;
	uint64_t cut_loops; /* that have ended early */
	struct error *error;

	uint64_t start_ts;
	int64_t wall_offset_ns;
	uint64_t gaps; /* how often records were lost */
	bool is_exiting, is_inexact;
	bool is_over; /* END itself has called exit() */
	/* What is reported at the end. */
	uint64_t failed_reads, cut_strings, cut_stacks, refused_keys, negative_divisions,
		stray_indexes, zero_divisions, evicted_keys;
};

/* An error is left in the machine. */
void hook_run(struct machine *machine, const struct hook *hook);
/* Runs one statement that needs no variable. */
void statement_run(struct machine *machine, const struct node *node);
struct datum node_run(struct machine *machine, const struct node *node);
/* The entry that a NODE_MAP names; or NULL. */
struct entry *map_entry_find(struct machine *machine, const struct node *node);
/* What reading that entry gives, which is 0 or empty for NULL. */
struct datum entry_read(struct machine *machine, const struct script_map *map,
			const struct entry *entry);
/* Ends the script with an error at that node. */
void machine_fail(struct machine *machine, const struct node *node, struct error *error);

/* Fails the script if a tuple, a key or a message has grown too large. */
bool machine_allows_size(struct machine *machine, const struct node *node, size_t size);

/* map_access.c */
struct datum map_read_run(struct machine *machine, const struct node *node);
struct datum map_assign_run(struct machine *machine, const struct node *node, struct datum value);
/* The node's operator, or that of its "+=". */
uint64_t operator_run(struct machine *machine, const struct node *node, uint64_t a, uint64_t b);

/* output.c. Carries the order out, or has it wait. */
void order_give(struct machine *machine, struct map_order order);
/* Carries out those that wait. */
void orders_settle(struct machine *machine);
/* Call after each message. */
void output_end(struct machine *machine);
/*
 * The new dialect has a line of JSON for what goes wrong at a node, with `more` members as they
 * are. Returns false if there is no such line.
 */
bool problem_print(struct machine *machine, const struct node *node, const char *type,
		   const char *message, const char *more);

/* misses.c. Runs a loop that `is_cut`. */
struct datum walk_run(struct machine *machine, const struct node *loop);
/* Whether a load, which has found its cell or not, is beyond what was read for the loop. */
bool walk_misses(const struct machine *machine, bool is_found, uint64_t address);
/* What that load gives. */
struct datum walk_miss(struct machine *machine, const struct node *load);
/* Call after each round of any loop. */
bool walk_goes_on(struct machine *machine, const struct node *loop);

/* These warn under -k. */
void failed_read_warn(const struct machine *machine, const struct node *load, uint64_t address);
void missing_key_warn(const struct machine *machine, const struct node *entry);

/* Copies last until the hook has run. */
struct datum datum_keep(struct machine *machine, const void *bytes, size_t length);

/* An optional child that is left out gives 0. */
static inline struct datum argument_run(struct machine *machine, const struct node *node,
					size_t index)
{
	return child_find(node, index) ? node_run(machine, child_of(node, index)) : datum_number(0);
}

static inline uint64_t number_run(struct machine *machine, const struct node *node, size_t index)
{
	return argument_run(machine, node, index).number;
}
