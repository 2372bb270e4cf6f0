/* Plans probes and filters that stay in tracefs. */
#include <inttypes.h>

#include "condition.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/arm.h"

static bool name_is_used(struct probe_context *context, const event_name_list *planned,
			 struct event_name name)
{
	vector_each(other, planned)
		if (event_name_equal(*other, name))
			return true;
	return catalog_has_event(context->catalog, name);
}

/* The kernel would add the site to the event of that name, which a rollback would remove whole. */
static struct error *name_choose(struct probe_context *context, const struct probe_spec *spec,
				 const struct target *target, const char *given,
				 const event_name_list *planned, struct event_name *name)
{
	struct arena *arena = context->arena;

	*name = spec->defines;
	if (!spec->head)
		*name = (struct event_name){ PLAN_GROUP, text_to_identifier(arena, target->title,
									    EVENT_NAME_MAX - 8) };
	if (given)
		TRY(probe_name_parse(arena, text_trim(arena, given), name));
	else if (!spec->head && target->is_return && name_is_used(context, planned, *name))
		name->name = arena_printf(arena, "%s__return", name->name);
	if (text_after(name->system, PLAN_GROUP "_"))
		return error_new("groups that start with " PLAN_GROUP
				 "_ belong to captures: choose another");
	if (name_is_used(context, planned, *name))
		return error_hint(
			error_new("the event %s:%s already exists", name->system, name->name),
			"choose another name with --name, or remove it: ftctl probe rm %s:%s",
			name->system, name->name);
	return NULL;
}

/* The fields of a line in the kernel's syntax, and so its filter, are the kernel's to judge. */
static struct error *line_plan(struct probe_context *context, struct plan *plan,
			       const struct probe_spec *spec, const struct target *target,
			       struct probe_event *event)
{
	struct arena *arena = context->arena;
	string_list words = text_split(arena,
				       arena_strndup(arena, spec->source + spec->fields_start,
						     spec->fields_end - spec->fields_start),
				       BLANKS);
	const char *arguments =
		arena_printf(arena, "%s%s", words.count ? " " : "", text_join(arena, &words, " "));
	const char *suffix = spec->is_return && *spec->head != 'r' ? "%return" : "";

	if (strchr(arguments, '#'))
		return error_new("the kernel ends a probe's line at '#': %s", spec->source);
	if (words.count > 128)
		return error_new("a probe can have at most 128 fields");
	vector_each(site, &target->sites) {
		struct site written = *site;

		if (!site->file)
			written.text = arena_printf(arena, "%s%s", site->text, suffix);
		plan->probe_count++;
		site_plan(plan, &written, site->file ? target->head : spec->head, event->name,
			  arguments);
	}
	if (spec->filter)
		event->filter = text_trim(arena, spec->source + spec->fields_end + strlen("if"));
	return NULL;
}

static struct error *target_persist(struct probe_context *context, struct plan *plan,
				    const struct probe_spec *spec, struct target *target,
				    struct probe_event *event)
{
	struct probe *probe = probe_new(context, target);
	struct event_name name = event->name;

	if (spec->head)
		return line_plan(context, plan, spec, target, event);
	probe->kernel_decides = probe->must_define = true;
	TRY(probe_fields_add(probe, spec, true));
	TRY(probe_filter_add(probe, spec));
	return probe_plan(probe, plan, &name, event);
}

struct error *probes_persist(struct probe_context *context, struct plan *plan, const char *text,
			     const char *name, bool enable, event_name_list *events)
{
	struct arming where = { plan->instance, PHASE_ARM };
	struct probe_spec spec;
	target_list targets;

	TRY(probe_spec_parse(context->arena, text, &spec));
	TRY(targets_resolve(context, &spec, &targets));
	if (targets.count > 1 &&
	    (spec.head || (name && !strchr("/:", name[strlen(name) - !!*name]))))
		return error_hint(error_new("%s stands for %zu probes, which cannot share a name",
					    spec.name, targets.count),
				  "use ftctl's own syntax, and at most a group: --name GROUP:");
	vector_each(target, &targets) {
		struct probe_event event = { 0 };

		TRY(name_choose(context, &spec, target, name, events, &event.name));
		TRY(target_persist(context, plan, &spec, target, &event));
		plan_filter(plan, where, event.name, event.filter);
		if (enable)
			plan_enable(plan, where, event.name, true);
		vector_push(context->arena, events, event.name);
	}
	return NULL;
}

struct error *event_filter_render(struct probe_context *context, struct event_name event,
				  const char *source, size_t start, const char **filter)
{
	struct target target = target_for_event(context->arena, event);
	struct probe *probe = probe_new(context, &target);
	struct probe_event planned = { .view = &(struct event_view){ 0 } };
	struct probe_spec spec = { source };

	TRY(filter_parse(context->arena, source, start, &spec.filter));
	TRY(probe_filter_add(probe, &spec));
	vector_each(field, &probe->fields)
		probe->must_define |= !(*field)->plain;
	if (probe->must_define)
		return error_hint(
			error_new("a trigger's filter can test only the plain fields of %s",
				  target.label),
			"add a probe that reads the value, and put the trigger on that: ftctl "
			"probe add 't:%s NAME=EXPR'",
			target.label);
	TRY(conditions_render(probe, &planned));
	*filter = planned.filter;
	return NULL;
}
