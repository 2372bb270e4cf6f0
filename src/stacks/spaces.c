#include "spaces.h"

#include <sched.h>
#include <unistd.h>

#include "ftctl/base/file.h"
#include "ftctl/event/value.h"
#include "mapped_files.h"

/* A child starts with its parent's list, so a region is never changed. */
struct region {
	uint64_t start, end, offset;
	struct mapped_file *file;
	const struct region *older;
};

struct space {
	const struct region *newest;
	uint64_t read_ts; /* when /proc was last asked */
};

struct spaces {
	struct user_names names;
	struct arena *arena;
	struct mapped_files *files;
	int_list pids;
	bool every_task;
	struct map by_thread;
};

static struct space *space_of(struct spaces *spaces, int tid)
{
	struct space *space = map_get_number(&spaces->by_thread, tid);

	if (!space) {
		space = arena_make(spaces->arena, struct space);
		map_put_number(spaces->arena, &spaces->by_thread, tid, space);
	}
	return space;
}

static const struct region *region_find(const struct space *space, uint64_t address)
{
	const struct region *region = space->newest;

	while (region && (address < region->start || address >= region->end))
		region = region->older;
	return region;
}

static void region_add(struct spaces *spaces, struct space *space, struct region region)
{
	region.older = space->newest;
	space->newest = arena_copy(spaces->arena, &region, sizeof(region));
}

/* /proc is later than the events, so it only fills gaps. */
static void space_read(struct spaces *spaces, struct space *space, int tid)
{
	auto_arena struct arena *arena = arena_new();
	mapping_list mappings = { 0 };

	if (process_ids_are_global())
		error_drop(process_mappings(arena, tid, &mappings));
	vector_each(mapping, &mappings)
		if (mapping->executable && !region_find(space, mapping->start))
			region_add(spaces, space,
				   (struct region){
					   mapping->start, mapping->end, mapping->offset,
					   mapped_file_of_process(spaces->files, tid, mapping) });
}

static void process_add(struct spaces *spaces, struct arena *arena, pid_t pid)
{
	struct space *space = space_of(spaces, pid);
	int_list tids = { 0 };

	space_read(spaces, space, pid);
	if (space->newest)
		error_drop(process_threads(arena, pid, &tids));
	vector_each(tid, &tids)
		map_put_number(spaces->arena, &spaces->by_thread, *tid, space);
}

static void spaces_begin(struct user_names *self)
{
	struct spaces *spaces = container_of(self, struct spaces, names);
	auto_arena struct arena *arena = arena_new();
	string_list names = { 0 };
	uint64_t pid;

	if (spaces->every_task)
		error_drop(file_list(arena, "/proc", &names));
	else
		vector_each(process, &spaces->pids)
			process_add(spaces, arena, *process);
	vector_each(name, &names)
		if (number_parse(*name, &pid))
			process_add(spaces, arena, (pid_t)pid);
}

static uint64_t number_of(const struct event *event, size_t field)
{
	return field_number(event->type->shown.items[field], event);
}

static void mapping_take(struct spaces *spaces, const struct event *event)
{
	auto_arena struct arena *arena = arena_new();
	const field_list *fields = &event->type->shown;
	string_list parts = { 0 };

	for (size_t i = MAPPING_NAME; i < fields->count; i++) {
		struct value part = field_value(fields->items[i], event);

		if (part.kind != VALUE_TEXT || *part.text == '/')
			break;
		vector_push(arena, &parts, arena_strndup(arena, part.text, part.length));
	}
	if (parts.count)
		region_add(spaces, space_of(spaces, event->tid),
			   (struct region){ number_of(event, MAPPING_START),
					    number_of(event, MAPPING_END),
					    number_of(event, MAPPING_PAGE) * sysconf(_SC_PAGESIZE),
					    mapped_file_of_event(spaces->files, event->tid, &parts,
								 number_of(event, MAPPING_INODE),
								 number_of(event, MAPPING_SIZE)) });
}

/* The child of vfork() shares its parent's memory only until it calls exec(). */
static void task_take(struct spaces *spaces, const struct event *event)
{
	struct space *space = space_of(spaces, event->tid);

	if (!(number_of(event, 1) & CLONE_THREAD))
		space = arena_init(spaces->arena, struct space, space->newest);
	map_put_number(spaces->arena, &spaces->by_thread, number_of(event, 0), space);
}

static void spaces_observe(struct user_names *self, const struct event *event)
{
	struct spaces *spaces = container_of(self, struct spaces, names);

	if (event->type->shown.count > MAPPING_NAME)
		mapping_take(spaces, event);
	else
		task_take(spaces, event);
}

static void spaces_name(struct user_names *self, const struct event *event, bool returns_to,
			struct frame *frame)
{
	struct spaces *spaces = container_of(self, struct spaces, names);
	struct space *space = space_of(spaces, event->tid);
	const struct region *region = region_find(space, frame->address);

	if (!region && (!space->read_ts || event->ts > space->read_ts + NS_PER_SECOND)) {
		space->read_ts = event->ts;
		space_read(spaces, space, event->tid);
		region = region_find(space, frame->address);
	}
	if (region)
		mapped_file_name(region->file, frame->address - region->start + region->offset,
				 returns_to, frame);
}

struct user_names *spaces_new(struct probe_context *context, bool every_task)
{
	struct user_names names = { spaces_begin, spaces_observe, spaces_name };
	struct arena *arena = context->arena;

	return &arena_init(arena, struct spaces, names, arena, mapped_files_new(context),
			   context->pids, every_task)
			->names;
}
