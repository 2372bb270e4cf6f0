#include "task_use.h"

#include "ftctl/base/text.h"
#include "ftctl/event/task_fields.h"
#include "ftctl/probe/lookup.h"

static struct reading reading_of(const struct event_field *field)
{
	if (field->kind == VALUE_TEXT)
		return (struct reading){ FORM_KERNEL, .kernel_type = "string" };
	return (struct reading){ FORM_NUMBER,
				 .kind = field->kind == VALUE_SIGNED ? MARK_SIGNED : MARK_UNSIGNED,
				 .bits = field->bits };
}

struct error *task_field_take(struct probe *probe, const struct field_spec *spec,
			      struct probe_field *field, struct error *error)
{
	const struct event_field *own = task_field_find(spec->expr.text);
	struct target *target = probe->target;

	if (!own || target_has_name(probe->context, target, own->label))
		return error;
	error_free(error);
	if (spec->type)
		return error_at(error_new("%s is the task's here, and takes no type", own->label),
				spec->expr.source, spec->type_column);
	if (target->sites.items->unnamed && !target->from_glob)
		context_note(probe->context,
			     "%s is the task's, as the variables of %s are not known", own->label,
			     target->title);
	field->name = own->name;
	field->plain = own;
	field->shape = reading_of(own);
	for (size_t i = 0; i < target->sites.count; i++)
		field->readings[i] = field->shape;
	return NULL;
}

const struct probe_field *probe_task_field(const struct probe *probe)
{
	struct probe_field **found =
		vector_find(field, &probe->fields, field_is_of_task((*field)->plain));

	return found ? *found : NULL;
}

struct error *task_field_refusal(const struct probe_field *field)
{
	return error_hint(error_new("the task's %s is known only to a capture, and here the kernel "
				    "must have it",
				    field->plain->label),
			  "the kernel knows tid and comm");
}

/* The reader wants to see both tasks, whichever fields the user has chosen. */
static struct error *other_task_add(struct probe *probe)
{
	const char *name = other_task_field_name(probe->target->label ?: "");
	struct probe_field *field;

	if (!name || !probe_needs_definition(probe) ||
	    vector_any(known, &probe->fields, text_equal((*known)->name, ANNOTATION_OTHER_TASK)))
		return NULL;
	TRY(probe_field_add(probe, &(struct field_spec){ "", { name, name, name } }, true, &field));
	field->name = ANNOTATION_OTHER_TASK;
	return NULL;
}

struct error *task_fields_remove(struct probe *probe, struct plan *plan)
{
	typeof(probe->fields) all = probe->fields;

	if (probe_task_field(probe) && (probe->kernel_decides || probe->is_unread))
		return task_field_refusal(probe_task_field(probe));
	probe->fields = (typeof(all)){ 0 };
	vector_each(field, &all) {
		if (field_is_of_task((*field)->plain))
			plan->reader.task_facts |= (*field)->plain->offset;
		else
			vector_push(probe->context->arena, &probe->fields, *field);
	}
	plan->reader.filters_tasks |=
		vector_any(condition, &probe->conditions,
			   condition->field && field_is_of_task(condition->field->plain));
	return plan->reader.limits_tasks ? other_task_add(probe) : NULL;
}

static void view_insert(struct arena *arena, struct event_view *view, size_t index,
			struct field_view field)
{
	vector_push(arena, &view->fields, field);
	memmove(&view->fields.items[index + 1], &view->fields.items[index],
		(view->fields.count - 1 - index) * sizeof(field));
	view->fields.items[index] = field;
}

void task_fields_restore(struct probe *probe, const struct probe *all, struct event_view *view)
{
	struct arena *arena = probe->context->arena;
	size_t shown = 0;

	vector_each(entry, &all->fields) {
		struct probe_field *field = *entry;

		if (field_is_of_task(field->plain)) {
			vector_push(arena, &probe->fields, field);
			if (view && view->selects && !field->is_hidden)
				view_insert(arena, view, MIN(shown, view->fields.count),
					    (struct field_view){ field->name, field->label });
		}
		shown += !field->is_hidden;
	}
}

static bool target_needs_reader(struct probe_context *context, const struct probe_spec *spec,
				struct target *target)
{
	struct probe *probe = probe_new(context, target);

	if (error_drop(probe_fields_add(probe, spec, false)) ||
	    error_drop(probe_filter_add(probe, spec)))
		return false;
	return probe_task_field(probe) || probe_computes_address(probe) ||
	       vector_any(field, &probe->fields, (*field)->notation.kind == NOTATION_PATH);
}

/* Any fault of the probe shows again when it is planned. */
bool probe_text_needs_reader(struct probe_context *context, const char *text)
{
	string_list labels = text_split(context->arena, TASK_FIELD_LABELS " path [", " ");
	struct probe_spec spec;
	target_list targets;

	if (!text || !vector_any(label, &labels, strstr(text, *label)) ||
	    error_drop(probe_spec_parse(context->arena, text, &spec)) || !spec.filter ||
	    error_drop(targets_resolve(context, &spec, &targets)))
		return false;
	return vector_any(target, &targets, target_needs_reader(context, &spec, target));
}
