#include "tracker.h"

#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/event/interrupts.h"
#include "ftctl/event/value.h"
#include "ftctl/plan/plan.h"

/* What the events of one type mean. */
struct role {
	void (*take)(struct tracker *tracker, const struct role *role, const struct event *event);
	const struct root *root;
	const struct event_field *function, *number; /* a depth or a result */
	const struct probe_event *stop;		     /* if it is that of --stop, too */
};

/* A function's two returns, in the graph and at its probe, come in either order. */
struct pending_call {
	const struct root *root;
	bool is_wanted;
	struct event *entry; /* on the heap */
	struct callee *left; /* its function, once the graph has seen that return */
	int depth;
	bool has_exit;
	struct failure *failure; /* that waits for the graph; or NULL */
	struct pending_call *outer;
};

struct track {
	struct pending_call *call; /* the innermost */
	struct call_tree *tree;	   /* NULL while no call is wanted */
};

struct track_key {
	int context, id;
};

static struct track_key key_of(const struct event *event)
{
	int context = interrupts_of(arch_host(), event->flags);

	/* Each CPU has an idle task, and all have the id 0. */
	if (context || !event->tid)
		return (struct track_key){ context, -1 - event->cpu };
	return (struct track_key){ 0, event->tid };
}

static struct track *track_find(const struct tracker *tracker, const struct event *event)
{
	struct track_key key = key_of(event);

	return dict_find(&tracker->tracks, &key, sizeof(key));
}

static size_t event_copy_size(const struct event *event)
{
	return sizeof(*event) + event->size + COMM_LENGTH_MAX + 1;
}

/* `memory` is zeroed. */
static struct event *event_copy(void *memory, const struct event *event)
{
	struct event *copy = memory;
	char *data = (char *)(copy + 1), *comm = data + event->size;

	*copy = *event;
	copy->data = memcpy(data, event->data, event->size);
	copy->comm = memcpy(comm, event->comm, strnlen(event->comm, COMM_LENGTH_MAX));
	return copy;
}

static void call_pop(struct track *track)
{
	struct pending_call *call = track->call;

	track->call = call->outer;
	free(call->entry);
	free(call);
}

static void track_empty(struct track *track)
{
	while (track->call)
		call_pop(track);
	call_tree_free(track->tree);
	track->tree = NULL;
}

static void track_remove(struct tracker *tracker, struct track *track)
{
	track_empty(track);
	dict_remove(&tracker->tracks, track);
}

static void tracks_drop(struct tracker *tracker)
{
	auto_arena struct arena *arena = arena_new();
	pointer_list tracks = dict_values(&tracker->tracks, arena);

	vector_each(track, &tracks)
		track_empty(*track);
	dict_clear(&tracker->tracks);
}

static bool end_accepts(const struct end *end, const struct event *event)
{
	return !end->event.test || filter_accepts(end->event.test, event);
}

static void entry_take(struct tracker *tracker, const struct role *role, const struct event *event)
{
	struct track_key key = key_of(event);
	struct track *track = dict_add(&tracker->tracks, &key, sizeof(key));
	struct pending_call *call = memory_new(sizeof(*call));

	/* System calls do not nest, and one that ends its task leaves its id to another. */
	if (role->root->is_syscall)
		track_empty(track);
	while (track->call && (track->call->has_exit || track->call->left))
		call_pop(track);
	*call = (struct pending_call){ role->root, end_accepts(&role->root->entry, event),
				       .outer = track->call };
	track->call = call;
	if (!call->is_wanted)
		return;
	call->entry = event_copy(memory_new(event_copy_size(event)), event);
	if (!track->tree)
		track->tree = call_tree_new();
}

static void unwatched_learn(struct tracker *tracker, struct failure *failure)
{
	size_t added = results_watch(tracker->results, PHASE_LATE, &failure->chain.unwatched);

	if (added)
		tracker->armed_at = UINT64_MAX;
	failure->came_early = failure->entry->ts < tracker->armed_at;
}

/* Both of its returns have been seen. */
static void call_end(struct tracker *tracker, struct track *track)
{
	struct pending_call *call = track->call;
	struct failure *failure = call->failure;

	if (failure && call->left)
		failure->chain = call_tree_link(track->tree, failure->arena, call->left,
						call->depth, failure->error);
	if (failure && failure->chain.doubt == DOUBT_UNWATCHED)
		unwatched_learn(tracker, failure);
	call_pop(track);
	if (!track->call)
		track_remove(tracker, track);
}

/* `entry` may be NULL. Returns NULL unless the call failed in a way that was asked for. */
static struct failure *failure_add(struct tracker *tracker, const struct role *role,
				   const struct event *entry, const struct event *exit)
{
	const struct root *root = role->root;
	int error = callee_error(*root->functions.items, field_number(role->number, exit));
	struct failure *failure;
	struct arena *arena;

	if (!end_accepts(&root->exit, exit) ||
	    (tracker->cpus.count && !number_listed(&tracker->cpus, exit->cpu)))
		return NULL;
	tracker->calls += entry || !root->entry.event.test;
	if (!error)
		return NULL;
	if (tracker->errors.count && !number_listed(&tracker->errors, error)) {
		tracker->unchosen++;
		return NULL;
	}
	if (!entry && root->entry.event.test) {
		tracker->unpaired++;
		return NULL;
	}
	arena = arena_new();
	failure = arena_init(arena, struct failure, arena, root, .error = error,
			     .chain.doubt = entry ? DOUBT_NO_GRAPH : DOUBT_NO_START,
			     .found_at = clock_now_ns());
	failure->exit = event_copy(arena_alloc(arena, event_copy_size(exit)), exit);
	if (entry)
		failure->entry = event_copy(arena_alloc(arena, event_copy_size(entry)), entry);
	*tracker->last = failure;
	tracker->last = &failure->next;
	return failure;
}

