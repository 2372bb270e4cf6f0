#include "addresses.h"

#include <stdio.h>

#include "ftctl/event/annotation.h"

/* The kernel takes 63 characters, and the check of a read adds some. */
#define FETCH_LENGTH_MAX (63 - strlen(GUARD_DISPLACEMENT "():ustring"))

/* Beside its fetch, an argument has a name, a type, and perhaps a guard's or a stand-in's step. */
#define ARGUMENT_FRAME_LENGTH 28
/* Of the 4094 characters that a definition may have. */
#define DEFINITION_ROOM 3800

void address_refuse(struct addresser *addresser, const struct node *node, const char *what,
		    const char *why)
{
	if (!addresser->error)
		addresser->error =
			error_hint(node_error(&addresser->script->program, node,
					      "tracefs cannot %s: %s", what, why),
				   "an address is a constant, a probe's value or a pointer kept in "
				   "a map; one more value, times a constant, may be added");
}

static bool is_task_id(const struct cell *cell)
{
	return cell->kind == CELL_TID ||
	       (cell->parent && cell->parent->kind == CELL_TASK && cell->load.size == 4);
}

/* The thread tells calls apart best, and a key that must be read from memory costs the most. */
static int key_merit(const struct cell *cell)
{
	if (!cell || cell->anchor || cell->load.form != LOAD_NUMBER)
		return 0;
	if (cell->kind == CELL_TID)
		return 3;
	return cell->kind <= CELL_ROOT ? 2 : 1;
}

/* Each pointer of a tuple has a table of its own in the kernel. */
static struct script_map *part_map_find(struct script *script, const struct origin *origin)
{
	struct script_map *map = origin->entry->map;

	for (; map->is_followed && map->followed_part != origin->part; map = map->next_part) {
		if (map->next_part)
			continue;
		map->next_part =
			script_map_find(script,
					arena_printf(script->program.arena, "%s (part %zu)",
						     origin->entry->map->name, origin->part),
					map->at);
		map->next_part->key = map->key;
	}
	return map;
}

/* The kernel looks the pointer up as the probe fires, by one part of its key. */
static struct cell *saved_cell(struct addresser *addresser, const struct origin *origin)
{
	const struct node *entry = origin->entry;
	struct script_map *map = part_map_find(addresser->script, origin);
	struct cell *key = NULL, *saved;

	for (size_t i = 0; i < map->key.count; i++) {
		struct cell *cell = origins_key(&origin->keys[i]);

		if (key_merit(cell) > key_merit(key) &&
		    (!map->is_followed || i == map->followed_key)) {
			key = cell;
			map->followed_key = i;
		}
	}
	if (map->key.count && !key)
		address_refuse(addresser, entry, "read through this pointer",
			       "a part of its key must be a number that the probe has, such as "
			       "tid, pid or an argument, and the same part everywhere");

	map->followed_part = origin->part;
	map->is_followed = true;
	map->is_by_task |= key && is_task_id(key);
	saved = hook_cell(addresser->script->program.arena, addresser->hook,
			  (struct cell){ CELL_SAVED, .at = entry->at,
					 .load.size = arch_host()->word_size, .map = map,
					 .key = key });
	return saved->anchor = saved;
}

/* Both operands must be in one event, as a trigger on that adds them. */
static struct cell *sum_cell(struct addresser *addresser, const struct node *node,
			     struct origin *origin, bool is_restart)
{
	const struct cell *anchor = origin->term.cell->anchor;
	uint64_t far = origin_is_near(origin) ? 0 : origin->offset & ~(uint64_t)(NULL_PAGE_END - 1);
	struct cell *sum;

