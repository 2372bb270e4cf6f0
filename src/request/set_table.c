#include "ftctl/request/set.h"

/* A pointer can hold an error code. */
#define ERRNO_MAX 4095

struct set_table *set_table_new(struct arena *arena, uint64_t capacity, uint64_t limit)
{
	struct set_table *table = arena_init(arena, struct set_table, capacity, limit,
					     .births = { sizeof(uint64_t) });

	dict_defer(arena, &table->births);
	return table;
}

void set_table_add(struct set_table *table, uint64_t address, uint64_t ts)
{
	if (address + ERRNO_MAX <= ERRNO_MAX || (table->limit && table->added == table->limit) ||
	    dict_find(&table->births, &address, sizeof(address)))
		return;
	if (table->births.count >= table->capacity) {
		table->dropped++;
		return;
	}
	*(uint64_t *)dict_add(&table->births, &address, sizeof(address)) = ts;
	table->added++;
}

bool set_table_test(struct set_table *table, uint64_t address, bool takes_out, uint64_t *birth)
{
	uint64_t *known = dict_find(&table->births, &address, sizeof(address));

	if (!known)
		return false;
	*birth = *known;
	if (takes_out)
		dict_remove(&table->births, known);
	return true;
}
