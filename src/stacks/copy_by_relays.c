/*
 * Copies stacks on a kernel with chains of triggers. Any event can start the chain, which runs
 * before that event's own stack records are written:
 *
 *   the event    a relay passes the task to `want`
 *   want         has two eprobes: `pages`, and then `registers`, which is recorded
 *   pages        reads sp, and has a guard for each page above it
 *                for each page that is there, a relay fires `piece` for each of its quarters
 *   piece        its eprobe copies the words, and is recorded
 *
 * What follows a stack can often be read too: the environment, or for a thread a library. So the
 * last eprobe skips a page that lies past the start of the main stack, or past the thread's own
 * data.
 */
#include "copy_plan.h"
#include "ftctl/base/text.h"
#include "ftctl/plan/relay.h"
#include "ftctl/request/task.h"

/* The type that fetches an address as the number of its page. */
#define PAGE_NUMBER "b52@12/64"

static const char *site_of(struct arena *arena, const struct synthetic *source)
{
	return arena_printf(arena, "%s.%s", source->event.system, source->event.name);
}

static const struct synthetic *synthetic_plan(struct plan *plan, const char *stem,
					      string_list names)
{
	synthetic_field_list fields = { 0 };

	vector_each(name, &names)
		vector_push(plan->arena, &fields, (struct synthetic_field){ *name, 64 });
	return plan_synthetic(plan, stem, fields);
}

static struct error *member_fetch(const struct copier *copier, struct fetch task, const char *path,
				  const char **text)
{
	struct arena *arena = copier->plan->arena;
	struct place place = { task, type_pointer(arena, copier->task) };
	string_list names = text_split(arena, path, ".");

	vector_each(name, &names)
		TRY(place_member(arena, &place, *name));
	*text = place.fetch.text;
	return NULL;
}

/* The distances count pages, and wrap: a page below a mark is a vast distance past it. */
static const struct synthetic *piece_plan(const struct copier *copier, struct arming service)
{
	struct plan *plan = copier->plan;
	struct arena *arena = plan->arena;
	const struct synthetic *piece = synthetic_plan(
		plan, "piece", strings_of(arena, "at", "past_main", "past_thread", "to_thread"));
	struct event_name event = plan_event_name(plan, "piece");
	size_t near = copier->bytes / STACK_PAGE_SIZE;

	service_define(
		copier, "e", event, site_of(arena, piece),
		arena_printf(arena,
			     "%s if past_main > %zu && (past_thread > %zu || to_thread > %zu)",
			     piece_arguments(arena, fetch_direct("$at"), 0), near, near, near));
	service_event_add(copier, event, EVENT_PIECE);
	plan_enable(plan, service, event, true);
	return piece;
}

static void page_relay_plan(struct plan *plan, struct event_use pages,
			    const struct synthetic *piece, size_t page)
{
	struct arena *arena = plan->arena;
	struct hist hist = relay_start(arena, pages.event);
	const char *past_main =
		hist_variable_add(plan, &hist, "v", arena_printf(arena, "first+%zu-main-1", page));
	const char *past_thread = hist_variable_add(
		plan, &hist, "v", arena_printf(arena, "first+%zu-thread-1", page));
	const char *to_thread = hist_variable_add(plan, &hist, "v", "thread-first");

	for (size_t done = 0; done < STACK_PAGE_SIZE; done += PIECE_SIZE)
		hist_fire(plan, &hist, piece,
			  strings_of(arena,
				     arena_printf(arena, "first*%d+%zu", STACK_PAGE_SIZE,
						  page * STACK_PAGE_SIZE + done),
				     past_main, past_thread, to_thread));
	/* A guard tells nothing in a task that has no name. */
	pages.filter = filter_without(
		arena, ANNOTATION_COMM " != \"\"",
		text_filter(arena,
			    arena_printf(arena, ANNOTATION_GUARD REGISTERS_PAGE "%zu", page)));
	plan_hist(plan, pages, hist);
}

static bool gets_stacks(const struct copier *copier, const struct event_use *use)
{
	const struct planned_event *planned = vector_find(
		event, &copier->plan->events, event_name_equal(event->name, use->event));

	if (!planned || !text_equal(use->where.instance ?: "", copier->instance))
		return false;
	return !planned->view || (!planned->view->is_internal && !planned->view->lacks_stacks);
}

/* The idle task has no program. */
static void starts_plan(const struct copier *copier, const struct synthetic *entrance,
			struct task_route route)
{
	struct plan *plan = copier->plan;

	vector_each(recorded, &plan->recorded) {
		struct event_use use = *recorded;

		use.filter = filters_both(plan->arena, use.filter, "common_pid != 0");
		if (gets_stacks(copier, &use))
			plan_relay(plan, use, entrance,
				   strings_of(plan->arena, task_value(plan->arena, route)));
	}
}

struct error *copy_by_relays(struct copier *copier)
{
	struct plan *plan = copier->plan;
	struct arena *arena = plan->arena;
	struct task_route route = task_route_find(copier->context->kallsyms);
	struct fetch task = task_place(arena, route).fetch, registers, sp;
	const struct synthetic *want, *entrance, *piece;
	const char *arguments, *main_top, *thread_top;
	size_t page_count = copier->bytes / STACK_PAGE_SIZE + 1;
	struct event_name event;
	struct event_use pages;

	TRY(copier_registers_find(copier));
	TRY(member_fetch(copier, task, "mm.start_stack", &main_top));
	TRY(member_fetch(copier, task, arch_host()->unwinding->thread_pointer, &thread_top));
	registers = task_registers(copier, task);
	sp = saved_stack_pointer(arena, registers);
	pages = (struct event_use){ plan_event_name(plan, "pages"), copy_instance_add(plan) };
	want = synthetic_plan(plan, "want", strings_of(arena, TASK_FIELD));
	TRY(task_entrance_plan(copier->context, plan, route, want, &entrance));
	piece = piece_plan(copier, pages.where);

	arguments = arena_printf(
		arena, " first=%s:" PAGE_NUMBER " main=%s:" PAGE_NUMBER " thread=%s:" PAGE_NUMBER,
		sp.text, main_top, thread_top);
	for (size_t page = 0; page < page_count; page++)
		arguments =
			arena_printf(arena, "%s%s", arguments, page_arguments(copier, sp, page));
	service_define(copier, "e", pages.event, site_of(arena, want),
		       arena_printf(arena, "%s " ANNOTATION_COMM "=$COMM:string", arguments));
	for (size_t page = 0; page < page_count; page++)
		page_relay_plan(plan, pages, piece, page);

	/* The eprobes of one event run in the order in which they were armed. */
	event = plan_event_name(plan, "registers");
	service_define(copier, "e", event, site_of(arena, want),
		       registers_argument(arena, registers));
	service_event_add(copier, event, EVENT_REGISTERS);
	plan_enable(plan, pages.where, event, true);
	starts_plan(copier, entrance, route);
	return NULL;
}
