#include "assembler.h"

#include "ftctl/base/buffer.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/event/annotation.h"
#include "ftctl/event/value.h"

/* Where the companion's record starts. A descriptor has 16 bits for an offset. */
#define COMPANION_OFFSET 4096
#define DATA_SIZE_MAX 65536
/* Tasks share these by the remainder of their ids, so that memory stays flat. */
#define HELD_SLOTS 4096

struct held {
	struct buffer data;
	uint64_t context, losses;
	const struct event_type *used_by; /* several events can share a companion */
};

/* What the records of one id are part of. */
struct part {
	whole_type_list wholes;
	struct map *held; /* for a companion: by slot */
};

struct assembler {
	struct arena *arena;
	struct map parts; /* by id */
	uint64_t losses;
	char data[DATA_SIZE_MAX];
};

bool type_has_blocks(const struct event_type *type)
{
	return event_field_find(type, ANNOTATION_BLOCK "1_0");
}

static void blocks_find(const struct event_type *type, struct assembly *assembly)
{
	if (!type_has_blocks(type))
		return;
	vector_each(field, &type->fields)
		if (text_after(field->name, ANNOTATION_BLOCK "1_"))
			assembly->block_size += field->size;
	assembly->block_offset =
		event_field_find(type, ANNOTATION_BLOCK "1_0")->offset - assembly->block_size;
	assembly->block_count =
		(type->fixed_size - assembly->block_offset) / MAX(assembly->block_size, 1);
}

struct assembly *assembly_make(struct arena *arena, const struct event_view *view,
			       struct event_type *type, const struct event_type *main,
			       struct event_type *companion)
{
	struct assembly *assembly = arena_init(arena, struct assembly, main->id, companion != NULL);
	typeof(type->fields) fields = { 0 };

	type->assembly = assembly;
	vector_push(arena, &assembly->ids, (int)(companion ?: main)->id);
	if (!companion) {
		blocks_find(type, assembly);
		return assembly;
	}
	if (view->parts->renames)
		vector_each(field, &view->parts->fields)
			vector_push(arena, &fields, *field);
	else
		vector_each(field, &main->fields)
			vector_push(arena, &fields, *field);
	vector_each(field, &companion->fields) {
		const char *same = text_after(field->name, ANNOTATION_SAME);

		field->offset += COMPANION_OFFSET;
		vector_push(arena, &fields, *field);
		for (uint32_t at = 0; field->storage == STORAGE_DYNAMIC && at < field->size;
		     at += 4)
			vector_push(arena, &assembly->descriptors, field->offset + at);
		if (same && event_field_find(main, same))
			vector_push(arena, &assembly->same,
				    (struct same_fields){ event_field_find(main, same), field });
	}
	companion->fixed_size += COMPANION_OFFSET;
	blocks_find(companion, assembly);
	type->fields = fields;
	type->fixed_size = companion->fixed_size;
	type->comm = main->comm ?: companion->comm;
	return assembly;
}

struct assembler *assembler_new(struct arena *arena)
{
	struct assembler *assembler = arena_make(arena, struct assembler);

	assembler->arena = arena;
	return assembler;
}

static struct part *part_add(struct assembler *assembler, unsigned int id)
{
	struct part *part = map_get_number(&assembler->parts, id);

	if (!part) {
		part = arena_make(assembler->arena, struct part);
		map_put_number(assembler->arena, &assembler->parts, id, part);
	}
	return part;
}

void assembler_type_add(struct assembler *assembler, struct event_type *type)
{
	const struct assembly *assembly = type->assembly;
	struct part *first = part_add(assembler, *assembly->ids.items);

	if (!assembly->has_companion) {
		vector_each(id, &assembly->ids)
			vector_push(assembler->arena, &part_add(assembler, *id)->wholes, type);
		return;
	}
	vector_push(assembler->arena, &part_add(assembler, assembly->main_id)->wholes, type);
	first->held = first->held ?: arena_make(assembler->arena, struct map);
	vector_each(id, &assembly->ids)
		part_add(assembler, *id)->held = first->held;
}

