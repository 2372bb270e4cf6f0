/*
 * The kernel writes a stack as a record of its own, after its event, and nothing in it names that
 * event. Other CPUs and interrupts come in between. So a stack belongs to the last event of its CPU
 * and its level of interrupt, and events wait in a queue, in order, until they have their stacks:
 *
 *   CPU 0  event A                 queue: A
 *   CPU 1  event B                 queue: A B
 *   CPU 1  kernel_stack            B is complete, but stays behind A
 *   CPU 0  kernel_stack            A is complete: A and B are passed on
 *
 * A stack may never come. The next event of that CPU and level ends the wait, and so does time.
 */

#include "frames.h"
#include "ftctl/base/text.h"
#include "ftctl/event/stage.h"
#include "user_names.h"

#define WAIT_NS_MAX (20 * NS_PER_MS)

enum role {
	ROLE_EVENT,
	ROLE_PLAIN, /* an event that gets no stack */
	ROLE_INTERNAL,
	ROLE_KERNEL_STACK,
	ROLE_USER_STACK
};

struct queued {
	struct queued *next;
	struct queued **slot; /* that points to it for as long as it waits; or NULL */
	struct event event;
	struct stack kstack, ustack;
	char comm[COMM_LENGTH_MAX + 1];
	char data[];
};

struct joiner {
	struct stage stage;
	const struct stacks *stacks;
	struct map roles; /* by the type's address */
	struct map slots; /* by CPU and level of interrupt */
	struct queued *oldest, **end;
};

static void wait_end(struct queued *queued)
{
	if (queued && queued->slot) {
		*queued->slot = NULL;
		queued->slot = NULL;
	}
}

static void oldest_drop(struct joiner *joiner)
{
	struct queued *queued = joiner->oldest;

	wait_end(queued);
	joiner->oldest = queued->next;
	if (!joiner->oldest)
		joiner->end = &joiner->oldest;
	free((void *)queued->kstack.frames);
	free((void *)queued->ustack.frames);
	free(queued);
}

/* An event that has waited too long goes on with an empty stack. */
static struct error *ready_pass(struct joiner *joiner, uint64_t now)
{
	for (struct queued *queued; (queued = joiner->oldest) &&
				    (!queued->slot || now - queued->event.ts > WAIT_NS_MAX);) {
		struct error *error = stage_event(&joiner->stage.consumer, &queued->event);

		oldest_drop(joiner);
		TRY(error);
	}
	return NULL;
}

static struct queued **slot_find(struct joiner *joiner, const struct event *event)
{
	uint64_t key = (uint64_t)event->cpu << 8 | (event->flags & EVENT_FLAGS_OF_INTERRUPTS);
	struct queued **slot = map_get_number(&joiner->slots, key);

	if (!slot) {
		slot = arena_make(joiner->stacks->arena, struct queued *);
		map_put_number(joiner->stacks->arena, &joiner->slots, key, slot);
	}
	return slot;
}

static void event_queue(struct joiner *joiner, const struct event *event, struct queued **slot)
{
	struct queued *queued = memory_new(sizeof(*queued) + event->size);

	queued->event = *event;
	queued->event.data = memcpy(queued->data, event->data, event->size);
	queued->event.comm = strncpy(queued->comm, event->comm, COMM_LENGTH_MAX);
	*joiner->end = queued;
	joiner->end = &queued->next;
	if (!slot)
		return;
	queued->event.kstack = joiner->stacks->kernel ? &queued->kstack : NULL;
	queued->event.ustack = joiner->stacks->user ? &queued->ustack : NULL;
	queued->slot = slot;
	*slot = queued;
}

/* The user stack comes second. */
static void stack_take(struct joiner *joiner, enum role role, const struct event *record,
		       struct queued *owner)
{
	const struct stacks *stacks = joiner->stacks;

	if (!owner || owner->event.tid != record->tid)
		return;
	if (role == ROLE_KERNEL_STACK && stacks->kernel && !owner->kstack.frames)
		owner->kstack = kernel_stack_read(stacks, record, &owner->event);
	if (role == ROLE_USER_STACK && stacks->user)
		owner->ustack = user_stack_read(stacks, record, &owner->event);
	if (role == ROLE_USER_STACK || !stacks->user)
		wait_end(owner);
}

