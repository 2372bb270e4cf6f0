/*
 * Plans the probes of a live aggregation. Whether the kernel's tables can sum a probe shows only
 * once it is planned, and they may need an eprobe that the reader does without: one that gives a
 * system call's argument its true width, or a second use of an event. So each probe is first
 * planned for the tables on a scratch plan, and then for good, in the way that this has shown.
 */

#include "ends.h"
#include "ftctl/aggregate/aggregate.h"
#include "ftctl/base/text.h"
#include "ftctl/event/task_fields.h"
#include "ftctl/probe/lookup.h"
#include "ftctl/probe/oversize.h"
#include "ftctl/probe/stand_in.h"
#include "subject.h"
#include "tables_plan.h"

struct planner {
	struct aggregate *aggregate;
	struct probe_context *context;
	struct plan *plan;
	VECTOR(struct source *) sources; /* for latency, the starts */
	struct map event_users; /* the first source that uses an event as it is, by label */
	struct map taken;
	struct pair_specs pair;
	target_list ends;
	string_list limits;
};

static struct error *source_start(struct planner *planner, const struct probe_spec *spec,
				  struct target *target, enum role role, struct source **out)
{
	struct arena *arena = planner->context->arena;
	struct probe *probe = probe_new(planner->context, target);
	struct feed *feed = arena_init(arena, struct feed, role, target->label,
				       planner->sources.count, planner->pair.is_function);

	*out = arena_init(arena, struct source, feed, probe, .instance = planner->plan->instance);
	TRY(probe_fields_add(probe, spec, false));
	probe->selects = probe->wants_twin = true;
	return NULL;
}

/*
 * The task's name is fetched, as the kernel's tables know only the first that a task had. A
 * tracepoint needs an eprobe for that, or a stand-in. With neither, the reader knows the name.
 */
static bool builtin_is_fetched(const struct probe *probe, enum builtin builtin)
{
	return builtin == BUILTIN_COMM && target_takes_fetches(probe->context, probe->target);
}

/* The probe has fetched that field already, so the column cannot choose how. */
static struct error *column_type_check(const struct column *column, const struct probe_field *field)
{
	const struct notation_type *type = notation_type_find(column->spec.type);

	if (!type || (type->kind == field->notation.kind && !field->notation.is_implied))
		return NULL;
	return error_hint(
		error_new("%s is a field of the probe, and has another type there", column->label),
		"put :%s after it in the probe", type->name);
}

static struct error *column_fetch(struct source *source, const struct column *column,
				  struct probe_field **field)
{
	struct probe *probe = source->probe;

	*field = probe_field_find(probe, column->label);
	if (*field)
		return column_type_check(column, *field);
	if (column->builtin && !target_has_name(probe->context, probe->target, column->label) &&
	    !builtin_is_fetched(probe, column->builtin))
		return NULL;
	return probe_field_add(probe, &column->spec, false, field);
}

static struct error *value_fetch(struct planner *planner, struct source *source)
{
	const struct column *column = &planner->aggregate->value;
	const struct reading *reading;

	if (!column->label)
		return NULL;
	TRY(column_fetch(source, column, &source->value));
	reading = source->value ? source->value->readings : NULL;
	if (reading && reading->form == FORM_NUMBER && reading->kind != MARK_FLOAT &&
	    !notation_is_address(source->value->notation))
		return NULL;
	if (!reading && (column->builtin == BUILTIN_TID || column->builtin == BUILTIN_CPU))
		return NULL;
	return error_new("%s of %s is no integer, so it cannot be summed or drawn", column->label,
			 source->feed->label);
}

/* The reader can give one record to two sources, and test their filters itself. */
static bool can_share(const struct source *first, const struct source *second)
{
	return first->limit && second->limit && first->instance == second->instance &&
	       !probe_tests_comm(first->probe) && !probe_tests_comm(second->probe);
}

/* An event has one filter in an instance, so any other second use of it needs an eprobe. */
static struct error *source_define(struct planner *planner, struct plan *plan,
				   struct source *source)
{
	struct probe *probe = source->probe;
	const struct source *first = map_get(&planner->event_users, probe->target->label);
	bool was_forced = probe->must_define;

