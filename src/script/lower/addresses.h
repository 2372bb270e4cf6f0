/* Finds the cell that a fetch can start from, for each kind of address. */
#pragma once

#include "origins.h"

/* What an event has room for, beside those that name its hook and its task. */
#define CELL_ARGUMENT_LIMIT (FIELD_LIMIT - 4)

struct addresser {
	struct script *script;
	struct hook *hook;
	struct error *error; /* the first refusal */
	bool restarts_twice; /* a path that is too long for two fetches may go on in a third */
};

/* An assignment to a map, in case its pointers turn out to be followed. */
struct store {
	struct hook *hook;
	const struct node *node;
	const struct origins *keys, *value;
};

typedef VECTOR(struct store) store_list;

/* Keeps the error "tracefs cannot WHAT: WHY", unless there is one. */
void address_refuse(struct addresser *addresser, const struct node *node, const char *what,
		    const char *why);
/* The parent of a load's cell, or NULL for 0. The origin keeps the offset from that. */
struct cell *address_parent(struct addresser *addresser, const struct node *load,
			    struct origin *origin);
/* Whether one fetch has no room for that path, with the check of its read. */
bool address_is_too_long(const struct addresser *addresser, const struct origin *origin);
/* Whether a read from there is short enough for the kernel to tell if it has failed. */
bool address_is_checkable(const struct addresser *addresser, const struct origin *origin);
/* At most how many fetch arguments go to the cells of that anchor; for NULL, of the main event. */
size_t anchor_argument_count(const struct hook *hook, const struct cell *anchor);
/* Whether each of the hook's events has room for its arguments, and for their text. */
bool arguments_fit(const struct hook *hook);
bool definitions_fit(const struct addresser *addresser);
/* Has the kernel repeat a store. `map` is the store's own, or a `next_part` of that. */
void store_mirror(struct addresser *addresser, const struct store *store, struct script_map *map);
