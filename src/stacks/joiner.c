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
 *
 * A user stack that is unwound comes from a copy, in another buffer. Whether that is before or
 * after its event depends on the event's filter, but it is always before the event's last stack
 * record, or else always after it. So that record pairs them:
 *
 *   copy, event, user_stack
 *   event, copy, user_stack
 *   event, user_stack, late copy
 */

#include "copies.h"
#include "frames.h"
#include "ftctl/base/text.h"
#include "ftctl/event/stage.h"
#include "spaces.h"

/* A virtual CPU can be stopped for long between an event and its stack. */
#define WAIT_NS_MAX (500 * NS_PER_MS)

enum role {
	ROLE_EVENT,
	ROLE_PLAIN, /* an event that gets no stack */
	ROLE_INTERNAL,
	ROLE_KERNEL_STACK,
	ROLE_USER_STACK
};

struct queued {
	struct queued *next;
	struct slot *slot; /* where it waits; or NULL */
	struct event event;
	struct stack kstack, ustack;
	uint64_t pc; /* by its record of the user stack, once that has come; else 0 */

	uint64_t noted; /* as in struct copied */
	char comm[COMM_LENGTH_MAX + 1];
	char data[];
};

/* One CPU, at one level of interrupt. */
struct slot {
	struct queued *waiting; /* or NULL */
	struct copied *early;	/* since the last stack record; or NULL */
};

struct joiner {
	struct stage stage;
	const struct stacks *stacks;
	struct map roles; /* by the type's address */
	struct map slots; /* by CPU and level of interrupt */
	struct queued *oldest, **end;
	uint64_t cut_count;
};

