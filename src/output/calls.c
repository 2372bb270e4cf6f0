/*
 * The call-graph tracer writes a record at each entry and at each exit, with the function and its
 * depth. How an entry is shown depends on what comes later: a call with no others inside takes one
 * line, and one that proves too quick takes none. So each task has a stack of its open calls, and
 * an entry is shown only once that is known:
 *
 *   entry 0 vfs_read
 *   entry 1 rw_verify_area      vfs_read() {               CALL_OPENS
 *   exit  1 rw_verify_area        rw_verify_area();        CALL_IS_LEAF
 *   exit  0 vfs_read            }                          CALL_CLOSES
 *
 * Records may be missing. An exit that does not match its entry, a loss, and the end of the capture
 * each leave the open calls CALL_UNFINISHED.
 */
#include "ftctl/output/calls.h"

#include "ftctl/base/dict.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/event/clock.h"
#include "ftctl/event/stage.h"

#define DEPTH_LIMIT 128

/* A call's first line waits until it is known to be slow enough, and no leaf. */
struct task {
	int tid;
	char comm[COMM_LENGTH_MAX + 1];
	bool is_in_ticks;
	size_t depth, opened;	/* how many calls are under way, and how many of those were shown */
	struct open_call *path; /* on the heap, with room for `capacity` */
	size_t capacity;
};

struct calls {
	struct stage stage;
	struct printer *printer;
	uint64_t over_ns, depth_limit, last_ts;
	const struct event_type *entry, *exit;
	const struct event_type *entry_with_caller; /* under the option funcgraph-retaddr */
	struct dict tasks;
	/* It has the one line that may be held back, where no call is left out. */
	struct task *waiting;
};

static uint64_t number_named(const struct event *event, const char *name)
{
	return field_number(event_field_find(event->type, name), event);
}

/* An exit has two times of the tracer's own, which are nanoseconds under any clock. */
static bool is_timed_apart(const struct event_type *exit)
{
	return event_field_find(exit, "calltime") && event_field_find(exit, "rettime");
}

/* Up to now, if `exit` is NULL. */
static uint64_t duration_of(const struct calls *calls, const struct task *task, size_t depth,
			    const struct event *exit)
{
	uint64_t start = task->path[depth].start, end = exit ? exit->ts : calls->last_ts;

	if (task->is_in_ticks) {
		start = exit ? number_named(exit, "calltime") : 0;
		end = exit ? number_named(exit, "rettime") : 0;
	}
	return end - MIN(start, end);
}

static void call_show(struct calls *calls, struct task *task, size_t depth, enum call_stage stage,
		      const struct event *exit)
{
	const struct open_call *own = &task->path[depth];
	struct call call = { stage,
			     { own->start, own->cpu, task->tid, own->flags, own->preempt_count,
			       task->comm, .is_in_ticks = task->is_in_ticks },
			     task->path,
			     depth,
			     duration_of(calls, task, depth, exit),
			     MAX(own->start, exit ? exit->ts : calls->last_ts) };

	if (!own->function || consumer_is_done(&calls->stage.consumer))
		return;
	if (stage == CALL_CLOSES)
		call.event = *exit;
	if (stage != CALL_OPENS && depth)
		task->path[depth - 1].inner_ns += call.duration;
	calls->printer->call(calls->printer, &call);
	if (stage != CALL_OPENS)
		calls->printer->consumer.shown++;
	calls->stage.consumer.shown = calls->printer->consumer.shown;
}

static void opened_show(struct calls *calls, struct task *task, size_t depth)
{
	for (; task->opened < depth; task->opened++)
		call_show(calls, task, task->opened, CALL_OPENS, NULL);
}

static void waiting_show(struct calls *calls)
{
	if (calls->waiting)
		opened_show(calls, calls->waiting, calls->waiting->depth);
	calls->waiting = NULL;
}

static void unfinished_show(struct calls *calls, struct task *task, size_t depth)
{
	for (; task->depth > depth; task->opened = MIN(task->opened, task->depth)) {
		task->depth--;
		if (task->opened <= task->depth &&
		    duration_of(calls, task, task->depth, NULL) < calls->over_ns)
			continue;
		opened_show(calls, task, task->depth + 1);
		call_show(calls, task, task->depth, CALL_UNFINISHED, NULL);
	}
}

/* The format has room for them whether or not they were recorded. */
static void arguments_take(struct signatures *signatures, struct open_call *call,
			   const struct event *event)
{
	const struct event_field *field = signatures ? event_field_find(event->type, "args") : NULL;
	struct cursor words = field ? field_bytes(field, event) : (struct cursor){ 0 };
	unsigned int word_size = event->type->model.word_size;

	if (!field || words.left < (size_t)CALL_WORD_COUNT * word_size)
		return;
	for (size_t i = 0; i < CALL_WORD_COUNT; i++)
		call->words[i] = cursor_number(&words, word_size);
	call->parameters = signature_find(signatures, call->function, word_size);
}

static void entry_take(struct calls *calls, struct task *task, size_t depth, uint64_t function,
		       const struct event *event)
{
	waiting_show(calls);
	unfinished_show(calls, task, depth);
	if (depth >= task->capacity) {
		task->capacity = depth + 1;
		task->path = memory_resize(task->path, task->capacity * sizeof(*task->path));
	}
	while (task->depth < depth)
		task->path[task->depth++] = (struct open_call){ 0 };
	task->path[task->depth++] =
		(struct open_call){ function,	event->ts,    0,
				    event->cpu, event->flags, event->preempt_count };
	arguments_take(calls->printer->signatures, &task->path[depth], event);
	calls->waiting = calls->over_ns ? NULL : task;
}

