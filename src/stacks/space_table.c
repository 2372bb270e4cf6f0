#include "space_table.h"

#include <unistd.h>

#include "exec_path.h"
#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "ftctl/event/value.h"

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

struct space *space_start(struct spaces *spaces, int tid, pid_t pid)
{
	struct space *space = memory_new(sizeof(*space));

	space->jit.pid = pid;
	return thread_set(spaces, tid, space);
}

struct space *space_of(struct spaces *spaces, int tid)
{
	const struct thread *thread = dict_find(&spaces->threads, &tid, sizeof(tid));

	return thread ? thread->space : space_start(spaces, tid, process_of_thread(tid) ?: tid);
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

static const char *comm_read(struct arena *arena, int tid)
{
	const char *text =
		file_peek(arena, arena_printf(arena, "%s/comm", process_folder(arena, tid)));

	return arena_strndup(arena, text, strcspn(text, "\n"));
}

/* Whether the thread has called no exec() that the events have yet to tell of. */
static bool runs_same_program(const struct spaces *spaces, const struct space *space, int tid)
{
	const struct thread *thread = dict_find(&spaces->threads, &tid, sizeof(tid));
	auto_arena struct arena *arena = arena_new();
	auto_free char *path = space->exec_path ? exec_path_read(tid) : NULL;

	if (space->exec_path)
		return path && text_equal(path, space->exec_path);
	return !*thread->comm || text_equal(comm_read(arena, tid), thread->comm);
}

void space_read(struct spaces *spaces, struct space *space, int tid)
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
	struct space *space = space_start(spaces, pid, pid);
	int_list tids = { 0 };

	space_read(spaces, space, pid);
	if (space->code.count)
		error_drop(process_threads(arena, pid, &tids));
	if (space->code.count && spaces->sight == SEES_EXECS)
		space->exec_path = exec_path_read(pid);
	vector_each(tid, &tids) {
		struct thread *thread;

		thread_set(spaces, *tid, space);
		thread = dict_find(&spaces->threads, tid, sizeof(*tid));
		if (spaces->sight != SEES_MAPPINGS && !space->exec_path)
			strncpy(thread->comm, comm_read(arena, *tid), COMM_LENGTH_MAX);
	}
	/* A file that was deleted can be opened only while its process runs. */
	for (size_t i = 0; !spaces->every_task && i < space->code.count; i++)
		if (space->code.items[i].holds)
			mapped_file_place(space->code.items[i].holds, pid, 0);
}

void spaces_begin(struct user_names *self, pid_t command_pid)
{
	struct spaces *spaces = spaces_of(self);
	auto_arena struct arena *arena = arena_new();
	int_list pids = spaces->every_task ? all_processes(arena) : spaces->pids;

	if (command_pid)
		space_read(spaces, space_start(spaces, command_pid, command_pid), command_pid);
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
	child = space_start(spaces, tid, tid);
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
	struct space *space = space_start(spaces, event->tid, event->tid);

	space->jit.start_ts = event->ts;
	if (path.kind != VALUE_TEXT)
		return;
	space->exec_path = strndup(path.text, path.length);
	space_read(spaces, space, event->tid);
}

struct thread *thread_retire(struct spaces *spaces, int tid)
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

void spaces_observe(struct user_names *self, const struct event *event)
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
