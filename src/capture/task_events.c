#include "task_events.h"

#include <linux/sched.h>

#include "ftctl/base/cgroup.h"
#include "ftctl/base/text.h"
#include "ftctl/event/value.h"
#include "ftctl/symbols/process.h"

/* The ids of cgroups that were made are forgotten at so many, and the tree is read again. */
#define PATH_LIMIT 65536

static const struct event_name births = { "task", "task_newtask" };
static const struct event_name moves = { "cgroup", "cgroup_attach_task" };
static const struct event_name makings = { "cgroup", "cgroup_mkdir" };

struct task_events {
	struct task_table *table;
	const struct event_type *birth, *move, *making, *credentials, *placement; /* or NULL */
	struct dict unplaced; /* the tids that clone3() has started in a cgroup of its choice */

	/* Of cgroups, by the low half of their id, which is all that older events have. */
	struct map paths;
	struct arena *paths_arena;
};

unsigned int task_facts_choose(const struct capture *capture, const struct plan *plan)
{
	unsigned int facts = plan->reader.task_facts;

	if (!capture->record_path || !process_ids_are_global())
		return facts;
	if (catalog_has_event(capture->catalog, moves) && !error_drop(cgroups_check()))
		facts |= TASK_CGROUP;
	return facts | TASK_PID;
}

static void paths_forget(void *pointer)
{
	struct task_events *events = pointer;

	arena_free(events->paths_arena);
	events->paths_arena = NULL;
	events->paths = (struct map){ 0 };
}

static void path_add(struct task_events *events, uint32_t id, const char *path)
{
	events->paths_arena = events->paths_arena ?: arena_new();
	map_put_number(events->paths_arena, &events->paths, id,
		       arena_strdup(events->paths_arena, path));
}

/* NULL if there is no such cgroup in sight. */
static const char *path_find(struct task_events *events, uint32_t id)
{
	auto_arena struct arena *arena = arena_new();
	cgroup_list all = { 0 };

	if (!map_get_number(&events->paths, id))
		all = cgroups_list(arena);
	vector_each(cgroup, &all)
		if (!map_get_number(&events->paths, (uint32_t)cgroup->id))
			path_add(events, (uint32_t)cgroup->id, cgroup->path);
	return map_get_number(&events->paths, id);
}

static struct error *event_add(struct catalog *catalog, struct plan *log, struct event_name event,
			       const char *filter, const struct event_type **type)
{
	TRY(catalog_type(catalog, event, NULL, (struct event_type **)type));
	plan_record(log, (struct event_use){ event, { *log->buffers.items, PHASE_ARM }, filter });
	return NULL;
}

struct error *task_events_plan(struct catalog *catalog, const struct plan *plan,
			       struct task_table *table, struct plan *log, struct task_events **out)
{
	struct task_events *events = *out =
		arena_init(log->arena, struct task_events, table, .unplaced = { 1 });

	dict_defer(log->arena, &events->unplaced);
	arena_defer(log->arena, paths_forget, events);
	if (table->facts & TASK_UID)
		TRY(event_add(catalog, log, plan->reader.credentials, NULL, &events->credentials));
	if (!(table->facts & TASK_CGROUP))
		return NULL;
	/* The hierarchy 0 is that of version 2. */
	TRY(catalog_type(catalog, births, NULL, (struct event_type **)&events->birth));
	TRY(event_add(catalog, log, moves, "dst_root == 0", &events->move));
	if (!plan->reader.placement.name)
		return NULL;
	TRY(event_add(catalog, log, makings, "root == 0", &events->making));
	return event_add(catalog, log, plan->reader.placement, NULL, &events->placement);
}

static uint64_t number_of(const struct event_type *type, const char *name,
			  const struct event *record)
{
	const struct event_field *field = event_field_find(type, name);

	return field ? field_number(field, record) : 0;
}

/* NULL if it cannot be read. */
static const char *text_of(struct arena *arena, const struct event_type *type, const char *name,
			   const struct event *record)
{
	const struct event_field *field = event_field_find(type, name);
	struct value value = field ? field_value(field, record) : (struct value){ 0 };

	return value.kind == VALUE_TEXT ? arena_strndup(arena, value.text, value.length) : NULL;
}

/* With no path, /proc is asked. */
static void cgroup_change_fill(struct task_events *events, int tid, const char *path,
			       struct task_change *change)
{
	auto_arena struct arena *arena = arena_new();

	change->kind = CHANGE_OF_CGROUP;
	change->tid = tid;
	change->cgroup = task_table_cgroup(events->table, path ?: cgroup_of_task(arena, tid));
}

/* The event does not say whether a process moves or only its first thread. */
static void move_read(struct task_events *events, const struct event *record,
		      struct task_change *change)
{
	auto_arena struct arena *arena = arena_new();
	int tid = (int)number_of(events->move, "pid", record);
	const char *path = text_of(arena, events->move, "dst_path", record);
	int_list tids = { 0 };

	cgroup_change_fill(events, tid, path, change);
	change->takes_threads = true;
	/* Only in a threaded cgroup can it be the second, and then the others are not there. */
	if (path && !error_drop(process_threads(arena, tid, &tids)) && tids.count > 1 &&
	    cgroup_is_threaded(path))
		change->takes_threads = !vector_any(
			other, &tids,
			*other != tid && !text_equal(cgroup_of_task(arena, *other) ?: path, path));
}

static void making_read(struct task_events *events, const struct event *record)
{
	auto_arena struct arena *arena = arena_new();
	const char *path = text_of(arena, events->making, "path", record);

	if (events->paths.count >= PATH_LIMIT)
		paths_forget(events);
	if (path)
		path_add(events, (uint32_t)number_of(events->making, "id", record), path);
}

static bool birth_read(struct task_events *events, const struct event *record,
		       struct task_change *change)
{
	int tid = (int)number_of(events->birth, "pid", record);

	if (!(number_of(events->birth, "clone_flags", record) & CLONE_INTO_CGROUP))
		return false;
	if (events->placement)
		dict_add(&events->unplaced, &tid, sizeof(tid));
	else
		cgroup_change_fill(events, tid, NULL, change);
	return !events->placement;
}

static bool placement_read(struct task_events *events, const struct event *record,
			   struct task_change *change)
{
	int tid = (int)number_of(events->placement, "pid", record);
	void *unplaced = dict_find(&events->unplaced, &tid, sizeof(tid));

	if (!unplaced)
		return false;
	dict_remove(&events->unplaced, unplaced);
	cgroup_change_fill(events, tid,
			   path_find(events, (uint32_t)number_of(events->placement, "id", record)),
			   change);
	return true;
}

static bool is_of(const struct event_type *type, unsigned int id)
{
	return type && type->id == id;
}

bool task_events_read(struct task_events *events, unsigned int id, const struct event *record,
		      struct task_change *change)
{
	*change = (struct task_change){ record->ts, record->tid };
	if (is_of(events->birth, id))
		return birth_read(events, record, change);
	if (is_of(events->placement, id))
		return placement_read(events, record, change);
	if (is_of(events->making, id))
		making_read(events, record);
	if (is_of(events->move, id))
		move_read(events, record, change);
	if (is_of(events->credentials, id)) {
		change->kind = CHANGE_OF_UID;
		change->uid = (uint32_t)number_of(events->credentials, "uid", record);
	}
	return change->kind != CHANGE_OF_NAME;
}
