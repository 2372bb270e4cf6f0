/* Plans a script's hooks. Most are one probe, which reads all of the hook's cells. */

#include "chain.h"
#include "choice.h"
#include "ftctl/probe/lookup.h"
#include "ftctl/script/script.h"
#include "ftctl/symbols/process.h"
#include "raw_tracepoints.h"
#include "saved.h"

#define TIMER_EVENT "t:syscalls:sys_enter_getpgid"

/* Whether the root is needed in the kernel, and not only by the script. */
static bool root_is_used(const struct hook *hook, const struct cell *root)
{
	vector_each(cell, &hook->cells)
		if ((*cell)->parent == root || (*cell)->index_term.cell == root ||
		    (*cell)->key == root)
			return true;
	return vector_any(save, &hook->saves,
			  save->key == root || save->pointer == root || save->term.cell == root);
}

/* Neither an eprobe nor a trigger can copy an array, so the tracepoint's own record is read too. */
static struct error *record_plan(struct planner *planner, struct hook *hook, bool takes_all)
{
	struct fetches fetches = { hook, hook->target };
	struct fetch_event *fetcher;
	bool is_needed = false;

	vector_each(entry, &hook->cells) {
		const struct cell *cell = *entry;

		if (cell->plain &&
		    (cell->load.form == LOAD_BYTES || (takes_all && !root_is_used(hook, cell))))
			fetches.places[cell->index] = cell->places;
		is_needed |= fetches.places[cell->index] != NULL;
	}
	if (!is_needed)
		return NULL;
	TRY(fetch_event_plan(planner, &fetches, &fetcher));
	fetch_event_serve(planner, fetcher, &fetches);
	return NULL;
}

static bool hook_reads_more(const struct hook *hook)
{
	return hook_cells_count(hook, CELL_LOAD) || hook_cells_count(hook, CELL_COMM);
}

static struct place *task_places(struct arena *arena, const struct hook *hook)
{
	struct place *places = arena_alloc(arena, hook->target->sites.count * sizeof(*places));

	for (size_t i = 0; i < hook->target->sites.count; i++)
		places[i] = task_place_in_probe(arena);
	return places;
}

static struct error *direct_plan(struct planner *planner, struct hook *hook)
{
	struct fetches fetches = { hook, hook->target, .is_main = true };
	struct fetch_event *fetcher;

	/* What stands in for an eprobe has the tracepoint's own record anyway. */
	if (hook_reads_more(hook) &&
	    !feature_is_absent(planner->context->features, FEATURE_EPROBES))
		TRY(record_plan(planner, hook, false));
	vector_each(cell, &hook->cells) {
		if ((*cell)->kind == CELL_ROOT && !(*cell)->fetched_by)
			fetches.places[(*cell)->index] = (*cell)->places;
		if ((*cell)->kind == CELL_TASK)
			fetches.places[(*cell)->index] = task_places(planner->arena, hook);
	}
	fetches_loads_add(planner->arena, &fetches);
	TRY(fetch_event_plan(planner, &fetches, &fetcher));
	fetch_event_serve(planner, fetcher, &fetches);
	return NULL;
}

static struct error *hook_plan(struct planner *planner, struct hook *hook)
{
	struct probe_spec spec;

	if (hook_is_timer(hook) && !hook->cells.count)
		return NULL;
	if (hook_is_timer(hook)) {
		TRY(target_resolve_one(planner->context, TIMER_EVENT, &spec, &hook->target));
		/* Only ftctl makes that call. */
		planner->context->native_calls.count--;
		hook->signal = (int)(INT32_MAX - arc4random_uniform(INT32_MAX / 2));
	}
	raw_tracepoint_plan(planner, hook);
	if (hook->task_tid && !planner->has_task_route)
		planner->task_route = task_route_find(planner->context->kallsyms);
	planner->has_task_route |= hook->task_tid != NULL;
	if (!hook_needs_chain(planner->script, hook))
		return direct_plan(planner, hook);
	TRY(record_plan(planner, hook, hook_cells_count(hook, CELL_ROOT) > PASSED_LIMIT));
	return hook_chain_plan(planner, hook);
}

