/* Plans the probes of a live aggregation. */
#include "live.h"

#include <sys/param.h>

#include "ftctl/base/text.h"
#include "ftctl/probe/arm.h"
#include "ftctl/probe/oversize.h"
#include "pairs.h"

struct planner {
	struct aggregate *aggregate;
	struct probe_context *context;
	struct plan *plan;
	VECTOR(struct source) sources; /* for latency: a start, and then its end */
	struct map used_events, taken;
	struct pair_specs pair;
	target_list ends;
	string_list limits;
};

static struct error *source_start(struct planner *planner, const struct probe_spec *spec,
				  struct target *target, enum role role, struct source *source)
{
	struct feed *feed = arena_make(planner->context->arena, struct feed);

	*feed = (struct feed){ role, target->label, planner->sources.count,
			       planner->pair.is_function };
	*source = (struct source){ feed, probe_new(planner->context, target),
				   .instance = planner->plan->instance };
	TRY(probe_fields_add(source->probe, spec, false));
	source->probe->selects = source->probe->wants_twin = true;
	return NULL;
}

/* The task's name is fetched, as the kernel's tables know only the first that a task had. */
static struct error *column_fetch(struct source *source, const struct column *column,
				  struct probe_field **field)
{
	struct probe *probe = source->probe;
	struct error *error;

	*field = probe_field_find(probe, column->label);
	if (*field || (column->builtin > BUILTIN_COMM &&
		       !target_has_name(probe->context, probe->target, column->label)))
		return NULL;
	error = probe_field_add(probe, &column->spec, false, field);
	return error && text_equal(column->label, "pid")
		       ? error_hint(error, "tid is the thread. Only a script knows the process: "
					   "ftctl run -e 'PROBE { @[pid] = count(); }'")
		       : error;
}

static struct error *value_fetch(struct planner *planner, struct source *source)
{
	const struct column *column = &planner->aggregate->value;
	const struct reading *reading;

	if (!column->label)
		return NULL;
	TRY(column_fetch(source, column, &source->value));
	reading = source->value ? source->value->readings : NULL;
	if (reading ? reading->form == FORM_NUMBER && reading->kind != MARK_FLOAT
		    : column->builtin == BUILTIN_TID || column->builtin == BUILTIN_CPU)
		return NULL;
	return error_new("%s of %s is no integer, so it cannot be summed or drawn", column->label,
			 source->feed->label);
}

static struct error *source_plan(struct planner *planner, const struct probe_spec *spec,
				 struct source *source)
{
	struct probe *probe = source->probe;
	const char *label = probe->target->label;

	vector_each(field, &probe->fields)
		probe->must_define |= probe_field_is_retyped(probe, *field);
	TRY(probe_filter_add(probe, spec));
	probe->must_define |= map_get(&planner->used_events, label) != NULL;
	probe->is_unread =
		!probe->fields.count && probe->target->kind == PROBE_KERNEL && !probe->filter;
	TRY(probe_plan(probe, planner->plan, NULL, &source->event));
	if (!source->event.is_defined)
		map_put(planner->context->arena, &planner->used_events, label, label);
	source->feed->event = source->event.name;
	source->event.filter = plan_without_self(
		planner->plan,
		probe->target->kind == PROBE_EVENT ? probe->target->event : source->event.name,
		source->event.filter);
	return NULL;
}

/* Overlapping globs, or a function and its return, may name the very same thing twice. */
static bool is_repeated(struct planner *planner, const struct target *target,
			const struct probe_spec *start, const struct probe_spec *end)
{
	struct arena *arena = planner->context->arena;
	const struct site *site = target->sites.items;
	const char *key = arena_printf(arena, "%s %s %s\n%s\n%s", target->label,
				       site->file ? site->file->probed.path : "", site->text ?: "",
				       spec_details(start), spec_details(end));
	bool is_known = map_get(&planner->taken, key) != NULL;

	map_put(arena, &planner->taken, key, key);
	return is_known;
}

static struct error *sample_take(void *state, const struct probe_spec *spec, struct target *target)
{
	struct planner *planner = state;
	const column_list *columns = &planner->aggregate->columns;
	struct source source;

	if (is_repeated(planner, target, spec, spec))
		return NULL;