	probe->is_unread = !probe->fields.count && !probe->filter &&
			   !probe->target->kind->is_event && !probe->target->kind->is_user;
	probe->must_define |= first && !can_share(first, source);
	vector_each(field, &probe->fields)
		probe->must_define |= !source->limit && probe_field_is_retyped(probe, *field);
	TRY(probe_plan(probe, plan, NULL, &source->event));
	probe->must_define = was_forced;
	return NULL;
}

static struct error *source_plan(struct planner *planner, struct source *source)
{
	struct arena *arena = planner->context->arena;
	struct probe *probe = source->probe;
	struct source *first = map_get(&planner->event_users, probe->target->label);
	struct probe_event *event = &source->event;

	if (source->limit)
		probe_leave_to_reader(probe);
	TRY(source_define(planner, planner->plan, source));
	source->feed->event = event->name;
	source->feed->is_defined = event->is_defined;
	vector_each(field, &probe->fields)
		if (!(*field)->is_hidden)
			map_put(arena, &source->feed->fields, (*field)->label, *field);
	event->filter = plan_without_self(
		planner->plan, probe->target->kind->is_event ? probe->target->event : event->name,
		event->filter);
	if (event->is_defined)
		return NULL;
	if (!first) {
		map_put(arena, &planner->event_users, probe->target->label, source);
		return NULL;
	}
	source->is_second_reading = true;
	source->feed->filter = probe->filter;
	first->feed->filter = first->probe->filter;
	first->event.view->recheck = first->event.test = NULL;
	first->event.filter = filters_any(arena, first->event.filter, event->filter);
	return NULL;
}

/* Why no probe can be summed in the kernel; or NULL. */
static const char *request_limit(const struct planner *planner)
{
	const struct aggregate_request *request = planner->aggregate->request;
	struct features *features = planner->context->features;

	if (request->kernel_limit)
		return request->kernel_limit;
	if (feature_is_taken_away(features, FEATURE_HIST))
		return "FTCTL_WITHOUT takes away hist triggers";
	if (!feature_is_present(features, FEATURE_HIST))
		return "this kernel has no hist triggers, or only those before 5.16";
	if (request->kind != AGGREGATE_COUNT && !feature_is_present(features, FEATURE_SYNTHETIC))
		return "there are no synthetic events";
	return NULL;
}

static struct error *way_choose(struct planner *planner, struct source *source)
{
	struct plan *scratch = plan_new(planner->context->arena, NULL);

	source->limit = request_limit(planner);
	if (!source->limit && planner->plan->reader.limits_tasks)
		source->limit = "the kernel's tables cannot tell a cgroup";
	if (!source->limit && (probe_computes_address(source->probe) ||
			       (source->end && probe_computes_address(source->end->probe))))
		source->limit = "an address is computed";
	/* Another probe may need all records of this event, and the table's own would be among
	 * those. */
	if (!source->limit && source->probe->target->kind->is_event &&
	    planner->aggregate->request->probes.count > 1 &&
	    feature_is_absent(planner->context->features, FEATURE_EPROBES))
		source->limit = NO_EPROBES_LIMIT;
	if (source->limit)
		return NULL;
	/* Without eprobes the tables may need what has no stand-in. Any other fault shows again. */
	if ((source->end && error_drop(source_define(planner, scratch, source->end))) ||
	    error_drop(source_define(planner, scratch, source))) {
		source->limit = NO_EPROBES_LIMIT;
		return NULL;
	}
	if (!scratch->assembled.count)
		source->limit = tables_limit(planner->aggregate, source);
	else if (feature_is_absent(planner->context->features, FEATURE_EPROBES))
		source->limit = NO_EPROBES_LIMIT;
	else
		source->limit = "an eprobe cannot read all of the fields";
	return NULL;
}

/* Plans a sample's probe, or those of a start and its end. */
static struct error *source_add(struct planner *planner, struct source *source)
{
	struct source *end = source->end;

