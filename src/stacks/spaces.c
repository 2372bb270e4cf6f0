#include "spaces.h"

#include <stdio.h>

#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"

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
	space_start(spaces, event->tid, space->jit.pid);
	thread->has_exited = was.has_exited;
	thread->is_stranger = was.is_stranger;
	snprintf(thread->comm, sizeof(thread->comm), "%s", event->comm);
}

static struct view view_make(struct user_names *self, const struct event *event)
{
	struct spaces *spaces = spaces_of(self);

	if (!spaces->every_task && !dict_find(&spaces->threads, &event->tid, sizeof(event->tid)))
		thread_retire(spaces, event->tid)->is_stranger = true;
	if (spaces->sight != SEES_MAPPINGS && event->comm)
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
