/*
 * Copies stacks on a kernel without chains of triggers, by kprobes at a place that leads to the
 * registers:
 *
 *   a tracepoint or a uprobe   arch_stack_walk_user(), which the kernel calls for each such event
 *   the tick                   its own function, whose first argument is the task
 *   a system call's wrapper    itself, as its argument is the struct pt_regs
 *   another function's entry   itself, once for each CPU's task: see probe/cpu_blocks.h
 *
 * The probes of one place run newest first, and an event can have many. For a copy of two pieces:
 *
 *   reset        its trigger disables `piece`
 *   gate +1024   its trigger enables `piece` if that word can be read
 *   piece +1024
 *   gate +0
 *   piece +0
 *   registers    with a guard for each page
 *
 * A filter cannot see a guard here. But an event that only feeds triggers is built in a scratch
 * buffer of its CPU, and a failed read leaves what the last one wrote. So the gates take turns:
 * each reads into one of two fields, and writes a mark into the other.
 *
 * All CPUs share the switch. One that enables it makes another read what is not there, which costs
 * only time. One that disables it can take a piece from another, whose stack is then cut.
 */
#include <unistd.h>

#include "copy_plan.h"
#include "ftctl/base/text.h"
#include "ftctl/event/interrupts.h"
#include "ftctl/probe/stand_in.h"
#include "ftctl/request/task.h"
#include "ftctl/request/tick.h"
#include "ftctl/types/abi.h"

#define WALK_FUNCTION "arch_stack_walk_user"
#define MARK (kernel_word_bits() == 64 ? "0x7f1ec7a55a7ce1f7" : "0x5a7ce1f7")
/* Some 400 bytes follow the outermost frame. So a piece with no more than that has no frame. */
#define GATE_OFFSET 384
#define SOURCE_LIMIT 8

struct source {
	const char *site;
	struct fetch registers; /* their first word */
	int cpu;		/* the only one on which it is right; or -1 */
	bool is_late;
};

typedef VECTOR(struct source) source_list;

struct copy_events {
	struct event_name reset, gate, piece, registers;
};

static struct fetch argument(struct arena *arena, unsigned int number)
{
	return abi_kernel_argument(arena, arch_host(), number).fetch;
}

static struct fetch pointed_to(struct arena *arena, unsigned int number)
{
	return fetch_memory(arena, argument(arena, number), 0, false);
}

static struct error *lack_error(const struct copier *copier, const char *what)
{
	if (!arch_host()->unwinding->thread_pointer)
		return error_new("ftctl cannot make %s on %s", what, arch_host()->name);
	return features_require_chain(copier->context->features, what) ?: feature_require(copier->context->features, FEATURE_GUARDS, what) ?:
		error_new("%s needs the kernel's types", what);
}

static struct error *entry_sources_add(struct copier *copier, const struct event_view *view,
				       source_list *sources)
{
	struct arena *arena = copier->plan->arena;
	const char *site = view->entry_site;
	struct task_route route;

	if (site && !arch_host()->syscalls_lack_wrappers &&
	    text_after(site, arch_host()->syscall_prefix)) {
		vector_push(arena, sources, (struct source){ site, pointed_to(arena, 1), -1 });
		return NULL;
	}
	if (!site)
		return lack_error(copier, arena_printf(arena, "a copy at %s", view->label));
	if (!copier->registers_offset)
		TRY(copier_registers_find(copier));
	if (text_equal(site, TICK_FUNCTION) ||
	    feature_is_present(copier->context->features, FEATURE_TASK_FETCH)) {
		struct fetch task = text_equal(site, TICK_FUNCTION) ? argument(arena, 1)
								    : fetch_direct(TASK_ROOT);

		vector_push(arena, sources,
			    (struct source){ site, task_registers(copier, task), -1 });
		return NULL;
	}
	route = task_route_find(copier->context->kallsyms);
	if (!route.task_offset)
		return lack_error(copier, arena_printf(arena, "a copy at %s", view->label));
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++)
		vector_push(
			arena, sources,
			(struct source){
				site,
				task_registers(copier, task_of_cpu(arena, route.task_offset, cpu)),
				cpu });
	return NULL;
}

/* No kprobe can fire within another, and one that was there before says nothing of its place. */
static struct error *sources_find(struct copier *copier, source_list *sources)
{
	struct probe_context *context = copier->context;
	struct arena *arena = copier->plan->arena;
	definition_list lasting = { 0 };
	bool needs_walk = false;

