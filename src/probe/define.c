/*
 * Puts a probe's definitions in a plan, and describes its event for the reader. Each site is one
 * line of dynamic_events, and lines with one name append to one event. 'k:vfs_read count' is
 *
 *   p:ftctl_ID/vfs_read_ID vfs_read count=$arg3:u64 _ftcomm=$comm:string
 *   HEAD:GROUP/NAME        SITE     ARGUMENTS
 *
 * An event that exists gets no line, unless a field is more than one of its own.
 */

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

	if (site->file) {
		step.text = start;
		step.probed = &site->file->probed;
		step.text_after_file = rest;
	} else {
		step.text = arena_printf(plan->arena, "%s%s", start, rest);
	}
	return plan_add(plan, PHASE_DEFINE, step);
}

bool probe_needs_definition(const struct probe *probe)
{
	if (probe->must_define || !probe->target->kind->is_event)
		return true;
	if (!probe->reader_orders &&
	    vector_any(condition, &probe->conditions, condition->is_misordered))
		return true;
	return vector_any(field, &probe->fields, !(*field)->plain);
}

static struct field_view field_view_make(struct arena *arena, const struct probe_field *field,
					 const struct probe_event *event)
{
	struct field_view view = { probe_field_name(field, event), field->label };
	const struct type *type = field->shape.type;

	if (field->shape.form != FORM_NUMBER || !type)
		return view;
	vector_each(enumerator, &type->enumerators) {
		uint64_t value = number_extend(enumerator->value, type->size * 8, type->is_signed);

		vector_push(arena, &view.enumerators,
			    (struct value_name){ value, enumerator->name });
	}
	return view;
}

static struct event_view *view_make(const struct probe *probe, const struct probe_event *event)
{
	struct arena *arena = probe->context->arena;
	struct event_view *view =
		arena_init(arena, struct event_view, probe->target->title, probe->target->label,
			   .selects = event->is_defined || probe->selects);

	vector_each(field, &probe->fields)
		if (!(*field)->is_hidden && view->selects)
			vector_push(arena, &view->fields, field_view_make(arena, *field, event));
	return view;
}

/* Where the kernel alone tests a program's text, by its words, nobody reads the filter's copy. */
static void hidden_texts_drop(struct probe *probe)
{
	size_t kept = 0;

	vector_each(field, &probe->fields)
		if (!(*field)->is_hidden || (*field)->shape.form != FORM_TEXT)
			probe->fields.items[kept++] = *field;
	probe->fields.count = kept;
}

struct error *probe_plan(struct probe *probe, struct plan *plan, const struct event_name *name,
			 struct probe_event *event)
{
	const struct target *target = probe->target;
	string_list arguments = { 0 };

	assert(target->sites.count);
	*event = (struct probe_event){ target->event, .is_defined = probe_needs_definition(probe) };
	event->phase = target->late_semaphores.count ? PHASE_LATE : PHASE_ARM;
	if (event->is_defined)
		TRY(fields_settle(probe));
	event->view = view_make(probe, event);
	TRY(conditions_render(probe, event));
	if (!event->is_defined)
		return NULL;
	if (probe->kernel_decides && target->kind->is_user)
		hidden_texts_drop(probe);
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
