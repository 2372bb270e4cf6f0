#include "comms.h"

#include "ftctl/base/file.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/event/decoder.h"
#include "ftctl/symbols/process.h"

#define SLOT_COUNT 4096
#define LIFETIME_NS (100 * NS_PER_MS)

struct slot {
	int tid;
	uint64_t expiry;
	char name[COMM_LENGTH_MAX + 1];
};

struct comms {
	const struct tracefs *tracefs;
	uint64_t now;
	struct arena *saved_arena; /* NULL until this round has read saved_cmdlines */
	struct map saved;
	struct slot slots[SLOT_COUNT];
};

static void saved_forget(void *pointer)
{
	struct comms *comms = pointer;

	arena_free(comms->saved_arena);
	comms->saved_arena = NULL;
	comms->saved = (struct map){ 0 };
}

struct comms *comms_new(struct arena *arena, const struct tracefs *tracefs)
{
	struct comms *comms = arena_init(arena, struct comms, tracefs);

	arena_defer(arena, saved_forget, comms);
	return comms;
}

void comms_age(struct comms *comms, uint64_t now)
{
	comms->now = now;
	saved_forget(comms);
}

/* The kernel remembers the last name of each task that it traced, also after its end. */
static const char *saved_find(struct comms *comms, int tid)
{
	if (!comms->saved_arena) {
		struct arena *arena = comms->saved_arena = arena_new();

		task_names_parse(arena, tracefs_peek(comms->tracefs, arena, NULL, "saved_cmdlines"),
				 &comms->saved);
	}
	return map_get_number(&comms->saved, tid);
}

static void slot_fill(struct comms *comms, struct slot *slot, int tid)
{
	auto_arena struct arena *arena = arena_new();
	const char *path = arena_printf(arena, "/proc/%d/comm", tid), *name = NULL;

	if (process_ids_are_global())
		name = text_before(arena, file_peek(arena, path), "\n");
	if (!name)
		name = saved_find(comms, tid);
	if (name || slot->tid != tid)
		strncpy(slot->name, name ?: "<...>", COMM_LENGTH_MAX);
	slot->tid = tid;
	slot->expiry = comms->now + LIFETIME_NS;
}

const char *comms_find(struct comms *comms, int tid)
{
	struct slot *slot = &comms->slots[(unsigned int)tid % SLOT_COUNT];

	if (!tid)
		return "<idle>";
	if (slot->tid != tid || slot->expiry < comms->now)
		slot_fill(comms, slot, tid);
	return slot->name;
}