static void exit_take(struct calls *calls, struct task *task, size_t depth, uint64_t function,
		      const struct event *event)
{
	bool is_leaf;

	if (calls->waiting != task)
		waiting_show(calls);
	calls->waiting = NULL;
	if (depth >= task->depth || task->path[depth].function != function) {
		unfinished_show(calls, task, depth);
		return;
	}
	unfinished_show(calls, task, depth + 1);
	is_leaf = task->opened <= depth;
	if (!is_leaf || !calls->over_ns ||
	    duration_of(calls, task, depth, event) >= calls->over_ns) {
		opened_show(calls, task, depth);
		call_show(calls, task, depth, is_leaf ? CALL_IS_LEAF : CALL_CLOSES, event);
	}
	task->depth = depth;
	task->opened = MIN(task->opened, depth);
}

static void task_remove(struct calls *calls, struct task *task)
{
	free(task->path);
	dict_remove(&calls->tasks, task);
}

static struct error *calls_event(struct consumer *consumer, const struct event *event)
{
	struct calls *calls = container_of(consumer, struct calls, stage.consumer);
	int id = event->tid ?: -1 - event->cpu; /* the idle tasks all have the id 0 */
	bool is_entry = event->type == calls->entry || event->type == calls->entry_with_caller;
	struct task *task;
	uint64_t depth;

	calls->last_ts = MAX(calls->last_ts, event->ts);
	if (!is_entry && event->type != calls->exit) {
		waiting_show(calls);
		return stage_event(consumer, event);
	}
	if (event->is_in_ticks && !is_entry && !is_timed_apart(event->type))
		return ticks_error("this call graph");
	depth = number_named(event, "depth");
	if (depth >= calls->depth_limit)
		return NULL;
	task = dict_add(&calls->tasks, &id, sizeof(id));
	task->tid = event->tid;
	task->is_in_ticks = event->is_in_ticks;
	strncpy(task->comm, event->comm, COMM_LENGTH_MAX);
	if (is_entry)
		entry_take(calls, task, depth, number_named(event, "func"), event);
	else
		exit_take(calls, task, depth, number_named(event, "func"), event);
	if (!task->depth)
		task_remove(calls, task);
	return sink_offer(calls->printer->sink);
}

static void calls_prepare(struct consumer *consumer, struct event_type *type)
{
	struct calls *calls = container_of(consumer, struct calls, stage.consumer);
	bool is_whole = event_field_find(type, "func") && event_field_find(type, "depth");

	if (is_whole && text_equal(type->label, "ftrace:funcgraph_entry")) {
		calls->entry = type;
		kallsyms_preload(calls->printer->kallsyms);
	} else if (is_whole && text_equal(type->label, "ftrace:fgraph_retaddr_entry")) {
		calls->entry_with_caller = type;
	} else if (is_whole && text_equal(type->label, "ftrace:funcgraph_exit")) {
		calls->exit = type;
	} else {
		stage_prepare(consumer, type);
	}
}

static int task_compare(const void *a, const void *b)
{
	return THREE_WAY((*(struct task *const *)a)->tid, (*(struct task *const *)b)->tid);
}

static struct error *tasks_end(struct calls *calls)
{
	auto_arena struct arena *arena = arena_new();
	pointer_list tasks = dict_values(&calls->tasks, arena);

	waiting_show(calls);
	vector_sort(&tasks, task_compare);
	vector_each(task, &tasks) {
		unfinished_show(calls, *task, 0);
		task_remove(calls, *task);
		TRY(sink_offer(calls->printer->sink));
	}
	dict_clear(&calls->tasks);
	return NULL;
}

static void calls_release(void *pointer)
{
	struct calls *calls = pointer;
	auto_arena struct arena *arena = arena_new();
	pointer_list tasks = dict_values(&calls->tasks, arena);

	vector_each(task, &tasks)
		task_remove(calls, *task);
	dict_clear(&calls->tasks);
}

/* A call must not be paired with the exit of a later one. */
static struct error *calls_lost(struct consumer *consumer, int cpu, int64_t count)
{
	TRY(tasks_end(container_of(consumer, struct calls, stage.consumer)));
	return stage_lost(consumer, cpu, count);
}

static struct error *calls_advance(struct consumer *consumer, uint64_t ts)
{
	struct calls *calls = container_of(consumer, struct calls, stage.consumer);

	if (calls->waiting && ts > calls->last_ts + 100 * NS_PER_MS)
		waiting_show(calls);
	return stage_advance(consumer, ts);
}

static struct error *calls_finish(struct consumer *consumer, struct losses *losses)
{
	TRY(tasks_end(container_of(consumer, struct calls, stage.consumer)));
	return stage_finish(consumer, losses);
}

struct consumer *calls_stage_new(struct printer *printer, uint64_t over_ns, uint64_t depth)
{
	struct calls *calls =
		arena_init(printer->arena, struct calls, .printer = printer, .over_ns = over_ns);
	struct consumer *own = &calls->stage.consumer;

	assert(printer->call);
	calls->depth_limit = MIN(depth ?: DEPTH_LIMIT, DEPTH_LIMIT);
	calls->tasks.value_size = sizeof(struct task);
	arena_defer(printer->arena, calls_release, calls);
	stage_start(&calls->stage, &printer->consumer);
	own->prepare = calls_prepare;
	own->event = calls_event;
	own->lost = calls_lost;
	own->advance = calls_advance;
	own->finish = calls_finish;
	return own;
}