	error_drop(catalog_definitions(context->catalog, arena, &lasting));
	vector_each(event, &copier->plan->events) {
		const struct event_view *view = event->view;

		if (!view || view->is_internal || view->lacks_stacks)
			continue;
		if (vector_any(probe, &lasting,
			       event_name_equal(probe->event, event->name) && *probe->body != '/'))
			return lack_error(copier, arena_printf(arena, "a copy at %s", view->label));
		if (!view->is_kprobe)
			needs_walk = true;
		else if (!view->entry_site ||
			 !vector_any(source, sources, text_equal(source->site, view->entry_site)))
			TRY(entry_sources_add(copier, view, sources));
	}
	if (sources->count > SOURCE_LIMIT)
		return lack_error(copier, "a copy at so many kprobes, or on so many CPUs,");
	if (needs_walk && !kprobes_have_user_stacks(arch_host()))
		return lack_error(copier, "a copy at a tracepoint or a uprobe");
	if (needs_walk && !function_takes_kprobe(context, WALK_FUNCTION))
		return lack_error(copier, "a copy without a kprobe on " WALK_FUNCTION);
	if (needs_walk)
		vector_push(arena, sources,
			    (struct source){ WALK_FUNCTION, pointed_to(arena, 3), -1, true });
	return NULL;
}

/* Each of `even` and `odd` is a fetch, or NULL for the mark. */
static const char *gate_arguments(struct arena *arena, const char *even, const char *odd, int cpu)
{
	const char *mark = arena_printf(arena, "\\%s", MARK), *type = word_type('x');

	return arena_printf(arena, " even=%s:%s odd=%s:%s " REGISTERS_CPU "=\\%d:s32", even ?: mark,
			    type, odd ?: mark, type, cpu);
}

static void source_define(const struct copier *copier, const struct copy_events *events,
			  const struct source *source)
{
	struct arena *arena = copier->plan->arena;
	struct fetch sp = saved_stack_pointer(arena, source->registers);
	const char *text = arena_printf(
		arena, "%s " REGISTERS_LATE "=\\%d:u8 " REGISTERS_CPU "=\\%d:s32",
		registers_argument(arena, source->registers), source->is_late, source->cpu);

	for (size_t page = 0; page <= copier->bytes / STACK_PAGE_SIZE; page++)
		text = arena_printf(arena, "%s%s", text, page_arguments(copier, sp, page));
	service_define(copier, "p", events->registers, source->site,
		       arena_printf(arena, "%s " ANNOTATION_COMM "=$comm:string", text));
	for (size_t offset = 0; offset < copier->bytes; offset += PIECE_SIZE) {
		const char *word =
			fetch_memory(arena, sp, (int64_t)offset + GATE_OFFSET, false).text;

		service_define(copier, "p", events->piece, source->site,
			       piece_arguments(arena, sp, offset));
		if (offset / PIECE_SIZE % 2)
			text = gate_arguments(arena, NULL, word, source->cpu);
		else
			text = gate_arguments(arena, word, NULL, source->cpu);
		service_define(copier, "p", events->gate, source->site, text);
	}
	service_define(copier, "p", events->reset, source->site,
		       gate_arguments(arena, NULL, NULL, source->cpu));
}

static const char *own_cpu_filter(struct arena *arena, const source_list *sources)
{
	const char *filter = REGISTERS_CPU " == -1";
	int last = -1;

	vector_each(source, sources)
		last = MAX(last, source->cpu);
	for (int cpu = 0; cpu <= last; cpu++)
		filter = arena_printf(arena, "%s || (" REGISTERS_CPU " == %d && CPU == %d)", filter,
				      cpu, cpu);
	return filter;
}

struct error *copy_by_kprobes(struct copier *copier)
{
	struct plan *plan = copier->plan;
	struct arena *arena = plan->arena;
	source_list sources = { 0 };
	struct copy_events events;
	struct arming service;
	const char *piece;

	TRY(feature_require(copier->context->features, FEATURE_KPROBES, "a copy"));
	TRY(sources_find(copier, &sources));
	if (!sources.count)
		return error_new("no event here has one");
	service = copy_instance_add(plan);
	events =
		(struct copy_events){ plan_event_name(plan, "reset"), plan_event_name(plan, "gate"),
				      plan_event_name(plan, "piece"),
				      plan_event_name(plan, "registers") };
	vector_each(source, &sources)
		source_define(copier, &events, source);
	piece = event_name_text(arena, events.piece);
	plan_trigger(plan, service, events.reset, arena_printf(arena, "disable_event:%s", piece),
		     arena_printf(arena, "even == %s", MARK));
	plan_trigger(plan, service, events.gate, arena_printf(arena, "enable_event:%s", piece),
		     filters_both(arena, arena_printf(arena, "even != %s || odd != %s", MARK, MARK),
				  own_cpu_filter(arena, &sources)));
	plan_enable(plan, service, events.registers, true);
	service_event_add(copier, events.piece, EVENT_PIECE);
	service_event_add(copier, events.registers, EVENT_REGISTERS);
	return NULL;
}