/* Whether a call that is still listed as another one ends has lost one of its own returns. */
static bool call_is_over(const struct pending_call *call, const struct root *ending)
{
	return call->has_exit || (call->root != ending && (ending->is_syscall || call->left));
}

static void exit_take(struct tracker *tracker, const struct role *role, const struct event *event)
{
	struct track *track = track_find(tracker, event);
	struct pending_call *call;

	while (track && track->call && call_is_over(track->call, role->root))
		call_pop(track);
	call = track ? track->call : NULL;
	if (!call || call->root != role->root) {
		failure_add(tracker, role, NULL, event);
		if (track && !call)
			track_remove(tracker, track);
		return;
	}
	call->has_exit = true;
	if (call->is_wanted)
		call->failure = failure_add(tracker, role, call->entry, event);
	if (call->left || role->root->is_syscall)
		call_end(tracker, track);
}

static struct callee *function_of(const struct tracker *tracker, const struct role *role,
				  const struct event *event)
{
	return callee_at(tracker->results->callees, field_number(role->function, event));
}

static void graph_time_note(struct tracker *tracker, const struct event *event)
{
	while (tracker->graph_times.count <= (size_t)event->cpu)
		vector_push(tracker->arena, &tracker->graph_times, 0);
	tracker->graph_times.items[event->cpu] = event->ts;
}

static void graph_entry_take(struct tracker *tracker, const struct role *role,
			     const struct event *event)
{
	struct track *track = track_find(tracker, event);

	if (track && track->tree)
		call_tree_enter(track->tree, function_of(tracker, role, event),
				(int)field_number(role->number, event));
}

static void graph_exit_take(struct tracker *tracker, const struct role *role,
			    const struct event *event)
{
	struct track *track = track_find(tracker, event);
	int depth = (int)field_number(role->number, event);
	struct callee *callee;

	graph_time_note(tracker, event);
	if (!track)
		return;
	callee = function_of(tracker, role, event);
	if (track->tree)
		call_tree_leave(track->tree, callee, depth);
	if (!vector_any(function, &track->call->root->functions, *function == callee))
		return;
	track->call->left = callee;
	track->call->depth = depth;
	if (track->call->has_exit)
		call_end(tracker, track);
}

static void result_take(struct tracker *tracker, const struct role *role, const struct event *event)
{
	struct track *track = track_find(tracker, event);

	if (track && track->tree)
		call_tree_value(track->tree, function_of(tracker, role, event),
				field_number(role->number, event));
}

static struct role role_find(const struct tracker *tracker, const struct event_type *type)
{
	if (type->view == &tracker->results->view)
		return (struct role){ result_take, NULL,
				      event_field_find(type, RESULT_FUNCTION_FIELD),
				      event_field_find(type, RESULT_FIELD) };
	if (text_equal(type->system, "ftrace"))
		return (struct role){ strstr(type->name, "exit") ? graph_exit_take
								 : graph_entry_take,
				      NULL, event_field_find(type, "func"),
				      event_field_find(type, "depth") };
	vector_each(root, &tracker->roots) {
		if (type->view == (*root)->entry.event.view)
			return (struct role){ entry_take, *root };
		if (type->view == (*root)->exit.event.view)
			return (struct role){ exit_take, *root,
					      .number = event_field_find(type, (*root)->result) };
	}
	return (struct role){ 0 };
}

void tracker_prepare(struct tracker *tracker, const struct event_type *type)
{
	struct role role = role_find(tracker, type);
	struct event_name name = { type->system, type->name };

	role.stop = vector_find(stop, &tracker->stops, event_name_equal(stop->name, name));
	map_put_number(tracker->arena, &tracker->roles, (uintptr_t)type,
		       arena_copy(tracker->arena, &role, sizeof(role)));
}

void tracker_event(struct tracker *tracker, const struct event *event)
{
	const struct role *role = map_get_number(&tracker->roles, (uintptr_t)event->type);

	if (role->take)
		role->take(tracker, role, event);
	/* The calls under way will have a gap if recording starts again. */
	if (role->stop && (!role->stop->test || filter_accepts(role->stop->test, event)))
		tracks_drop(tracker);
}

void tracker_lost(struct tracker *tracker, int cpu)
{
	uint64_t whole_until = 0;

	if ((size_t)cpu < tracker->graph_times.count)
		whole_until = tracker->graph_times.items[cpu];
	tracks_drop(tracker);
	for (struct failure *failure = tracker->first; failure; failure = failure->next)
		if (failure->exit->ts > whole_until)
			failure->chain = (struct chain){ .doubt = DOUBT_LOSS };
}

struct failure *tracker_take(struct tracker *tracker, uint64_t time)
{
	struct failure *failure = tracker->first;
	struct track *track;

	if (!failure || failure->found_at > time)
		return NULL;
	tracker->first = failure->next;
	if (!tracker->first)
		tracker->last = &tracker->first;
	track = track_find(tracker, failure->exit);
	if (track && track->call->failure == failure)
		track->call->failure = NULL;
	return failure;
}

static void tracker_release(void *pointer)
{
	struct failure *failure;

	tracks_drop(pointer);
	while ((failure = tracker_take(pointer, UINT64_MAX)))
		arena_free(failure->arena);
}

void tracker_start(struct tracker *tracker)
{
	tracker->tracks.value_size = sizeof(struct track);
	tracker->last = &tracker->first;
	arena_defer(tracker->arena, tracker_release, tracker);
}