	TRY(source_start(planner, spec, target, ROLE_SAMPLE, &source));
	for (size_t i = 0; i < columns->count; i++)
		TRY(column_fetch(&source, &columns->items[i], &source.columns[i]));
	TRY(value_fetch(planner, &source));
	TRY(source_plan(planner, spec, &source));
	vector_push(planner->context->arena, &planner->sources, source);
	return NULL;
}

static const char *form_name(const struct probe_field *field)
{
	return field && reading_is_string(field->readings) ? "text" : "a number";
}

static struct error *keys_fetch(struct planner *planner, struct source *start, struct source *end)
{
	const column_list *keys = &planner->aggregate->keys;
	struct error *error;

	for (size_t i = 0; i < keys->count; i++) {
		const char *label = keys->items[i].label, *side = "--from";

		error = column_fetch(start, &keys->items[i], &start->keys[i]);
		if (!error) {
			side = "--to";
			error = column_fetch(end, &keys->items[i], &end->keys[i]);
		}
		if (error)
			return error_join(
				error_prefix(error, "the key %s does not fit %s", label, side),
				error_hint(error_new("both probes need every key"),
					   "give unlike fields one name: --from 'A id=pid' --to 'B "
					   "id=next_pid' --key id"));
		if (form_name(start->keys[i]) != form_name(end->keys[i]))
			return error_new("the key %s is %s in --from, and %s in --to", label,
					 form_name(start->keys[i]), form_name(end->keys[i]));
	}
	return NULL;
}

/* A column is read at the start, or if it is not known there, at the end. */
static struct error *columns_fetch(struct planner *planner, struct source *start,
				   struct source *end)
{
	const column_list *columns = &planner->aggregate->columns;

	for (size_t i = 0; i < columns->count; i++) {
		const struct column *column = &columns->items[i];
		bool is_ends = probe_field_find(end->probe, column->label) &&
			       !probe_field_find(start->probe, column->label);
		struct error *error =
			is_ends ? NULL : column_fetch(start, column, &start->columns[i]);

		if ((is_ends || error) && !error_drop(column_fetch(end, column, &end->columns[i])))
			error_free(error);
		else
			TRY(error);
	}
	return NULL;
}

/* It tells a call from those that it makes of the same function. */
static struct error *stack_pointer_fetch(struct source *source)
{
	struct probe *probe = source->probe;
	struct place *places =
		arena_alloc(probe->context->arena, probe->target->sites.count * sizeof(*places));

	for (size_t i = 0; i < probe->target->sites.count; i++)
		places[i].fetch = fetch_direct("$stack");
	return probe_places_add(probe, STACK_POINTER_LABEL, places, "u64", &source->stack_pointer);
}

static struct error *pair_plan(struct planner *planner, struct target *from, struct target *to)
{
	struct source start, end;

	planner->aggregate->filters_ends |= planner->pair.end.filter != NULL;
	TRY(source_start(planner, &planner->pair.start, from, ROLE_START, &start));
	TRY(source_start(planner, &planner->pair.end, to, ROLE_END, &end));
	TRY(keys_fetch(planner, &start, &end));
	TRY(columns_fetch(planner, &start, &end));
	if (start.feed->nests) {
		TRY(stack_pointer_fetch(&start));
		TRY(stack_pointer_fetch(&end));
	}
	/* Where one event is both, it must end the last pair before it starts the next. */
	start.probe->must_define |= text_equal(from->label, to->label);
	TRY(source_plan(planner, &planner->pair.end, &end));
	TRY(source_plan(planner, &planner->pair.start, &start));
	start.instance = planner->plan->task_instance;
	vector_push(planner->context->arena, &planner->sources, start);
	vector_push(planner->context->arena, &planner->sources, end);
	return NULL;
}

static struct error *pair_take(void *state, const struct probe_spec *spec, struct target *target)
{
	struct planner *planner = state;
	struct arena *arena = planner->context->arena;

	if (is_repeated(planner, target, &planner->pair.start, &planner->pair.end))
		return NULL;
	vector_each(end, &planner->ends)
		if (planner->pair.is_function ? text_equal(end->title, target->title)
					      : text_equal(pair_stem(arena, end->title),
							   pair_stem(arena, target->title)))
			return pair_plan(planner, target, end);
	return error_new("%s has no end", target->label);
}