	if (anchor && anchor->kind == CELL_SUM && anchor->index_term.cell->anchor && !is_restart)
		address_refuse(addresser, node, "read from this address",
			       "it takes three sums or saved pointers in a row, and the kernel's "
			       "triggers nest only for two");
	else if (origin->cell && origin->cell->anchor != anchor)
		address_refuse(addresser, node, "read from this address",
			       "only one of its two values is read through a saved pointer or a "
			       "computed address");
	sum = hook_cell(addresser->script->program.arena, addresser->hook,
			(struct cell){ CELL_SUM, .at = node->at,
				       .load.size = arch_host()->word_size, .parent = origin->cell,
				       .offset = (int64_t)far, .index_term = origin->term,
				       .distance = origin->term.cell->distance });
	origin->offset -= far;
	return sum->anchor = sum;
}

/* The event that has a saved value gets a copy of what is added to it. */
static struct cell *cell_carry(struct addresser *addresser, struct cell *cell, struct cell *saved)
{
	if (!cell || cell->anchor)
		return cell;
	return hook_cell(addresser->script->program.arena, addresser->hook,
			 (struct cell){ CELL_CARRIED, .at = cell->at,
					.load.size = arch_host()->word_size, .parent = cell,
					.map = saved->map, .anchor = saved });
}

/* The saved value is the pointer, or if it is multiplied, the index. */
static struct cell *saved_sum_cell(struct addresser *addresser, const struct node *node,
				   struct origin *origin)
{
	struct cell *saved = saved_cell(addresser, origin);

	if (origin->entry_scale == 1) {
		origin->cell = saved;
		origin->term.cell = cell_carry(addresser, origin->term.cell, saved);
		return sum_cell(addresser, node, origin, false);
	}
	if (origin->term.cell && !term_whole_cell(&origin->term))
		address_refuse(addresser, node, "read from this address",
			       "neither of its two values is a whole pointer");
	origin->cell = cell_carry(addresser, origin->term.cell, saved);
	origin->term = (struct term){ saved, origin->entry_scale, kernel_word_bits() };
	return sum_cell(addresser, node, origin, false);
}

/* At most this long is the text that reads at an offset from a cell. */
static size_t fetch_length(const struct script *script, const struct cell *cell, int64_t offset)
{
	size_t length = (size_t)snprintf(NULL, 0, "%+" PRId64 "()", offset);

	if (!cell)
		return length + strlen("+(\\-2147483648)");
	if (cell->kind == CELL_LOAD)
		return length + fetch_length(script, cell->parent, cell->offset);
	if (cell->kind == CELL_TASK && script->lacks_chain)
		return length + strlen("+999999(@__per_cpu_offset+9999)");
	if (cell->kind == CELL_TASK)
		return length + strlen("+999999(+0($task))");
	return length + strlen(cell->kind == CELL_ROOT ? cell->places->fetch.text : "$pointer");
}

bool address_is_too_long(const struct addresser *addresser, const struct origin *origin)
{
	return origin->cell && origin->cell->kind == CELL_LOAD &&
	       fetch_length(addresser->script, origin->cell, (int64_t)origin->offset) >
		       FETCH_LENGTH_MAX;
}

/*
 * A path that is too long for one fetch goes on in another, as a sum of one value. Each is an event
 * that fires within the last, on the kernel's stack, so they nest only as deep as a sum after a
 * saved pointer does.
 */
static bool path_can_restart(const struct addresser *addresser, const struct cell *cell)
{
	const struct cell *anchor = cell->anchor;

	if (addresser->script->lacks_chain ||
	    !feature_is_present(addresser->script->context->features, FEATURE_HIST))
		return false;
	if (!anchor || anchor->kind != CELL_SUM)
		return true;
	return addresser->restarts_twice && !anchor->index_term.cell->anchor;
}

bool address_is_checkable(const struct addresser *addresser, const struct origin *origin)
{
	return origin->term.cell || !address_is_too_long(addresser, origin) ||
	       path_can_restart(addresser, origin->cell);
}

struct cell *address_parent(struct addresser *addresser, const struct node *node,
			    struct origin *origin)
{
	bool is_restart = !node->load.is_sure && !origin->term.cell &&
			  address_is_too_long(addresser, origin) &&
			  path_can_restart(addresser, origin->cell);

