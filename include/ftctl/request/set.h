/*
 * Request: pass only the members of a set of addresses, which events add to and take from. A chain
 * of synthetic events decides it in the kernel:
 *
 *   set_add()  -> pick -> state -> life      keeps when the address was added, as its "birth"
 *   set_test() -> ask -> hit                 if it has a birth
 *                 ask -> step                passes on the address, its birth and the details
 *                 ask -> state               at a test that takes the address out, or adds another
 *
 * So of "pick(A), ask(B), ask(A), ask(A) that takes it out, ask(A)", the third and the fourth fire
 * `step`. Adding a member again keeps its birth, since `state` fires `life` only on a change.
 *
 * Each event is still open in its instance's buffer while the next one fires, and an interrupt may
 * start a second chain on top. The kernel warns at the sixth open event in one buffer. So the
 * links alternate between instances, and no chain has more than two in any of them.
 *
 * Linux 6.15, and updates of 6.12, also skip a hist that runs inside four others. No chain is
 * longer.
 *
 * An objtrace trigger leaves a chain in tracefs: never change these events' names or fields.
 *
 * Without a chain every hit is recorded, and the reader does the same with a struct set_table.
 */
#pragma once

#include "ftctl/base/dict.h"
#include "ftctl/plan/plan.h"

struct set {
	const char *prefix;	      /* of its events' stems */
	synthetic_field_list details; /* that a test passes on */
	const char *removal_filter;   /* on the details: the tests that take the address out */
	uint64_t capacity;	      /* how many different addresses there can be */
	uint64_t limit;		      /* how often one is added; 0 for no limit */
	struct arming lives, sites;   /* two side instances; the caller's events go in the second */
	/* The tests at which a member adds one more address, and the detail that has it; or NULL.
	 */
	const char *addition_filter, *added_detail;

	/*
	 * These are set by set_plan(). `ask` has "obj" and the details. `step` has "obj", "asked",
	 * "birth" and the details; if the first two differ, another chain has got in between.
	 */
	const struct synthetic *pick, *ask, *step;
};

void set_plan(struct plan *plan, struct set *set);
/* Makes each hit add the address in that field. Neither NULL nor an error code is added. */
void set_add(struct plan *plan, const struct set *set, struct event_use use, const char *field);
/* Makes each hit test an address. `fields` are that, and then the details. */
void set_test(struct plan *plan, const struct set *set, struct event_use use, string_list fields);

struct set_table {
	uint64_t capacity, limit; /* as above, but an address that is taken out makes room */
	uint64_t added, dropped;  /* the second found no room */
	struct dict births;
};

struct set_table *set_table_new(struct arena *arena, uint64_t capacity, uint64_t limit);
void set_table_add(struct set_table *table, uint64_t address, uint64_t ts);
/* Whether it is a member; if so, since when. */
bool set_table_test(struct set_table *table, uint64_t address, bool takes_out, uint64_t *birth);