/* The task, or for an idle task its CPU, and above that the level of interrupt. */
static uint64_t context_of(const struct record *record, int cpu)
{
	uint32_t tid = bytes_number(record->data + 4, 4);
	uint8_t flags = record->data[2];

	if (flags == EVENT_FLAGS_OF_UPROBE)
		flags = 0;
	return (uint64_t)(flags & EVENT_FLAGS_OF_INTERRUPTS) << 32 | (tid ?: UINT32_MAX - cpu);
}

static uint64_t slot_of(uint64_t context)
{
	return (context >> 32) * HELD_SLOTS + context % HELD_SLOTS;
}

const whole_type_list *assembler_take(struct assembler *assembler, const struct record *record,
				      int cpu)
{
	const struct part *part = map_get_number(&assembler->parts, bytes_number(record->data, 2));
	uint64_t context = context_of(record, cpu);
	struct held *held;

	if (!part)
		return NULL;
	if (!part->held)
		return &part->wholes;
	held = map_get_number(part->held, slot_of(context));
	if (!held) {
		held = arena_make(assembler->arena, struct held);
		map_put_number(assembler->arena, part->held, slot_of(context), held);
		buffer_defer(assembler->arena, &held->data);
	}
	held->data.length = 0;
	buffer_add(&held->data, record->data, record->size);
	*held = (struct held){ held->data, context, assembler->losses };
	return &part->wholes;
}

static void block_choose(struct assembler *assembler, const struct assembly *assembly, int cpu)
{
	char *first = assembler->data + assembly->block_offset;

	if (assembly->block_count)
		memmove(first, first + (size_t)(cpu % assembly->block_count) * assembly->block_size,
			assembly->block_size);
}

/* Adds the companion's record to the data, and returns its size; or 0. */
static size_t companion_add(struct assembler *assembler, const struct event_type *type,
			    const struct record *record, int cpu)
{
	const struct assembly *assembly = type->assembly;
	const struct part *part = map_get_number(&assembler->parts, *assembly->ids.items);
	struct held *held = map_get_number(part->held, slot_of(context_of(record, cpu)));
	struct event whole = { .data = assembler->data, .size = type->fixed_size };

	if (!held || held->context != context_of(record, cpu) ||
	    held->losses != assembler->losses || held->used_by == type)
		return 0;
	if (record->size > COMPANION_OFFSET || held->data.length > DATA_SIZE_MAX - COMPANION_OFFSET)
		return 0;
	held->used_by = type;
	memcpy(assembler->data + COMPANION_OFFSET, held->data.data, held->data.length);
	vector_each(offset, &assembly->descriptors) {
		uint16_t start = bytes_number(assembler->data + *offset, 2) + COMPANION_OFFSET;

		memcpy(assembler->data + *offset, &start, sizeof(start));
	}
	if (vector_any(same, &assembly->same,
		       field_number(same->main, &whole) != field_number(same->companion, &whole)))
		return 0;
	return held->data.length;
}

struct record assembler_build(struct assembler *assembler, const struct event_type *type,
			      const struct record *record, int cpu)
{
	struct record whole = *record;
	size_t added;

	whole.size = MIN(record->size, DATA_SIZE_MAX);
	whole.data = memcpy(assembler->data, record->data, whole.size);
	if (type->assembly->has_companion) {
		added = companion_add(assembler, type, record, cpu);
		if (!added) {
			whole.size = MIN(whole.size, COMPANION_OFFSET);
			return whole;
		}
		whole.size = COMPANION_OFFSET + added;
	}
	block_choose(assembler, type->assembly, cpu);
	return whole;
}

void assembler_forget(struct assembler *assembler)
{
	assembler->losses++;
}
