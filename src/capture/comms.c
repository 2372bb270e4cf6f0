#include "comms.h"

#include "ftctl/base/dict.h"
#include "ftctl/base/file.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/event/decoder.h"
#include "ftctl/symbols/process.h"

#define SLOT_COUNT 4096
#define LIFETIME_NS (100 * NS_PER_MS)
#define GENERATION_SIZE 65536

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

	struct task_log *log;
	/* By tid. So that memory stays flat, a name that two generations have not used is dropped.
	 */
	struct dict young, old;
};

static void saved_forget(void *pointer)
{
	struct comms *comms = pointer;

	arena_free(comms->saved_arena);
	comms->saved_arena = NULL;
	comms->saved = (struct map){ 0 };
}

static const char *known_set(struct comms *comms, int tid, const char *name)
{
	char copy[COMM_LENGTH_MAX + 1] = "";

	strncpy(copy, name, COMM_LENGTH_MAX);
	if (comms->young.count >= GENERATION_SIZE) {
		dict_clear(&comms->old);
		comms->old = comms->young;
		comms->young = (struct dict){ sizeof(copy) };
	}
	return memcpy(dict_add(&comms->young, &tid, sizeof(tid)), copy, sizeof(copy));
}

static const char *known_find(struct comms *comms, int tid)
{
	const char *name = dict_find(&comms->young, &tid, sizeof(tid));

	if (name)
		return name;
	name = dict_find(&comms->old, &tid, sizeof(tid));
	return name ? known_set(comms, tid, name) : NULL;
}

/* NULL if the task has gone. To "kworker/0:1", /proc adds its latest work: "-events". */
static const char *running_find(struct arena *arena, int tid)
{
	const char *text = file_peek(arena, arena_printf(arena, "/proc/%d/comm", tid));
	const char *name = text_before(arena, text, "\n");

	if (name && text_matches("kworker/*[0-9]:[0-9]*", name))
		return arena_strndup(arena, name, strcspn(name, "-+"));
	return name;
}

static void threads_note(struct comms *comms, const int_list *tids)
{
	vector_each(tid, tids) {
		auto_arena struct arena *arena = arena_new();
		const char *name = running_find(arena, *tid);

		if (name)
			known_set(comms, *tid, name);
	}
}

/* The log has only what changes. A task that runs already may end before its event is read. */
static void running_note(struct comms *comms)
{
	auto_arena struct arena *arena = arena_new();
	int_list tids = *task_log_first_tasks(comms->log);

	if (!tids.count)
		tids = all_threads(arena);
	threads_note(comms, &tids);
}

struct comms *comms_new(struct arena *arena, const struct tracefs *tracefs, struct task_log *log)
{
	struct comms *comms = arena_init(arena, struct comms, tracefs, .log = log);

	comms->young = comms->old = (struct dict){ COMM_LENGTH_MAX + 1 };
	dict_defer(arena, &comms->young);
	dict_defer(arena, &comms->old);
	arena_defer(arena, saved_forget, comms);
	if (log && process_ids_are_global())
		running_note(comms);
	return comms;
}

size_t comms_refresh(struct comms *comms)
{
	comms->now = clock_now_ns();
	saved_forget(comms);
	return comms->log ? task_log_fill(comms->log) : 0;
}

/* After a loss, any name may be out of date. */
static void change_take(struct comms *comms, const struct task_change *change)
{
	if (change->tid) {
		known_set(comms, change->tid, change->name);
		return;
	}
	dict_clear(&comms->young);
	dict_clear(&comms->old);
}

void comms_advance(struct comms *comms, uint64_t ts)
{
	for (const struct task_change *change;
	     comms->log && (change = task_log_next(comms->log, ts));)
		change_take(comms, change);
}

void comms_skip(struct comms *comms, size_t count)
{
	for (const struct task_change *change;
	     count && (change = task_log_next(comms->log, UINT64_MAX)); count--)
		change_take(comms, change);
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
	const char *name = NULL;

	if (process_ids_are_global())
		name = running_find(arena, tid);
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
	const char *name;

	if (!tid)
		return "<idle>";
	name = known_find(comms, tid);
	if (name)
		return name;
	if (slot->tid != tid || slot->expiry < comms->now)
		slot_fill(comms, slot, tid);
	return slot->name;
}
