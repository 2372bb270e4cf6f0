#include "results.h"

#include "fprobes.h"
#include "ftctl/base/errno_names.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/lookup.h"
#include "ftctl/probe/probe.h"

#define VALUE_ARGUMENT " " RESULT_FIELD "=$retval:x64"
/* Calls that may be under way at once, in each function. */
#define RETURN_HEAD "r128"

void results_start(struct results *results, struct callees *callees, struct plan *plan)
{
	struct probe_context *context = callees->context;
	const char *filter = NULL;

	callees->hooked = fprobe_globs(context);
	*results = (struct results){ callees,
				     plan,
				     callees->hooked.count > 0,
				     plan_event_name(plan, "results"),
				     { "results", "results", .is_internal = true } };
	vector_each(glob, &callees->hooked) {
		struct site site = { "the return of every function",
				     arena_printf(plan->arena, "%s%%return", *glob) };

		site_plan(plan, &site, "f", results->event, VALUE_ARGUMENT " low=$retval:s32");
		plan->probe_count++;
	}
	if (results->sees_all_errors)
		filter = arena_printf(plan->arena, "low < 0 && low >= -%d", ERRNO_MAX);
	plan_record(plan, (struct event_use){ results->event,
					      { plan->instance, PHASE_ARM },
					      plan_without_self(plan, results->event, filter) });
	vector_push(plan->arena, &plan->events,
		    (struct planned_event){ results->event, &results->view });
}

/* site_plan() knows one phase, so a later probe's step is moved. */
static void return_probe_plan(struct results *results, enum phase phase, const struct site *site)
{
	struct plan *plan = results->plan;
	struct step step = *site_plan(plan, site, RETURN_HEAD, results->event, VALUE_ARGUMENT);

	plan->steps[PHASE_DEFINE].count--;
	plan_add(plan, phase, step);
	plan->probe_count++;
}

size_t results_watch(struct results *results, enum phase phase, const callee_list *functions)
{
	struct probe_context *context = results->callees->context;
	size_t before = results->watched;

	vector_each(each, functions) {
		struct callee *callee = *each;
		struct site site = { callee->name, .is_optional = results->watched > 0 };

		if (callee->is_watched || !callee->symbol || results->sees_all_errors)
			continue;
		if (results->watched && results->plan->probe_count >= context->max_probes) {
			context_note(context, "watching no more functions, as --max-probes is %zu",
				     context->max_probes);
			break;
		}
		callee->is_watched = true;
		if (error_drop(kernel_site_text(context, callee->symbol, callee->namesakes, 0,
						&site.text)))
			continue;
		return_probe_plan(results, phase, &site);
		results->watched++;
	}
	return results->watched - before;
}

struct error *results_match(struct results *results, const char *glob, callee_list *functions)
{
	struct probe_context *context = results->callees->context;
	struct probe_spec spec = { glob, &kind_kprobe, .name = glob, .needs_return = true };
	size_t before = functions->count;
	target_list targets;

	TRY(targets_resolve(context, &spec, &targets));
	vector_each(target, &targets) {
		vector_each(site, &target->sites) {
			struct callee *callee = callee_at(results->callees, site->address);

			if (callee->result != RESULT_NONE)
				vector_push(context->arena, functions, callee);
		}
	}
	if (functions->count == before)
		return error_new("no function like %s can return an error", glob);
	return NULL;
}
