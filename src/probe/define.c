/* Puts a probe's definitions in a plan, and describes its event for the reader. */
#include "arguments.h"
#include "condition.h"
#include "ftctl/probe/oversize.h"

/* A definition's first letter says what it defines, except that "p" and "r" serve files too. */
static enum feature definition_needs(const struct site *site, const char *head)
{
	if (site->file)
		return FEATURE_UPROBES;
	if (*head == 'e')
		return FEATURE_EPROBES;
	return *head == 'f' ? FEATURE_FPROBES : FEATURE_KPROBES;
}

struct step *site_plan(struct plan *plan, const struct site *site, const char *head,
		       struct event_name event, const char *arguments)
{
	const char *start = arena_printf(plan->arena, "%s:%s/%s ", head, event.system, event.name);
	const char *rest = arena_printf(plan->arena, "%s%s", site->text, arguments);
	struct step step = { STEP_DEFINE,
			     .file = "dynamic_events",
			     .event = event,
			     .subject = arena_printf(plan->arena, "probe %s", site->title),
			     .needs = definition_needs(site, head),
			     .optional_site = site->is_optional ? site->title : NULL };

	step.text = site->file ? start : arena_printf(plan->arena, "%s%s", start, rest);
	if (site->file) {
		step.probed = &site->file->probed;
		step.text_after_file = rest;
	}
	return plan_add(plan, PHASE_DEFINE, step);
}

static bool needs_definition(const struct probe *probe)
{
	vector_each(field, &probe->fields)
		if (!(*field)->plain)
			return true;
	return probe->must_define || !probe->target->kind->is_event;
}

static void enumerators_add(struct arena *arena, const struct reading *shape,
			    struct field_view *view)
{
	const struct type *type = shape->type;

	if (shape->form == FORM_NUMBER && type)
		vector_each(enumerator, &type->enumerators)
			vector_push(
				arena, &view->enumerators,
				(struct value_name){ number_extend(enumerator->value,
								   type->size * 8, type->is_signed),
						     enumerator->name });
}

static struct event_view *view_make(const struct probe *probe, bool is_defined)
{
	struct arena *arena = probe->context->arena;
	struct event_view *view = arena_make(arena, struct event_view);

	*view = (struct event_view){ probe->target->title, probe->target->label,
				     .selects = is_defined || probe->selects };
	vector_each(entry, &probe->fields) {
		const struct probe_field *field = *entry;

		if (!field->is_hidden && view->selects)
			enumerators_add(
				arena, &field->shape,
				vector_push(arena, &view->fields,
					    (struct field_view){ is_defined ? field->name
									    : field->plain->name,
								 field->label }));
	}
	return view;
}

/* The filter's own copy of a program's text is idle if the kernel compares its words. */
static void idle_fields_drop(struct probe *probe)
{
	size_t kept = 0;

	vector_each(field, &probe->fields) {
		bool is_idle = probe->kernel_decides && (*field)->is_hidden &&
			       (*field)->shape.form == FORM_TEXT && probe->target->kind->is_user;

		if (!is_idle)
			probe->fields.items[kept++] = *field;
	}
	probe->fields.count = kept;
}

struct error *probe_plan(struct probe *probe, struct plan *plan, const struct event_name *name,
			 struct probe_event *event)
{
	const struct target *target = probe->target;
	string_list arguments = { 0 };

	*event = (struct probe_event){ target->event, .is_defined = needs_definition(probe),
				       .phase = target->late_semaphores.count ? PHASE_LATE
									      : PHASE_ARM };
	if (event->is_defined)
		TRY(fields_settle(probe));
	event->view = view_make(probe, event->is_defined);
	TRY(conditions_render(probe, event));
	if (!event->is_defined)
		return NULL;
	idle_fields_drop(probe);
	for (size_t i = 0; i < target->sites.count; i++)
		TRY(arguments_render(probe, i, plan->id != NULL,
				     vector_push(plan->arena, &arguments, NULL)));
	event->name = name ? *name : plan_event_name(plan, target->title);
	for (size_t i = 0; i < target->sites.count; i++)
		site_plan(plan, &target->sites.items[i], target->head, event->name,
			  arguments.items[i]);
	plan->probe_count += target->sites.count;
	if (probe->wants_twin)
		twin_define(probe, plan, &arguments, event);
	vector_each(semaphore, &target->late_semaphores)
		vector_push(plan->arena, &plan->late_semaphores, *semaphore);
	return NULL;
}