	if (origin->entry && !origin_is_entry(origin))
		return saved_sum_cell(addresser, node, origin);
	if (origin->entry) {
		if (!origin_is_near(origin))
			address_refuse(addresser, node, "read from this address",
				       "it is too far from the saved pointer");
		return saved_cell(addresser, origin);
	}
	/* A fetch takes a word for a pointer, and a 32-bit offset. */
	if (origin->cell && (origin->cell->load.size < arch_host()->word_size ||
			     !origin_is_near(origin) || is_restart))
		origin_term_make(origin);
	return origin->term.cell ? sum_cell(addresser, node, origin, is_restart) : origin->cell;
}

/* A read has a guard, a string also its first byte, and an array a piece for each 64 bytes. */
static size_t cell_argument_count(const struct cell *cell)
{
	size_t count = cell->load.form == LOAD_BYTES ? howmany(cell->load.size, 64) : 1;

	if (cell->kind == CELL_LOAD && !cell->load.is_sure)
		count += cell->load.form == LOAD_TEXT ? 2 : 1;
	return count;
}

size_t anchor_argument_count(const struct hook *hook, const struct cell *anchor)
{
	size_t count = 0;

	vector_each(cell, &hook->cells)
		if ((*cell)->anchor == anchor)
			count += cell_argument_count(*cell);
	return count;
}

bool arguments_fit(const struct hook *hook)
{
	return anchor_argument_count(hook, NULL) <= CELL_ARGUMENT_LIMIT &&
	       !vector_any(cell, &hook->cells,
			   (*cell)->anchor == *cell &&
				   anchor_argument_count(hook, *cell) > CELL_ARGUMENT_LIMIT);
}

/* About how many characters the cells of that anchor take in their event's definition. */
static size_t anchor_text_length(const struct addresser *addresser, const struct cell *anchor)
{
	size_t length = 0;

	vector_each(entry, &addresser->hook->cells) {
		const struct cell *cell = *entry;

		if (cell->anchor == anchor && cell->kind == CELL_LOAD)
			length += cell_argument_count(cell) *
				  (fetch_length(addresser->script, cell->parent, cell->offset) +
				   ARGUMENT_FRAME_LENGTH);
	}
	return length;
}

bool definitions_fit(const struct addresser *addresser)
{
	return anchor_text_length(addresser, NULL) <= DEFINITION_ROOM &&
	       !vector_any(cell, &addresser->hook->cells,
			   (*cell)->anchor == *cell &&
				   anchor_text_length(addresser, *cell) > DEFINITION_ROOM);
}

/* A trigger can add a whole cell times a constant, or else pass on the low bits of one. */
static bool origin_can_be_saved(const struct origin *origin)
{
	const struct term *term = &origin->term;

	if (origin->entry || (origin->cell && origin->cell->anchor))
		return false;
	if (!term->cell)
		return origin->cell;
	if (term->cell->anchor || term->shift)
		return false;
	return !term_is_cut(term) || (!origin->cell && !origin->offset && term->scale == 1);
}

void store_mirror(struct addresser *addresser, const struct store *store, struct script_map *map)
{
	struct save save = { map,
			     map->key.count ? origins_key(&store->keys[map->followed_key]) : NULL };
	const struct origins *value = map->followed_part
					      ? origins_part(addresser->script->program.arena,
							     store->value, map->followed_part - 1)
					      : store->value;
	const char *why = value->obstacle;
	bool has_value = false;

	vector_each(origin, value) {
		if (origin_is_constant(origin) && !origin->offset)
			continue;
		if (!origin_can_be_saved(origin) || has_value)
			why = "it must be one of this probe's own values, or the sum of two";
		has_value = true;
		save.term = origin->term;
		save.pointer = origin->cell;
		save.offset = (int64_t)origin->offset;
	}
	if (has_value && map->key.count && !key_merit(save.key))
		why = "its key must be a number that this probe has";
	if (why)
		address_refuse(addresser, store->node,
			       "keep this pointer for another probe to read through", why);
	else if (has_value)
		vector_push(addresser->script->program.arena, &store->hook->saves, save);
}
