/* What lower.c, loops.c and walks.c share. */
#pragma once

#include "addresses.h"

typedef const struct origins **variable_set;

/* How far the unrolled loops of a hook are followed: see walks.c. */
struct walk {
	unsigned int reach;	 /* the greatest distance of a cell; 0 for any */
	struct node *loop;	 /* the outermost that is being unrolled; or NULL */
	unsigned int conditions; /* around the node in hand, within that loop */
	unsigned int outer_conditions;
	size_t skips;		/* of reads that are out of reach */
	bool has_loop;		/* one was unrolled */
	bool has_endless;	/* one was tried, and has no bound */
	bool has_unchecked;	/* one has a read that is too deep to be checked */
	const struct node *cut; /* the first loop with a read that was skipped; or NULL */
};

struct lowerer {
	struct addresser addresser;
	struct arena *arena;
	variable_set variables;
	size_t variable_count;
	store_list stores;
	struct unrolling *unrolling; /* of the innermost loop; or NULL */
	size_t unrolling_depth, unrolled_nodes;
	unsigned int doubts; /* the branches around the node in hand that may not be taken */
	struct walk walk;
	unsigned int round_limit; /* for a loop that counts up to a value of the probe; or 0 */
};

/* lower.c */
const struct origins *node_lower(struct lowerer *lowerer, struct node *node);
/* Gives the value of the last. */
const struct origins *children_lower(struct lowerer *lowerer, struct node *node);
/* Those of the addresser's hook. */
void actions_lower(struct lowerer *lowerer);

/* loops.c. Without a second branch, the value is that of the first. */
const struct origins *branches_lower(struct lowerer *lowerer, struct node *first,
				     struct node *second, bool takes_first);
void loop_lower(struct lowerer *lowerer, struct node *loop);
/* The block of an unroll(). */
const struct origins *rounds_lower(struct lowerer *lowerer, struct node *block);
/* `break`, `continue` or `return`. */
void jump_lower(struct lowerer *lowerer, const struct node *jump);

/* walks.c. The first two stand around the unrolling of a loop. */
void walk_enter(struct lowerer *lowerer, struct node *loop);
void walk_leave(struct lowerer *lowerer, const struct node *loop);
/* The loop in hand may come to reads that have no cell. */
void walk_cut(struct lowerer *lowerer);
/* Whether the load gets a cell for that address, and with which distance. */
bool walk_reaches(struct lowerer *lowerer, const struct node *load, const struct origin *address,
		  unsigned int *distance);
void hook_lower(struct lowerer *lowerer, struct hook *hook);

/* buffers.c. Gives those of varying length the room that the hook has left. */
void buffers_extend(struct addresser *addresser);
