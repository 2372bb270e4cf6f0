#include "spaces.h"

#include <unistd.h>

#include "exec_path.h"
#include "ftctl/base/file.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/event/value.h"
#include "mapped_files.h"
#include "perf_map.h"

/* A task still has events after it has begun to exit, so it is kept until so many others have. */
#define RETIRED_KEPT 1024

struct space {
	struct regions code; /* each holds a mapped_file, or NULL */
	struct perf_map jit;
	uint64_t read_ts; /* when /proc was last asked */
	size_t threads;
	char *exec_path; /* only where mappings are not seen; or NULL */
};

struct thread {
	struct space *space;
	bool has_exited;
	bool is_stranger; /* it only switched to a traced task, or woke one: its exit is not seen */
	char comm[COMM_LENGTH_MAX +
		  1]; /* at its last frame, if neither mappings nor execs are seen */
};

struct spaces {
	struct user_names names;
	struct arena *arena;
	struct mapped_files *files;
	int_list pids;
	bool every_task;
	enum spaces_sight sight;
	bool has_proc; /* whose pids are those of the events */
	struct dict threads;
	int retired[RETIRED_KEPT];
	size_t retired_count;
	struct unwound unwound;
};

static struct spaces *spaces_of(struct user_names *names)
{
	return container_of(names, struct spaces, names);
}

static void space_leave(struct space *space)
{
	if (!space || --space->threads)
		return;
	regions_clear(&space->code);
	perf_map_release(&space->jit);
	free(space->exec_path);
	free(space);
}

static struct space *thread_set(struct spaces *spaces, int tid, struct space *space)
{
	struct thread *thread = dict_add(&spaces->threads, &tid, sizeof(tid));

	space->threads++;
	space_leave(thread->space);
	*thread = (struct thread){ space };
	return space;
}

static struct space *process_start(struct spaces *spaces, int tid, pid_t pid)
{
	struct space *space = memory_new(sizeof(*space));

	space->jit.pid = pid;
	return thread_set(spaces, tid, space);
}

static struct space *space_of(struct spaces *spaces, int tid)
{
	const struct thread *thread = dict_find(&spaces->threads, &tid, sizeof(tid));

	return thread ? thread->space : process_start(spaces, tid, process_of_thread(tid) ?: tid);
}

static struct mapped_file *file_of(struct spaces *spaces, const struct mapping *mapping)
{
	if (text_equal(mapping->path, "[vdso]"))
		return mapped_vdso(spaces->files);
	if (*mapping->path != '/')
		return NULL;
	return mapped_file_find(spaces->files,
				&(struct file_clues){ basename(mapping->path), mapping->inode,
						      .path = mapping->path });
}

/* Whether the thread has called no exec() that the events have yet to tell of. */
static bool runs_same_program(const struct spaces *spaces, const struct space *space, int tid)
{
	const struct thread *thread = dict_find(&spaces->threads, &tid, sizeof(tid));
	auto_arena struct arena *arena = arena_new();
	auto_free char *path = space->exec_path ? exec_path_read(tid) : NULL;

	if (space->exec_path)
		return path && text_equal(path, space->exec_path);
	return !*thread->comm ||
	       text_equal(
		       file_peek(arena, arena_printf(arena, "%s/comm", process_folder(arena, tid))),
		       arena_printf(arena, "%s\n", thread->comm));
}

/* /proc is later than the events, so it only fills gaps. */
static void space_read(struct spaces *spaces, struct space *space, int tid)
{
	auto_arena struct arena *arena = arena_new();
	mapping_list mappings = { 0 };

	if (spaces->has_proc)
		mappings = process_code(arena, tid);
	if (mappings.count && !runs_same_program(spaces, space, tid))
		return;
	vector_each(mapping, &mappings)
		if (!region_find(&space->code, mapping->start) &&
		    !text_equal(mapping->path, "[uprobes]"))
			region_add(&space->code,
				   (struct region){ mapping->start, mapping->end, mapping->offset,
						    file_of(spaces, mapping) });
}

static void process_add(struct spaces *spaces, pid_t pid)
{
	auto_arena struct arena *arena = arena_new();
	struct space *space = process_start(spaces, pid, pid);
	int_list tids = { 0 };

	space_read(spaces, space, pid);
	if (space->code.count)
		error_drop(process_threads(arena, pid, &tids));
	if (space->code.count && spaces->sight == SEES_EXECS)
		space->exec_path = exec_path_read(pid);
	vector_each(tid, &tids)
		thread_set(spaces, *tid, space);
	/* A file that was deleted can be opened only while its process runs. */
	for (size_t i = 0; !spaces->every_task && i < space->code.count; i++)
		if (space->code.items[i].holds)
			mapped_file_place(space->code.items[i].holds, pid, 0);
}