static void wait_end(struct queued *queued)
{
	if (queued && queued->slot) {
		queued->slot->waiting = NULL;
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

static struct error *event_pass(struct joiner *joiner, struct queued *queued)
{
	const struct stacks *stacks = joiner->stacks;

	if (stacks->copies && stacks->noted && queued->event.ustack)
		noted_event_add(stacks->noted, &queued->event,
				queued->noted ?: noted_stack_add(stacks->noted, &queued->ustack),
				queued->ustack.is_cut);
	if (!consumer_is_done(&joiner->stage.consumer))
		joiner->cut_count += queued->kstack.is_cut + queued->ustack.is_cut;
	return stage_event(&joiner->stage.consumer, &queued->event);
}

/* An event that has waited too long goes on with what it has. */
static struct error *ready_pass(struct joiner *joiner, uint64_t now)
{
	for (struct queued *queued; (queued = joiner->oldest) &&
				    (!queued->slot || now - queued->event.ts > WAIT_NS_MAX);) {
		struct error *error = event_pass(joiner, queued);

		oldest_drop(joiner);
		TRY(error);
	}
	return NULL;
}

static void slot_release(void *slot)
{
	copied_free(((struct slot *)slot)->early);
}

static struct slot *slot_find(struct joiner *joiner, uint64_t context)
{
	struct slot *slot = map_get_number(&joiner->slots, context);

	if (!slot) {
		slot = arena_make(joiner->stacks->arena, struct slot);
		arena_defer(joiner->stacks->arena, slot_release, slot);
		map_put_number(joiner->stacks->arena, &joiner->slots, context, slot);
	}
	return slot;
}

static void event_queue(struct joiner *joiner, const struct event *event, struct slot *slot)
{
	struct queued *queued = memory_new(sizeof(*queued) + event->size);
	const struct stacks *stacks = joiner->stacks;

	queued->event = *event;
	queued->event.data = memcpy(queued->data, event->data, event->size);
	queued->event.comm = strncpy(queued->comm, event->comm, COMM_LENGTH_MAX);
	*joiner->end = queued;
	joiner->end = &queued->next;
	if (!slot)
		return;
	queued->event.kstack = stacks->kernel ? &queued->kstack : NULL;
	queued->event.ustack = stacks->user ? &queued->ustack : NULL;
	queued->slot = slot;
	slot->waiting = queued;
	if (stacks->copies)
		queued->ustack.is_cut = event->tid != 0;
	else if (stacks->noted && stacks->user)
		queued->ustack = noted_stack_find(stacks->noted, event);
}

/* Frees the copy. It is another event's, unless it has the task and the place of this one. */
static void copy_give(struct queued *owner, struct copied *copied)
{
	if (owner && copied && copied->tid == owner->event.tid &&
	    (!owner->pc || owner->pc == copied->pc)) {
		free((void *)owner->ustack.frames);
		owner->ustack = copied->stack;
		owner->noted = copied->noted;
		copied->stack.frames = NULL;
		wait_end(owner);
	}
	copied_free(copied);
}

static void copies_give(struct joiner *joiner, uint64_t ts)
{
	for (struct copied *copied;
	     joiner->stacks->copies && (copied = copied_next(joiner->stacks->copies, ts));) {
		struct slot *slot = slot_find(joiner, copied->context);

		if (copied->is_late) {
			copy_give(slot->waiting && slot->waiting->pc ? slot->waiting : NULL,
				  copied);
			continue;
		}
		copied_free(slot->early);
		slot->early = copied;
	}
}

/* Where there are copies, the kernel's own walk is only for an event that gets none. */
static void user_record_take(const struct stacks *stacks, const struct event *record,
			     struct queued *owner)
{
	if (stacks->noted && !stacks->copies) {
		wait_end(owner);
		return;
	}
	if (owner->ustack.frames)
		return;
	owner->pc = user_stack_start(record);
	owner->ustack = user_stack_read(stacks, record, &owner->event);
	if (stacks->copies && owner->pc)
		owner->ustack.is_cut = true;
	else
		wait_end(owner);
}

/* The user stack comes second. */
static void stack_take(struct joiner *joiner, enum role role, const struct event *record,
		       struct slot *slot)
{
	const struct stacks *stacks = joiner->stacks;
	bool is_last = role == ROLE_USER_STACK || !stacks->user || stacks->lacks_user_records;
	struct queued *owner =
		slot->waiting && slot->waiting->event.tid == record->tid ? slot->waiting : NULL;

	if (owner && role == ROLE_KERNEL_STACK && stacks->kernel && !owner->kstack.frames)
		owner->kstack = kernel_stack_read(stacks, record, &owner->event);
	if (owner && role == ROLE_USER_STACK && stacks->user)
		user_record_take(stacks, record, owner);
	else if (is_last)
		wait_end(owner);
	if (is_last) {
		copy_give(owner, slot->early);
		slot->early = NULL;
	}
}

/* For a recording these come as they happen, and all other records only at the end. */
static void internal_take(struct joiner *joiner, const struct event *record)
{
	const struct stacks *stacks = joiner->stacks;

	if (stacks->copies && copies_take(stacks->copies, record))
		return;
	if (!stacks->copies)
		wait_end(slot_find(joiner, event_context(record))->waiting);
	if (stacks->names && stacks->names->observe)
		stacks->names->observe(stacks->names, record);
}

static struct error *joiner_event(struct consumer *consumer, const struct event *event)
{
	struct joiner *joiner = container_of(consumer, struct joiner, stage.consumer);
	enum role role = *(const enum role *)map_get_number(&joiner->roles, (uintptr_t)event->type);
	struct slot *slot = slot_find(joiner, event_context(event));

	if (role == ROLE_INTERNAL) {
		internal_take(joiner, event);
		return NULL;
	}
	copies_give(joiner, event->ts);
	if (role == ROLE_KERNEL_STACK || role == ROLE_USER_STACK) {
		stack_take(joiner, role, event, slot);
	} else if (role == ROLE_PLAIN) {
		event_queue(joiner, event, NULL);
	} else {
		wait_end(slot->waiting);
		event_queue(joiner, event, slot);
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
	struct joiner *joiner = container_of(consumer, struct joiner, stage.consumer);

	copies_give(joiner, UINT64_MAX);
	TRY(ready_pass(joiner, UINT64_MAX));
	if (!joiner->stacks->consumer_counts_cuts)
		loss_add(losses, LOSS_CUT_STACK, joiner->cut_count);
	joiner->cut_count = 0;
	return stage_finish(consumer, losses);
}

static void joiner_service_lost(struct consumer *consumer, bool were_copies)
{
	const struct stacks *stacks = container_of(consumer, struct joiner, stage.consumer)->stacks;

	if (were_copies)
		copies_forget(stacks->copies);
	else
		spaces_forget(stacks->names);
}

static struct error *joiner_begin(struct consumer *consumer, uint64_t now)
{
	const struct stacks *stacks = container_of(consumer, struct joiner, stage.consumer)->stacks;

	if (stacks->names && stacks->names->begin)
		stacks->names->begin(stacks->names, stacks->command_pid ? *stacks->command_pid : 0);
	return stage_begin(consumer, now);
}

static struct error *joiner_advance(struct consumer *consumer, uint64_t ts)
{
	struct joiner *joiner = container_of(consumer, struct joiner, stage.consumer);

	copies_give(joiner, ts);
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
	own->service_lost = joiner_service_lost;
}