	if (capture_limits_tasks(planner->aggregate->capture))
		TRY(subject_choose(planner->aggregate, source));
	TRY(way_choose(planner, source));
	if (end) {
		end->limit = source->limit;
		TRY(source_plan(planner, end));
		end->event.view->lacks_stacks = end->instance != source->instance;
		/* Where one event is both, it must end the last pair before it starts the next. */
		source->probe->must_define |=
			end->event.is_defined && text_equal(source->feed->label, end->feed->label);
	}
	TRY(source_plan(planner, source));
	vector_push(planner->context->arena, &planner->sources, source);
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

	return !map_add(arena, &planner->taken, key);
}

static struct error *sample_take(void *state, const struct probe_spec *spec, struct target *target)
{
	struct planner *planner = state;
	const column_list *columns = &planner->aggregate->columns;
	struct source *source;

	if (is_repeated(planner, target, spec, spec))
		return NULL;
	TRY(source_start(planner, spec, target, ROLE_SAMPLE, &source));
	for (size_t i = 0; i < columns->count; i++)
		TRY(column_fetch(source, &columns->items[i], &source->columns[i]));
	TRY(value_fetch(planner, source));
	TRY(probe_filter_add(source->probe, spec));
	return source_add(planner, source);
}

static const char *form_name(const struct probe_field *field)
{
	return field && reading_is_string(field->readings) ? "text" : "a number";
}

static bool has_own_field(const struct source *source, const struct column *column)
{
	return target_has_name(source->probe->context, source->probe->target,
			       column->spec.expr.text);
}

/* The pid that one event is about is not the process that the other runs in. */
static struct error *key_fetch(struct source *source, const struct source *other,
			       const struct column *key, struct probe_field **field,
			       const char *side)
{
	bool is_named = probe_field_find(source->probe, key->label) != NULL;
	struct error *error = column_fetch(source, key, field);

	if (!error && !is_named && *field && field_is_of_task((*field)->plain) &&
	    has_own_field(other, key))
		error = error_new("%s has no field %s", source->probe->target->title,
				  key->spec.expr.text);

	if (!error)
		return NULL;
	return error_join(error_prefix(error, "the key %s does not fit %s", key->label, side),
			  error_hint(error_new("both probes need every key"),
				     "give unlike fields one name: "
				     "--from 'A id=pid' --to 'B id=next_pid' --key id"));
}

static struct error *keys_fetch(struct planner *planner, struct source *start, struct source *end)
{
	const column_list *keys = &planner->aggregate->keys;

	for (size_t i = 0; i < keys->count; i++) {
		const char *label = keys->items[i].label;

		TRY(key_fetch(start, end, &keys->items[i], &start->keys[i], "--from"));
		TRY(key_fetch(end, start, &keys->items[i], &end->keys[i], "--to"));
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
		struct error *error = NULL;

		/* An event's own field wins over the task's, at either end. */
		if (task_field_find(column->spec.expr.text) &&
		    !probe_field_find(start->probe, column->label))
			is_ends |= has_own_field(end, column) && !has_own_field(start, column);
		if (!is_ends)
			error = column_fetch(start, column, &start->columns[i]);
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
	return probe_places_add(probe, STACK_POINTER_LABEL, places, word_type('u'),
				&source->stack_pointer);
}

static struct error *pair_plan(struct planner *planner, struct target *from, struct target *to)
{
	struct source *start, *end;

	planner->aggregate->filters_ends |= planner->pair.end.filter != NULL;
	TRY(source_start(planner, &planner->pair.start, from, ROLE_START, &start));
	TRY(source_start(planner, &planner->pair.end, to, ROLE_END, &end));
	TRY(keys_fetch(planner, start, end));
	TRY(columns_fetch(planner, start, end));
	/* On armhf, a kretprobe does not have it. */
	if (start->feed->nests && (to->kind->is_user || !arch_host()->lost_at_return.count)) {
		TRY(stack_pointer_fetch(start));
		TRY(stack_pointer_fetch(end));
	}
	TRY(probe_filter_add(end->probe, &planner->pair.end));
	TRY(probe_filter_add(start->probe, &planner->pair.start));
	start->instance = planner->plan->task_instance;
	start->end = end;
	return source_add(planner, start);
}

static struct error *pair_take(void *state, const struct probe_spec *spec, struct target *target)
{
	struct planner *planner = state;
	struct arena *arena = planner->context->arena;
	bool is_function = planner->pair.is_function;

