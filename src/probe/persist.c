/*
 * Plans probes and filters that stay in tracefs. No ftctl will be there to test a filter again, so
 * the kernel must be able to decide it, and the event needs a name that its user can guess:
 *
 *   probe add 'k:vfs_read count'          p:ftctl/vfs_read vfs_read count=$arg3:u64
 *   probe add 'p read_pages first=$arg1'  p:kprobes/p_read_pages_0 read_pages first=$arg1
 *
 * The second is in the kernel's syntax, so it gets the kernel's name and its fields go on unread.
 */
#include "condition.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/arm.h"

#define RETURN_SUFFIX "__return"

static bool name_is_used(struct probe_context *context, const event_name_list *planned,
			 struct event_name name)
{
	return vector_any(other, planned, event_name_equal(*other, name)) ||
	       catalog_has_event(context->catalog, name);
}

/* The kernel would add the site to the event of that name, which a rollback would remove whole. */
static struct error *name_choose(struct probe_context *context, const struct probe_spec *spec,
				 const struct target *target, const char *given,
				 const event_name_list *planned, struct event_name *name)
{
	struct arena *arena = context->arena;
	const char *stem =
		text_to_identifier(arena, target->title, EVENT_NAME_MAX - strlen(RETURN_SUFFIX));

	*name = spec->defines;
	if (!spec->head)
		*name = (struct event_name){ PLAN_GROUP, stem };
	if (given)
		TRY(probe_name_parse(arena, text_trim(arena, given), name));
	else if (!spec->head && target->is_return && name_is_used(context, planned, *name))
		name->name = arena_printf(arena, "%s" RETURN_SUFFIX, stem);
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
static struct error *line_plan(struct plan *plan, const struct probe_spec *spec,
			       const struct target *target, struct probe_event *event)
{
	struct arena *arena = plan->arena;
	const char *line = arena_strndup(arena, spec->source, spec->fields_end), *rest = "";
	string_list words = text_split(arena, line + spec->fields_start, BLANKS);
	const char *head = target->kind->is_user ? target->head : spec->head;

	if (strchr(line + spec->fields_start, '#'))
		return error_new("the kernel ends a probe's line at '#': %s", spec->source);
	if (words.count > FIELD_LIMIT)
		return error_new("a probe can have at most %d fields", FIELD_LIMIT);
	if (spec->is_return && *head != 'r')
		rest = "%return";
	vector_each(word, &words)
		rest = arena_printf(arena, "%s %s", rest, *word);
	vector_each(site, &target->sites)
		site_plan(plan, site, head, event->name, rest);
	plan->probe_count += target->sites.count;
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
		return line_plan(plan, spec, target, event);
	probe->kernel_decides = probe->must_define = true;
	TRY(probe_fields_add(probe, spec, true));
	TRY(probe_filter_add(probe, spec));
	return probe_plan(probe, plan, &name, event);
}

struct error *probes_persist(struct probe_context *context, struct plan *plan, const char *text,
			     const char *name, bool enable, event_name_list *events)
{
	bool names_event = name && *name && !strchr("/:", name[strlen(name) - 1]);
	struct arming where = { plan->instance, PHASE_ARM };
	struct probe_spec spec;
	target_list targets;

	TRY(probe_spec_parse(context->arena, text, &spec));
	TRY(targets_resolve(context, &spec, &targets));
	if (targets.count > 1 && (spec.head || names_event))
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

	probe->kernel_decides = true;
	TRY(filter_parse(context->arena, source, start, &spec.filter));
	TRY(probe_filter_add(probe, &spec));
	if (probe_task_field(probe))
		return task_field_refusal(probe_task_field(probe));
	if (probe_needs_definition(probe))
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
