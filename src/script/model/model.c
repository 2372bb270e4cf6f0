#include "model.h"

#include "ftctl/base/text.h"

size_t hook_cells_count(const struct hook *hook, enum cell_kind kind)
{
	size_t count = 0;

	vector_each(cell, &hook->cells)
		count += (*cell)->kind == kind;
	return count;
}

struct cell *hook_cell(struct arena *arena, struct hook *hook, struct cell wanted)
{
	vector_each(entry, &hook->cells) {
		struct cell *cell = *entry;

		if (cell->kind != wanted.kind || !text_equal(cell->name ?: "", wanted.name ?: "") ||
		    cell->parent != wanted.parent || cell->offset != wanted.offset ||
		    !terms_equal(&cell->index_term, &wanted.index_term) ||
		    cell->map != wanted.map || cell->key != wanted.key ||
		    cell->load.form != wanted.load.form || cell->load.size != wanted.load.size)
			continue;
		cell->load.is_sure |= wanted.load.is_sure;
		cell->load.most = MAX(cell->load.most, wanted.load.most);
		return cell;
	}
	wanted.index = hook->cells.count;
	return *vector_push(arena, &hook->cells, arena_copy(arena, &wanted, sizeof(wanted)));
}

const char *cell_label(struct arena *arena, const struct cell *cell)
{
	return arena_printf(arena, "c%zu", cell->index);
}

struct script_map *script_map_find(struct script *script, const char *name, const char *at)
{
	struct arena *arena = script->program.arena;
	struct script_map *map = map_get(&script->maps_by_name, name);

	if (map)
		return map;
	map = *vector_push(arena, &script->maps, arena_make(arena, struct script_map));
	*map = (struct script_map){ name, at, .is_hidden = strchr(name, ' ') != NULL };
	map_put(arena, &script->maps_by_name, name, map);
	return map;
}