/* An instance takes stacks for all of its events, so hooks that want none get another. */
static void stacks_choose(struct planner *planner, struct stacks *stacks)
{
	bool some_lack = false;

	vector_each(hook, &planner->script->hooks) {
		stacks->kernel |= (*hook)->wants_kstack;
		stacks->user |= (*hook)->wants_ustack;
		some_lack |=
			!hook_is_timer(*hook) && !(*hook)->wants_kstack && !(*hook)->wants_ustack;
	}
	planner->context->wants_ustack = stacks->user;
	stacks->consumer_counts_cuts = true;
	planner->stacks_instance = planner->plan->instance;
	if (some_lack && (stacks->kernel || stacks->user)) {
		planner->stacks_instance = plan_instance_name(planner->plan, "stacks");
		plan_buffer_add(planner->plan, planner->stacks_instance);
	}
	if (planner->script->names_addresses)
		stacks_names_plan(stacks, planner->context, planner->plan, true);
}

/* Refuses the first cell that only a chain can give. */
static struct error *chain_require(struct script *script, const struct hook *hook)
{
	struct features *features = script->context->features;
	struct cell **cell = vector_find(
		other, &hook->cells, (*other)->kind == CELL_SAVED || (*other)->kind == CELL_SUM);
	struct error *error;

	if (!cell || !script->lacks_chain)
		return NULL;
	if ((*cell)->kind == CELL_SUM)
		error = features_require_chain(features,
					       "reading from an address that two values make");
	else
		error = error_hint(
			features_require_chain(features,
					       "reading through a pointer from another probe"),
			"read it where it is stored, as in @name[tid] = str(arg0); only a system "
			"call's exit can read its arguments again");
	return source_blame(&script->program.source, (*cell)->at, error);
}

static void ways_report(const struct script *script)
{
	struct reporter *reporter = script->request->reporter;

	choices_report(script);
	if (script->threads)
		report_note(reporter,
			    "finding pid in a table of threads, where the task cannot be read");
	if (!vector_any(hook, &script->hooks, (*hook)->task_tid))
		return;
	report_note(reporter,
		    script->lacks_chain
			    ? "reading the task by kprobes, as there are no chains of triggers"
			    : "reading the task by a chain of triggers");
}

struct error *script_plan(struct script *script, struct plan *plan, struct stacks *stacks,
			  const char **stacks_instance)
{
	struct planner planner = { script, script->context, plan, plan->arena };

	script->stacks = stacks;
	script->plan = plan;
	vector_each(hook, &script->hooks)
		TRY(chain_require(script, *hook));
	summed_hooks_choose(&planner);
	if (!process_ids_are_global())
		context_note(script->context,
			     "this is a pid namespace, but the script sees the host's pids");
	if (script->threads)
		thread_table_plan(plan);
	stacks_choose(&planner, stacks);
	*stacks_instance = planner.stacks_instance;
	plan->shows_no_names =
		!vector_any(hook, &script->hooks, hook_cells_count(*hook, CELL_COMM));
	save_events_plan(&planner);
	vector_each(hook, &script->hooks) {
		struct error *error = hook_plan(&planner, *hook);

		if (error && !error->source)
			return source_blame(&script->program.source, (*hook)->actions.items->at,
					    error);
		TRY(error);
	}
	summed_hooks_arm(&planner);
	script->counts_in_kernel =
		planner.mains.count && !vector_any(hook, &script->hooks,
						   hook_is_timer(*hook) ? (*hook)->cells.count > 0
									: !hook_is_summed(*hook));
	if (script->request->verbose)
		ways_report(script);
	return context_limit_check(script->context, plan->probe_count, "narrow the globs");
}