/* Its end may come in any task, so the limit to tasks is for the start alone. */
static struct error *span_plan(struct planner *planner, bool limits_tasks)
{
	const struct aggregate_request *request = planner->aggregate->request;
	struct pair_specs *pair = &planner->pair;
	struct target *from, *to;

	TRY(target_resolve_one(planner->context, request->from, &pair->start, &from));
	TRY(target_resolve_one(planner->context, request->to, &pair->end, &to));
	if (limits_tasks && request->key.count) {
		planner->plan->task_instance =
			arena_printf(planner->plan->arena, "%s_tasks", planner->plan->instance);
		plan_buffer_add(planner->plan, planner->plan->task_instance);
	}
	return pair_plan(planner, from, to);
}

static bool needs_values(const struct aggregate *aggregate, const char *text)
{
	vector_each(column, &aggregate->columns)
		if (column->builtin != BUILTIN_EVENT || aggregate->request->by.count)
			return true;
	return aggregate->value.label || strpbrk(text_trim(aggregate->arena, text), BLANKS);
}

static struct error *probe_take(struct planner *planner, const char *text)
{
	struct probe_context *context = planner->context;
	struct probe_spec spec;

	context->reads_no_values = !needs_values(planner->aggregate, text);

	if (planner->aggregate->request->kind != AGGREGATE_LATENCY) {
		TRY(probe_spec_parse(context->arena, text, &spec));
		return targets_each(context, &spec, sample_take, planner);
	}
	TRY(pair_specs_derive(context->arena, text, &planner->pair));
	TRY(targets_resolve(context, &planner->pair.end, &planner->ends));
	return targets_each(context, &planner->pair.start, pair_take, planner);
}

static void events_enable(struct plan *plan, const struct source *source)
{
	struct arming where = { source->instance, source->event.phase };

	plan_filter(plan, where, source->event.name, source->event.filter);
	plan_enable(plan, where, source->event.name, true);
}

static void sources_arm(struct planner *planner)
{
	struct aggregate *aggregate = planner->aggregate;
	size_t stride = aggregate->request->kind == AGGREGATE_LATENCY ? 2 : 1,
	       count = planner->sources.count / stride;
	struct plan *plan = planner->plan;

	for (struct source *source = planner->sources.items;
	     source < planner->sources.items + planner->sources.count; source += stride) {
		const char *limit =
			aggregate->request->kernel_limit
				?: !feature_is_present(planner->context->features, FEATURE_HIST)
				   ? "this kernel has no hist triggers, or only those before 5.16"
			   : aggregate->request->kind != AGGREGATE_COUNT &&
					   !feature_is_present(planner->context->features,
							       FEATURE_SYNTHETIC)
				   ? "this kernel has no synthetic events"
			   : stride == 2
				   ? kernel_pairs_plan(aggregate, plan, source, source + 1, count)
				   : kernel_samples_plan(aggregate, plan, source, count);

		for (size_t i = stride; limit && i-- > 0;)
			events_enable(plan, source + i);
		if (limit && !text_listed(&planner->limits, limit))
			vector_push(plan->arena, &planner->limits, limit);
	}
	vector_each(source, &planner->sources) {
		twin_arm(plan, source->instance, &source->event);
		vector_push(plan->arena, &aggregate->feeds, source->feed);
		vector_push(plan->arena, &plan->events,
			    (struct planned_event){ source->event.name, source->event.view });
	}
}

struct error *aggregate_plan(struct aggregate *aggregate, struct probe_context *context,
			     struct plan *plan, bool limits_tasks)
{
	const struct aggregate_request *request = aggregate->request;
	struct planner planner = { aggregate, context, plan };

	aggregate->catalog = context->catalog;
	if (request->from)
		TRY(span_plan(&planner, limits_tasks));
	vector_each(text, &request->probes)
		TRY(probe_take(&planner, *text));
	context->reads_no_values = false;
	TRY(context_limit_check(context, MAX(plan->probe_count, planner.sources.count),
				"narrow the glob"));
	sources_arm(&planner);
	aggregate->printer.consumer.is_patient = !planner.limits.count && !request->over_ns;
	if (request->verbose && planner.limits.count)
		context_note(context, "summing %sin user space: %s",
			     aggregate->tables.count ? "partly " : "",
			     text_join_some(plan->arena, &planner.limits, 3));
	else if (request->verbose)
		context_note(context, "summing in the kernel");
	return NULL;
}