	if (is_repeated(planner, target, &planner->pair.start, &planner->pair.end))
		return NULL;
	vector_each(end, &planner->ends)
		if (text_equal(
			    pair_stem(arena, pair_name(end->title, end->label), is_function),
			    pair_stem(arena, pair_name(target->title, target->label), is_function)))
			return pair_plan(planner, target, end);
	return error_new("%s has no end", target->label);
}

/* Its end may come in any task, so the limit to tasks is for the start alone. */
static struct error *span_plan(struct planner *planner)
{
	const struct aggregate_request *request = planner->aggregate->request;
	struct pair_specs *pair = &planner->pair;
	struct target *from, *to;

	TRY(target_resolve_one(planner->context, request->from, &pair->start, &from));
	TRY(target_resolve_one(planner->context, request->to, &pair->end, &to));
	if (capture_limits_tasks(planner->aggregate->capture) && request->key.count) {
		planner->plan->task_instance = plan_instance_name(planner->plan, "tasks");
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

static void source_arm(struct planner *planner, const struct source *source)
{
	const struct probe_event *event = &source->event;
	struct plan *plan = planner->plan;

	vector_push(plan->arena, &planner->aggregate->feeds, source->feed);
	if (source->is_second_reading)
		return;
	if (source->limit)
		probe_event_record(plan, event, (struct arming){ source->instance, event->phase },
				   event->filter);
	twin_arm(plan, source->instance, event);
	vector_push(plan->arena, &plan->events, (struct planned_event){ event->name, event->view });
}

/* An end comes before its start, for an event that is both. */
static void sources_arm(struct planner *planner)
{
	vector_each(entry, &planner->sources) {
		const struct source *source = *entry;

		if (!source->limit)
			tables_plan(planner->aggregate, planner->plan, source,
				    planner->sources.count);
		strings_add_once(planner->plan->arena, &planner->limits, source->limit);
		if (source->end)
			source_arm(planner, source->end);
		source_arm(planner, source);
	}
}

/* The kernel's tables have only names that were fetched. */
static bool needs_names(const struct planner *planner)
{
	const struct aggregate *aggregate = planner->aggregate;

	if (aggregate->request->over_ns)
		return true;
	return planner->limits.count &&
	       (columns_have(&aggregate->columns, BUILTIN_COMM) ||
		columns_have(&aggregate->keys, BUILTIN_COMM) ||
		vector_any(source, &planner->sources,
			   probe_tests_comm((*source)->probe) ||
				   ((*source)->end && probe_tests_comm((*source)->end->probe))));
}

struct error *aggregate_plan(struct aggregate *aggregate, struct probe_context *context,
			     struct plan *plan, const struct capture *capture)
{
	const struct aggregate_request *request = aggregate->request;
	struct planner planner = { aggregate, context, plan };
	size_t events_each = request->kind == AGGREGATE_LATENCY ? 2 : 1;

	aggregate->catalog = context->catalog;
	aggregate->plan = plan;
	aggregate->capture = capture;
	if (request->from)
		TRY(span_plan(&planner));
	vector_each(text, &request->probes)
		TRY(probe_take(&planner, *text));
	context->reads_no_values = false;
	TRY(context_limit_check(context,
				MAX(plan->probe_count, planner.sources.count * events_each),
				"narrow the glob"));
	sources_arm(&planner);
	plan->shows_no_names = !needs_names(&planner);
	if (request->max_keys && !aggregate->tables.count)
		aggregate->tally.limit = request->max_keys;
	aggregate->printer.consumer.is_patient = !planner.limits.count && !request->over_ns;
	if (request->verbose && planner.limits.count)
		context_note(context, "summing %sin user space: %s",
			     aggregate->tables.count ? "partly " : "",
			     text_join_some(plan->arena, &planner.limits, 3));
	else if (request->verbose)
		context_note(context, "summing in the kernel");
	return NULL;
}