static void spaces_begin(struct user_names *self, pid_t command_pid)
{
	struct spaces *spaces = spaces_of(self);
	auto_arena struct arena *arena = arena_new();
	int_list pids = spaces->every_task ? all_processes(arena) : spaces->pids;

	if (command_pid)
		space_read(spaces, process_start(spaces, command_pid, command_pid), command_pid);
	vector_each(pid, &pids)
		process_add(spaces, *pid);
}

static uint64_t number_of(const struct event *event, size_t field)
{
	return field_number(event->type->shown.items[field], event);
}

static void mapping_take(struct spaces *spaces, const struct event *event)
{
	auto_arena struct arena *arena = arena_new();
	struct file_clues clues = { NULL, number_of(event, MAPPING_INODE),
				    number_of(event, MAPPING_SIZE) };
	struct region region = { number_of(event, MAPPING_START), number_of(event, MAPPING_END),
				 number_of(event, MAPPING_PAGE) * sysconf(_SC_PAGESIZE) };
	const field_list *fields = &event->type->shown;

	for (size_t i = MAPPING_NAME; number_of(event, MAPPING_FILE) && i < fields->count; i++) {
		struct value part = field_value(fields->items[i], event);

		if (part.kind != VALUE_TEXT || *part.text == '/')
			break;
		vector_push(arena, &clues.parts, arena_strndup(arena, part.text, part.length));
	}
	if (clues.parts.count) {
		clues.name = *clues.parts.items;
		region.holds = mapped_file_find(spaces->files, &clues);
	}
	region_add(&space_of(spaces, event->tid)->code, region);
}

static void vdso_take(struct spaces *spaces, const struct event *event)
{
	uint64_t start = number_of(event, 0);

	region_add(&space_of(spaces, event->tid)->code,
		   (struct region){ start, start + number_of(event, 1), 0,
				    mapped_vdso(spaces->files) });
}

/* The child of vfork() shares its parent's memory only until it calls exec(). */
static void task_take(struct spaces *spaces, const struct event *event, int tid, pid_t pid)
{
	struct space *parent = space_of(spaces, event->tid), *child;

	if (tid != pid) {
		thread_set(spaces, tid, parent);
		return;
	}
	child = process_start(spaces, tid, tid);
	child->code = regions_copy(&parent->code);
	child->jit.start_ts = event->ts;
	child->exec_path = parent->exec_path ? strdup(parent->exec_path) : NULL;
}

static void fork_take(struct spaces *spaces, const struct event *event)
{
	int tid = (int)number_of(event, 0);

	task_take(spaces, event, tid, process_of_thread(tid) ?: tid);
}

static void exec_take(struct spaces *spaces, const struct event *event)
{
	struct value path = field_value(*event->type->shown.items, event);
	struct space *space = process_start(spaces, event->tid, event->tid);

	space->jit.start_ts = event->ts;
	if (path.kind != VALUE_TEXT)
		return;
	space->exec_path = strndup(path.text, path.length);
	space_read(spaces, space, event->tid);
}

/* Puts it in the queue of those to forget, and forgets the oldest there. */
static struct thread *thread_retire(struct spaces *spaces, int tid)
{
	int *oldest = &spaces->retired[spaces->retired_count++ % RETIRED_KEPT];
	struct thread *thread = dict_find(&spaces->threads, oldest, sizeof(*oldest));

	/* Its id may have gone to another since. */
	if (thread && (thread->has_exited || thread->is_stranger)) {
		space_leave(thread->space);
		dict_remove(&spaces->threads, thread);
	}
	*oldest = tid;
	space_of(spaces, tid);
	return dict_find(&spaces->threads, &tid, sizeof(tid));
}

static void spaces_observe(struct user_names *self, const struct event *event)
{
	const char *title = event->type->title;

	if (text_equal(title, EVENT_MAPPING))
		mapping_take(spaces_of(self), event);
	else if (text_equal(title, EVENT_VDSO))
		vdso_take(spaces_of(self), event);
	else if (text_equal(title, EVENT_NEW_TASK))
		task_take(spaces_of(self), event, (int)number_of(event, 0),
			  (int)number_of(event, 1));
	else if (text_equal(title, EVENT_FORK))
		fork_take(spaces_of(self), event);
	else if (text_equal(title, EVENT_EXEC))
		exec_take(spaces_of(self), event);
	else if (text_equal(title, EVENT_EXIT))
		thread_retire(spaces_of(self), event->tid)->has_exited = true;
}

void spaces_forget(struct user_names *self)
{
	auto_arena struct arena *arena = arena_new();
	pointer_list threads = dict_values(&spaces_of(self)->threads, arena);

	vector_each(thread, &threads)
		space_leave(((struct thread *)*thread)->space);
	dict_clear(&spaces_of(self)->threads);
}

/* One task's space, at the time of one event. */
struct view {
	struct code_map map;
	struct spaces *spaces;
	struct space *space;
	const struct event *event;
	uint64_t now;
};

