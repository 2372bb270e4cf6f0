/*
 * The kernel writes a stack as a record of its own, after its event. Other CPUs and interrupts come
 * in between, so events wait here, in order, until they have their stacks.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "frames.h"
#include "ftctl/base/text.h"
#include "ftctl/event/stage.h"
#include "user_names.h"

#define PATIENCE_NS (20 * NS_PER_MS)

enum role {
	ROLE_EVENT = 1,
	ROLE_PLAIN,
	ROLE_INTERNAL,
	ROLE_KERNEL_STACK,
	ROLE_USER_STACK
};

struct held {
	struct held *next;
	struct held **slot; /* that points to it for as long as it waits; or NULL */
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
	struct held *oldest, **end;
};

static void wait_end(struct held *held)
{
	if (held && held->slot) {
		*held->slot = NULL;
		held->slot = NULL;
	}
}

static void oldest_drop(struct joiner *joiner)
{
	struct held *held = joiner->oldest;

	wait_end(held);
	joiner->oldest = held->next;
	if (!joiner->oldest)
		joiner->end = &joiner->oldest;
	free((void *)held->kstack.frames);
	free((void *)held->ustack.frames);
	free(held);
}

/* An event that has waited too long goes on with an empty stack. */
static struct error *ready_pass(struct joiner *joiner, uint64_t now)
{
	for (struct held *held;
	     (held = joiner->oldest) && (!held->slot || now - held->event.ts > PATIENCE_NS);) {
		struct error *error = stage_event(&joiner->stage.consumer, &held->event);

		oldest_drop(joiner);
		TRY(error);
	}
	return NULL;
}

static struct held **slot_find(struct joiner *joiner, const struct event *event)
{
	uint64_t key = (uint64_t)event->cpu << 8 | (event->flags & EVENT_FLAGS_OF_INTERRUPTS);
	struct held **slot = map_get_number(&joiner->slots, key);

	if (!slot) {
		slot = arena_make(joiner->stacks->arena, struct held *);
		map_put_number(joiner->stacks->arena, &joiner->slots, key, slot);
	}
	return slot;
}

static void event_hold(struct joiner *joiner, const struct event *event, struct held **slot)
{
	struct held *held = memory_new(sizeof(*held) + event->size);

	held->event = *event;
	held->event.data = memcpy(held->data, event->data, event->size);
	held->event.comm = strncpy(held->comm, event->comm, COMM_LENGTH_MAX);
	*joiner->end = held;
	joiner->end = &held->next;
	if (!slot)
		return;
	held->event.kstack = joiner->stacks->kernel ? &held->kstack : NULL;
	held->event.ustack = joiner->stacks->user ? &held->ustack : NULL;
	held->slot = slot;
	*slot = held;
}

/* The user stack comes second. */
static void stack_take(struct joiner *joiner, enum role role, const struct event *record,
		       struct held *owner)
{
	const struct stacks *stacks = joiner->stacks;

	if (!owner || owner->event.tid != record->tid)
		return;
	if (role == ROLE_KERNEL_STACK && stacks->kernel && !owner->kstack.frames)
		owner->kstack = kernel_stack_read(stacks, record);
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
	struct held **slot = slot_find(joiner, event);

	if (role >= ROLE_KERNEL_STACK) {
		stack_take(joiner, role, event, *slot);
	} else if (role == ROLE_PLAIN) {
		event_hold(joiner, event, NULL);
	} else {
		wait_end(*slot);
		if (role == ROLE_EVENT)
			event_hold(joiner, event, slot);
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
	uint64_t size;

	*role = (type->view && type->view->lacks_stacks) || (!stacks->kernel && !stacks->user)
			? ROLE_PLAIN
			: ROLE_EVENT;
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
		kallsyms_at(stacks->kallsyms, 0, &size);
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
	joiner = arena_make(stacks->arena, struct joiner);
	joiner->stacks = stacks;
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
