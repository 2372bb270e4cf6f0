/* Evaluates a script's actions, one record at a time. */
#pragma once

#include "ftctl/output/printer.h"
#include "script/model/model.h"
#include "script/syntax/ast.h"

#define STEP_LIMIT 10000000
/* An operation is a node, some bytes of a value, or an entry of a map that is gone through. */
#ifndef OPERATION_LIMIT
#define OPERATION_LIMIT 100000000
#endif
#define MEMORY_LIMIT (UINT64_C(128) << 20)
#define VALUE_SIZE_MAX (4 << 20)

/* Which member counts depends on the node's type. A tuple is its elements, packed. */
struct datum {
	uint64_t number;
	const char *bytes;
	size_t length;
	bool is_own;   /* a text that the script wrote, which is printed as it is */
	bool is_known; /* of a cell: the kernel could read it */
};

enum flow {
	FLOW_ON,
	FLOW_BREAK,
	FLOW_CONTINUE,
	FLOW_RETURN
};

struct machine {
	struct script *script;
	struct printer *printer;

	/* The record in hand. */
	struct datum cells[CELL_LIMIT + 1];
	const struct event *event; /* NULL for a timer */
	uint64_t ts;
	uint64_t weight; /* how many records it stands for */

	struct datum variables[VARIABLE_LIMIT];
	struct arena *scratch; /* or NULL */
	size_t scratch_bytes, map_bytes;
	uint64_t steps, operations;
	enum flow flow;
	struct error *error;

	uint64_t start_ts;
	int64_t wall_offset_ns;
	uint64_t gaps; /* how often records were lost */
	bool is_exiting, is_inexact;
	/* What is reported at the end. */
	uint64_t failed_reads, cut_strings, cut_stacks, refused_keys, negative_divisions,
		stray_indexes;
};

/* An error is left in the machine. */
void hook_run(struct machine *machine, const struct hook *hook, bool tests_predicates);
struct datum node_run(struct machine *machine, const struct node *node);
/* The operator of a NODE_BINARY or a NODE_ASSIGN. */
uint64_t operator_run(struct machine *machine, const struct node *node, uint64_t a, uint64_t b);
/* Ends the script with an error at that node. */
void machine_fail(struct machine *machine, const struct node *node, struct error *error);

/* Fails the script if a tuple, a key or a message has grown too large. */
bool machine_affords(struct machine *machine, const struct node *node, size_t size);

/* Copies last until the hook has run. */
struct datum datum_keep(struct machine *machine, const void *bytes, size_t length);
static inline struct datum datum_number(uint64_t number)
{
	return (struct datum){ number };
}

static inline struct cursor datum_bytes(struct datum datum)
{
	return cursor_over(datum.bytes ?: "", datum.length);
}

void datum_pack(struct buffer *out, const struct value_type *type, struct datum datum);
struct datum datum_unpack(struct cursor *packed, const struct value_type *type);
