/*
 * A hook that reads through a saved pointer or a computed address gives several records: one for
 * each branch, and then the main one. They come from one CPU at one level of interrupt, but others
 * may come between. So a branch's record is held by those two, until the main one takes it:
 *
 *   CPU 0  branch  c3="/etc/passwd"     held
 *   CPU 1  main    ...                  finds nothing held, so its c3 is a failed read
 *   CPU 0  main    c0=3                 runs the hook with c0 and c3
 */
#include "records.h"

#include "ftctl/request/task.h"

/* A record that waits for the main one. */
struct held {
	struct event event;
	struct buffer data;
	bool is_fresh;
	uint64_t gaps; /* after another, its main record may be gone */
};

void records_prepare(struct script *script, struct event_type *type)
{
	struct arena *arena = script->program.arena;

	vector_each(entry, &script->events) {
		struct fetch_event *fetcher = *entry;

		if (!event_name_equal(fetcher->event,
				      (struct event_name){ type->system, type->name }))
			continue;
		type->output_program = fetcher;
		if (fetcher->is_span)
			continue;
		fetcher->hook_field = event_shown_find(type, HOOK_LABEL);
		vector_each(hook, &fetcher->hooks)
			vector_each(cell, &(*hook)->cells)
				if ((*cell)->fetched_by == fetcher)
					(*cell)->field =
						event_shown_find(type, cell_label(arena, *cell));
	}
}

static void held_release(void *held)
{
	buffer_release(&((struct held *)held)->data);
}

static void record_hold(struct machine *machine, struct fetch_event *fetcher,
			const struct event *event)
{
	struct arena *arena = machine->script->program.arena;
	struct held *held = map_get_number(&fetcher->held, event_context(event));

	if (!held) {
		map_put_number(arena, &fetcher->held, event_context(event),
			       held = arena_make(arena, struct held));
		arena_defer(arena, held_release, held);
	}
	held->data.length = 0;
	buffer_add(&held->data, event->data, event->size);
	held->event = *event;
	held->event.data = held->data.data;
	held->is_fresh = true;
	held->gaps = machine->gaps;
}

static struct held *held_find(const struct cell *cell, const struct event *event)
{
	if (!cell->fetched_by || cell->fetched_by->is_main)
		return NULL;
	return map_get_number(&cell->fetched_by->held, event_context(event));
}

static struct datum field_datum(struct machine *machine, const struct cell *cell,
				const struct event *event)
{
	struct cursor bytes = field_bytes(cell->field, event);
	struct value value;
	size_t count;

	if (cell->load.form == LOAD_BYTES && cell->field->is_array) {
		if (!field_is_list(cell->field, event, &count) &&
		    !notation_is_address(cell->field->notation))
			return (struct datum){ 0 };
		return (struct datum){ 0, bytes.at, bytes.left, .is_known = true };
	}
	value = field_value(cell->field, event);
	if (value.kind >= VALUE_FAULT)
		return (struct datum){ 0 };
	machine->cut_strings += value.cut && value.length < machine->script->config.max_strlen;
	/* A system call's field is taken whole, and not as its C type. */
	if (cell->plain && cell->load.form == LOAD_NUMBER)
		value.number = number_extend(field_number(cell->field, event), cell->load.size * 8,
					     cell->is_signed);
	return (struct datum){ value.number, value.text, value.length, .is_known = true };
}

static struct datum cell_datum(struct machine *machine, const struct cell *cell,
			       const struct event *event)
{
	const struct held *held = held_find(cell, event);

	if (cell->kind == CELL_COMM)
		return (struct datum){ 0, event->comm, strlen(event->comm), .is_known = true };
	if (cell->kind < CELL_COMM)
		return (struct datum){ (uint64_t)(cell->kind == CELL_TID ? event->tid : event->cpu),
				       .is_known = true };
	if (!cell->field || (!cell->fetched_by->is_main &&
			     (!held || !held->is_fresh || held->gaps != machine->gaps ||
			      held->event.tid != event->tid)))
		return (struct datum){ 0 };
	return field_datum(machine, cell, held ? &held->event : event);
}

struct hook *record_take(struct machine *machine, const struct event *event)
{
	struct fetch_event *fetcher = event->type->output_program;
	struct hook *hook;
	uint64_t number;

	if (!fetcher && machine->script->threads)
		thread_table_take(machine->script->threads, event);
	if (!fetcher)
		return NULL;
	if (!fetcher->is_main) {
		record_hold(machine, fetcher, event);
		return NULL;
	}
	number = fetcher->hook_field ? field_number(fetcher->hook_field, event) : 0;
	if (number >= fetcher->hooks.count)
		return NULL;
	hook = fetcher->hooks.items[number];
	vector_each(cell, &hook->cells)
		machine->cells[(*cell)->index] = cell_datum(machine, *cell, event);
	vector_each(cell, &hook->cells)
		if (held_find(*cell, event))
			held_find(*cell, event)->is_fresh = false;
	/* A companion misses a system call that began before it, and a new task's return from
	 * fork(). */
	if (hook->task_tid && !machine->cells[hook->task_tid->index].is_known)
		machine->failed_reads++;
	else if (hook->task_tid &&
		 machine->cells[hook->task_tid->index].number != (uint64_t)event->tid)
		machine_fail(machine, NULL,
			     error_new("the kernel's current task is not where ftctl looks for it, "
				       "so pid and its kin would be wrong"));
	return hook;
}
