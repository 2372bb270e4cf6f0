#include "ftctl/request/task.h"

#include <sched.h>

#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "ftctl/event/value.h"
#include "ftctl/plan/relay.h"
#include "ftctl/request/read.h"
#include "ftctl/symbols/process.h"

struct task_route task_route_find(struct kallsyms *kallsyms)
{
	struct task_route route = { 0 };
	const kernel_symbol_list *all;

	if (error_drop(kallsyms_all(kallsyms, &all)))
		return route;
	vector_each(symbol, all) {
		if (symbol->is_code)
			continue;
		if (text_equal(symbol->name, "__per_cpu_offset"))
			route.cpu_offsets = symbol->address;
		else if (symbol->address < INT32_MAX && (text_equal(symbol->name, "current_task") ||
							 text_equal(symbol->name, "pcpu_hot")))
			route.task_offset = symbol->address;
	}
	return route.task_offset ? route : (struct task_route){ 0 };
}

const char *task_value(struct arena *arena, struct task_route route)
{
	if (!route.cpu_offsets)
		return "0";
	return arena_printf(arena, "%" PRIu64 "+common_cpu*8", route.cpu_offsets);
}

struct place task_place(struct arena *arena, struct task_route route)
{
	struct place place = read_place(arena, TASK_FIELD, false, false);

	if (route.cpu_offsets)
		place.fetch = fetch_memory(arena, fetch_memory(arena, place.fetch, 0, false),
					   (int64_t)route.task_offset, false);
	place.fetch.cannot_fail = true;
	return place;
}

struct error *task_entrance_plan(struct probe_context *context, struct plan *plan,
				 struct task_route route, const struct synthetic *target,
				 const struct synthetic **entrance)
{
	struct arena *arena = plan->arena;
	struct relayed relayed = { 0 };
	const struct type *task;
	struct probe_event event;
	struct member name;
	struct probe *probe;

	*entrance = target;
	if (route.cpu_offsets)
		return NULL;
	TRY(type_parse(arena, context_kernel_types(context), "struct task_struct", &task));
	TRY(type_member_find(arena, task, "comm", &name));
	*entrance = plan_synthetic(plan, plan_serial_name(plan, "task"), target->fields);
	probe = probe_new(context, read_target(arena, *entrance, "task"));
	probe->is_unread = true;
	vector_each(field, &target->fields) {
		bool is_text = field->bits == SYNTHETIC_TEXT;
		struct place place = read_place(arena, field->name, is_text, false);
		const char *value = field->name;

		if (text_equal(field->name, TASK_FIELD)) {
			place.fetch = fetch_direct("$COMM");
			value = arena_printf(arena, TASK_FIELD "-%" PRIu64, name.bit_offset / 8);
		}
		TRY(probe_places_add(probe, field->name, &place, NULL, NULL));
		relayed_add(arena, &relayed, field->name, value, is_text);
	}
	TRY(probe_plan(probe, plan, NULL, &event));
	plan_relay(
		plan,
		(struct event_use){ event.name,
				    plan_side_instance(plan, plan_instance_name(plan, "tasks")) },
		target, relayed.values);
	return NULL;
}

bool task_is_readable(struct probe_context *context)
{
	struct features *features = context->features;

	return context_kernel_types(context) && (!features_lack_chain(features) ||
						 feature_is_present(features, FEATURE_TASK_FETCH) ||
						 task_route_find(context->kallsyms).task_offset);
}

struct place task_place_in_probe(struct arena *arena)
{
	return (struct place){ fetch_direct(TASK_ROOT), type_word(arena, false) };
}

struct error *task_probe_prepare(struct probe *probe, struct task_route route)
{
	struct features *features = probe->context->features;

	if (feature_is_present(features, FEATURE_TASK_FETCH))
		return NULL;
	probe->task_offset = route.task_offset;
	if (route.task_offset)
		return NULL;
	return error_hint(features_require_chain(features, "reading the task here"),
			  "the other way needs the per-CPU variable current_task in kallsyms: on "
			  "x86-64, with "
			  "CONFIG_KALLSYMS_ALL and the sysctl kernel.kptr_restrict below 2");
}

void thread_table_plan(struct plan *plan)
{
	struct event_use starts = { { "task", "task_newtask" }, { plan->instance, PHASE_ARM } };

	plan_record(plan, starts);
	vector_push(plan->arena, &plan->events, (struct planned_event){ starts.event });
}

static pid_t process_note(struct thread_table *table, int tid, pid_t process)
{
	pid_t *known = map_get_number(&table->processes, tid);

	if (!known) {
		known = arena_make(table->arena, pid_t);
		map_put_number(table->arena, &table->processes, tid, known);
	}
	return *known = process;
}

void thread_table_fill(struct thread_table *table)
{
	auto_arena struct arena *arena = arena_new();
	string_list names = file_names(arena, "/proc");

	vector_each(name, &names) {
		int_list tids = { 0 };
		uint64_t process;

		if (!number_parse(*name, &process) ||
		    error_drop(process_threads(arena, (pid_t)process, &tids)))
			continue;
		vector_each(tid, &tids)
			process_note(table, *tid, (pid_t)process);
	}
}

/* /proc forgets a thread that has ended. One that was not seen to start was a process. */
pid_t thread_table_process(struct thread_table *table, int tid)
{
	const pid_t *known = map_get_number(&table->processes, tid);

	return known ? *known : process_note(table, tid, process_of_thread(tid) ?: tid);
}

void thread_table_take(struct thread_table *table, const struct event *event)
{
	const struct event_field *child = event_field_find(event->type, "pid");
	const struct event_field *flags = event_field_find(event->type, "clone_flags");
	int tid;

	if (!child || !flags)
		return;
	tid = (int)field_number(child, event);
	/* A new process may have the id of a thread that has gone. */
	process_note(table, tid,
		     field_number(flags, event) & CLONE_THREAD
			     ? thread_table_process(table, event->tid)
			     : tid);
}
