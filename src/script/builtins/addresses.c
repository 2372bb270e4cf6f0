/* What check/check_addresses.c makes of "&$x" and of "*$p". No script can name these two. */
#include "builtins.h"

/* After the variables of the action come the maps. No real pointer is like these. */
#define FIRST_ADDRESS UINT64_C(0xfeed000000000000)

static struct datum address_run(struct machine *machine, const struct node *node)
{
	const struct node *operand = child_of(node, 0);
	uint64_t slot = operand->number;

	if (operand->kind == NODE_MAP)
		for (slot = VARIABLE_LIMIT;
		     machine->script->maps.items[slot - VARIABLE_LIMIT] != operand->map;)
			slot++;
	return datum_number(FIRST_ADDRESS + 8 * slot);
}

/* A pointer that was declared and never assigned gives 0. */
static struct datum referent_run(struct machine *machine, const struct node *node)
{
	uint64_t slot = (number_run(machine, node, 0) - FIRST_ADDRESS) / 8;
	const struct script_map *map;

	if (slot < VARIABLE_LIMIT)
		return machine->variables[slot];
	if (slot - VARIABLE_LIMIT >= machine->script->maps.count)
		return datum_number(0);
	map = machine->script->maps.items[slot - VARIABLE_LIMIT];
	return entry_read(machine, map, dict_find(&map->entries, "", 0));
}

const struct builtin address_builtins[] = {
	{ "&", "_", KIND_POINTER, NULL, address_run },
	{ "*", "_", KIND_INTEGER, NULL, referent_run },
	{ 0 },
};