static const struct region *region_at(const struct view *view, uint64_t address)
{
	struct space *space = view->space;

	if (!region_find(&space->code, address) &&
	    (!space->read_ts || view->event->ts > space->read_ts + NS_PER_SECOND)) {
		space->read_ts = view->event->ts;
		space_read(view->spaces, space, view->event->tid);
	}
	return region_find(&space->code, address);
}

static struct code_place place_in(const struct view *view, const struct region *region,
				  uint64_t address)
{
	if (!region || !region->holds)
		return (struct code_place){ 0 };
	mapped_file_check(region->holds, view->now);
	return mapped_file_place(region->holds, view->event->tid,
				 address - region->start + region->offset);
}

static bool jit_name(const struct view *view, bool returns_to, struct frame *frame)
{
	return view->spaces->has_proc && perf_map_name(&view->space->jit, view->spaces->arena,
						       view->event->ts, returns_to, frame);
}

static bool code_find(struct code_map *map, uint64_t address, struct code_place *place)
{
	const struct view *view = container_of(map, struct view, map);
	const struct region *region = region_at(view, address);

	*place = place_in(view, region, address);
	return region || jit_name(view, true, &(struct frame){ address });
}

/* Where no event tells of an exec(), a new name is the only sign of one. */
static void comm_follow(struct spaces *spaces, const struct event *event)
{
	const struct space *space = space_of(spaces, event->tid);
	struct thread *thread = dict_find(&spaces->threads, &event->tid, sizeof(event->tid));
	struct thread was = *thread;

	if (space->exec_path || text_equal(thread->comm, event->comm))
		return;
	process_start(spaces, event->tid, space->jit.pid);
	thread->has_exited = was.has_exited;
	thread->is_stranger = was.is_stranger;
	snprintf(thread->comm, sizeof(thread->comm), "%s", event->comm);
}

static struct view view_make(struct user_names *self, const struct event *event)
{
	struct spaces *spaces = spaces_of(self);

	if (!spaces->every_task && !dict_find(&spaces->threads, &event->tid, sizeof(event->tid)))
		thread_retire(spaces, event->tid)->is_stranger = true;
	if (spaces->sight != SEES_MAPPINGS)
		comm_follow(spaces, event);
	return (struct view){
		{ code_find }, spaces, space_of(spaces, event->tid), event, clock_now_ns()
	};
}

/* `inlined` may be NULL, which leaves the file's DWARF unread. */
static void frame_name(const struct view *view, bool returns_to, struct frame *frame,
		       const string_list **inlined)
{
	const struct region *region = region_at(view, frame->address);
	struct code_place place = place_in(view, region, frame->address);

	if ((!place.elf && jit_name(view, returns_to, frame)) || !region || !region->holds)
		return;
	mapped_file_name(region->holds, &place, returns_to, frame);
	if (inlined)
		*inlined = mapped_file_inlined(region->holds, &place, returns_to);
}

static void spaces_name(struct user_names *self, const struct event *event, bool returns_to,
			struct frame *frame)
{
	struct view view = view_make(self, event);

	frame_name(&view, returns_to, frame, NULL);
}

static bool has_exited(struct spaces *spaces, int tid)
{
	const struct thread *thread = dict_find(&spaces->threads, &tid, sizeof(tid));

	return thread && thread->has_exited;
}

struct stack spaces_unwind(struct user_names *self, const struct event *event,
			   const struct stack_copy *copy)
{
	struct unwound *unwound = &spaces_of(self)->unwound;
	struct view view = view_make(self, event);
	struct buffer frames = { 0 };

	/* A task that exits gives up its memory, and then has no program. */
	if (!copy->piece_count && has_exited(spaces_of(self), event->tid))
		return (struct stack){ 0 };
	stack_unwind(copy, &view.map, unwound);
	for (size_t i = 0; i < unwound->count; i++) {
		struct frame frame = { unwound->frames[i].address };
		const string_list *inlined = &(string_list){ 0 };

		frame_name(&view, unwound->frames[i].follows_call, &frame, &inlined);
		vector_each(name, inlined)
			buffer_add(&frames,
				   &(struct frame){ frame.address, *name, .is_inlined = true },
				   sizeof(frame));
		buffer_add(&frames, &frame, sizeof(frame));
	}
	return (struct stack){ (struct frame *)frames.data, frames.length / sizeof(struct frame),
			       unwound->is_cut };
}

static void spaces_release(void *names)
{
	spaces_forget(names);
}

struct user_names *spaces_new(struct probe_context *context, bool every_task,
			      enum spaces_sight sight)
{
	struct spaces *spaces = arena_make(context->arena, struct spaces);

	spaces->names = (struct user_names){ spaces_begin, spaces_observe, spaces_name };
	spaces->arena = context->arena;
	spaces->files = mapped_files_new(context);
	spaces->pids = context->pids;
	spaces->every_task = every_task;
	spaces->sight = sight;
	spaces->has_proc = process_ids_are_global();
	spaces->threads.value_size = sizeof(struct thread);
	arena_defer(context->arena, spaces_release, &spaces->names);
	return &spaces->names;
}
