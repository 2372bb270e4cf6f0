#include "muting.h"

#include "ftctl/base/dict.h"
#include "ftctl/base/text.h"
#include "ftctl/capture/task_log.h"
#include "ftctl/symbols/process.h"

/* A task is busy with so many records within a period. */
#define BUSY_RECORDS 2000
#define PERIOD_NS NS_PER_SECOND
#define MUTED_LIMIT 512

struct muting {
	struct task_listener listener;
	struct capture *capture;
	const struct plan *plan;
	struct dict counts; /* by tid, in this period */
	uint64_t period_end;
	int muted[MUTED_LIMIT];
	size_t count;
	size_t written; /* how many of those the kernel has */
	bool has_shrunk;
};

static void unmute(struct muting *muting, size_t index)
{
	muting->written -= index < muting->written;
	muting->count--;
	memmove(&muting->muted[index], &muting->muted[index + 1],
		(muting->count - index) * sizeof(int));
	muting->has_shrunk = true;
}

/* A task that is born with the id of a muted one is another. */
static void task_placed(struct task_listener *listener, const struct task_change *change)
{
	struct muting *muting = container_of(listener, struct muting, listener);
	struct capture *capture = muting->capture;

	for (size_t i = muting->count; i-- > 0;) {
		int tid = muting->muted[i];

		if ((change->parent && tid != change->tid) ||
		    !task_log_follows(capture->task_log, tid))
			continue;
		if (i < muting->written) {
			capture->losses.is_minimum = true;
			report_note(capture->reporter,
				    "task %d entered the cgroup while the kernel left it out as a "
				    "busy stranger: "
				    "its first events there are missing",
				    tid);
		}
		unmute(muting, i);
	}
}

struct muting *muting_new(struct capture *capture, const struct plan *plan)
{
	struct muting *muting;

	/* A companion fires in the running task, also where the event is about another. */
	if (plan->assembled.count)
		return NULL;
	muting = arena_init(plan->arena, struct muting, { task_placed }, capture, plan,
			    { sizeof(uint32_t) });
	dict_defer(plan->arena, &muting->counts);
	task_log_listen(capture->task_log, &muting->listener);
	return muting;
}

void muting_count(struct muting *muting, int tid)
{
	uint32_t *count = dict_add(&muting->counts, &tid, sizeof(tid));

	if (++*count == BUSY_RECORDS && muting->count < MUTED_LIMIT &&
	    !number_listed(&(int_list){ muting->muted, muting->count }, tid))
		muting->muted[muting->count++] = tid;
}

/* `always` is a task that the list has had from the start, or 0. */
static struct error *list_write(const struct muting *muting, const char *instance, const char *file,
				pid_t always)
{
	auto_arena struct arena *arena = arena_new();
	const char *path = instance_path(arena, instance, file);
	string_list words = { 0 };

	if (muting->has_shrunk)
		TRY(tracefs_restore(muting->capture->tracefs, path, ""));
	if (always)
		strings_printf(arena, &words, "%d", always);
	for (size_t i = 0; i < muting->count; i++)
		strings_printf(arena, &words, "%d", muting->muted[i]);
	return words.count ? tracefs_write(muting->capture->tracefs, path,
					   text_join(arena, &words, " "))
			   : NULL;
}

/* The top level's lists are not ours. */
static struct error *lists_write(const struct muting *muting)
{
	const struct plan *plan = muting->plan;

	if (plan->traces_functions && plan->function_instance)
		TRY(list_write(muting, plan->function_instance, "set_ftrace_notrace_pid",
			       plan->own_pid));
	vector_each(instance, &plan->also_limited)
		TRY(list_write(muting, *instance, "set_event_notrace_pid", 0));
	/* A stranger's stacks need not be copied, unless the capture has events of every task. */
	if (plan->copy_instance && plan->task_instance == plan->instance)
		TRY(list_write(muting, plan->copy_instance, "set_event_notrace_pid", 0));
	return list_write(muting, plan->task_instance, "set_event_notrace_pid", 0);
}

struct error *muting_update(struct muting *muting, uint64_t now)
{
	if (now >= muting->period_end) {
		muting->period_end = now + PERIOD_NS;
		dict_clear(&muting->counts);
		for (size_t i = muting->count; i-- > 0;)
			if (muting->muted[i] && !process_of_thread(muting->muted[i]))
				unmute(muting, i);
	}
	if (muting->written == muting->count && !muting->has_shrunk)
		return NULL;
	TRY(lists_write(muting));
	muting->written = muting->count;
	muting->has_shrunk = false;
	return NULL;
}