static struct error *joiner_event(struct consumer *consumer, const struct event *event)
{
	struct joiner *joiner = container_of(consumer, struct joiner, stage.consumer);
	enum role role = *(const enum role *)map_get_number(&joiner->roles, (uintptr_t)event->type);
	struct user_names *names = joiner->stacks->names;
	struct queued **slot = slot_find(joiner, event);

	if (role == ROLE_KERNEL_STACK || role == ROLE_USER_STACK) {
		stack_take(joiner, role, event, *slot);
	} else if (role == ROLE_PLAIN) {
		event_queue(joiner, event, NULL);
	} else {
		wait_end(*slot);
		if (role == ROLE_EVENT)
			event_queue(joiner, event, slot);
		else if (names && names->observe)
			names->observe(names, event);
	}
	return ready_pass(joiner, MAX(event->ts, joiner->oldest ? joiner->oldest->event.ts : 0));
}

static void joiner_prepare(struct consumer *consumer, struct event_type *type)
{
	struct joiner *joiner = container_of(consumer, struct joiner, stage.consumer);
	const struct stacks *stacks = joiner->stacks;
	enum role *role = arena_make(stacks->arena, enum role);
	bool lacks_stacks =
		(type->view && type->view->lacks_stacks) || (!stacks->kernel && !stacks->user);

	*role = lacks_stacks ? ROLE_PLAIN : ROLE_EVENT;
	if (type->view && type->view->is_internal)
		*role = ROLE_INTERNAL;
	else if (text_equal(type->label, "ftrace:kernel_stack"))
		*role = ROLE_KERNEL_STACK;
	else if (text_equal(type->label, "ftrace:user_stack"))
		*role = ROLE_USER_STACK;
	else
		stage_prepare(consumer, type);
	map_put_number(stacks->arena, &joiner->roles, (uintptr_t)type, role);
	if (*role == ROLE_KERNEL_STACK)
		kallsyms_preload(stacks->kallsyms);
}

static struct error *joiner_lost(struct consumer *consumer, int cpu, int64_t count)
{
	TRY(ready_pass(container_of(consumer, struct joiner, stage.consumer), UINT64_MAX));
	return stage_lost(consumer, cpu, count);
}

static struct error *joiner_finish(struct consumer *consumer, struct losses *losses)
{
	TRY(ready_pass(container_of(consumer, struct joiner, stage.consumer), UINT64_MAX));
	return stage_finish(consumer, losses);
}

static struct error *joiner_begin(struct consumer *consumer, uint64_t now)
{
	struct user_names *names =
		container_of(consumer, struct joiner, stage.consumer)->stacks->names;

	if (names && names->begin)
		names->begin(names);
	return stage_begin(consumer, now);
}

static struct error *joiner_advance(struct consumer *consumer, uint64_t ts)
{
	struct joiner *joiner = container_of(consumer, struct joiner, stage.consumer);

	TRY(ready_pass(joiner, ts));
	return stage_advance(consumer, joiner->oldest ? joiner->oldest->event.ts : ts);
}

static void joiner_release(void *joiner)
{
	while (((struct joiner *)joiner)->oldest)
		oldest_drop(joiner);
}

void stacks_join(const struct stacks *stacks, struct consumer **consumer)
{
	struct joiner *joiner;
	struct consumer *own;

	if (!stacks->kernel && !stacks->user && !(stacks->names && stacks->names->observe))
		return;
	joiner = arena_init(stacks->arena, struct joiner, .stacks = stacks);
	joiner->end = &joiner->oldest;
	arena_defer(stacks->arena, joiner_release, joiner);
	stage_start(&joiner->stage, *consumer);
	*consumer = own = &joiner->stage.consumer;
	own->prepare = joiner_prepare;
	own->event = joiner_event;
	own->lost = joiner_lost;
	own->finish = joiner_finish;
	own->begin = joiner_begin;
	own->advance = joiner_advance;
}
