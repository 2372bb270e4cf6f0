/*
 * Says when the kernel's own triggers can rely on the fields of a probe. They know nothing of
 * ftctl's annotations, and would sum the stale bytes of a failed read. So a filter has to tell such
 * records. For the field `ino`, read through a pointer, that is
 *
 *   _ftg_ino ~ "*" && _ftg_ino != "" || _ftcomm == ""
 */

#include "ftctl/base/text.h"
#include "ftctl/probe/probe.h"

const char *probe_field_name(const struct probe_field *field, const struct probe_event *event)
{
	assert(event->is_defined || field->plain);
	return event->is_defined ? field->name : field->plain->name;
}

bool probe_field_is_syscall_argument(const struct probe *probe, const struct probe_field *field)
{
	return field->plain && field->plain->size == arch_host()->word_size &&
	       !text_equal(field->plain->name, "ret") && !text_after(field->plain->name, "__") &&
	       text_equal(probe->target->event.system, "syscalls");
}

bool probe_field_is_retyped(const struct probe *probe, const struct probe_field *field)
{
	const struct event_field *plain = field->plain;

	if (!plain || plain->kind == VALUE_TEXT || plain->is_array)
		return false;
	return plain->bits != plain->size * 8 ||
	       (plain->kind == VALUE_SIGNED && probe_field_is_syscall_argument(probe, field));
}

static const char *defined_limit(const struct probe *probe, const struct probe_field *field)
{
	const struct reading *shape = &field->shape;

	for (size_t i = 0; i < probe->target->sites.count; i++)
		if (field->readings[i].unavailable)
			return "is unavailable at some sites";
	if (shape->form == FORM_PATH)
		return "is a path, which ftctl puts together";
	if (shape->form == FORM_TEXT && probe->target->kind->is_user)
		return "is a program's text";
	if (field->guard && feature_is_absent(probe->context->features, FEATURE_GUARDS))
		return "is read from memory, and this kernel's filters cannot tell a failed read";
	if (reading_is_string(shape) || (shape->form == FORM_NUMBER && !field->is_marked))
		return NULL;
	return "is no plain integer or string";
}

static const char *plain_limit(const struct event_field *field)
{
	if (field->is_array || field->fetched || field->storage > STORAGE_DYNAMIC)
		return "is an array, or a field of another probe";
	return NULL;
}

/* Updates of 6.1 take a string of length 0 for "". Before them, it only failed to match "*". */
const char *text_filter(struct arena *arena, const char *name)
{
	return arena_printf(arena, "%s ~ \"*\" && %s != \"\"", name, name);
}

/* A guard that has tripped shows the task's name, so in a task with none it cannot be told. */
static const char *failure_filter(struct arena *arena, const struct probe_field *field)
{
	const char *tripped;

	if (!field->guard)
		return NULL;
	tripped = arena_printf(
		arena, "%s || " ANNOTATION_COMM " == \"\"",
		text_filter(arena, arena_printf(arena, "%s%s", field->guard, field->name)));
	if (text_equal(field->guard, ANNOTATION_ZERO_GUARD))
		return arena_printf(arena, "%s == 0 && (%s)", field->name, tripped);
	if (field->shape.form == FORM_TEXT)
		return arena_printf(arena, "%s || !(%s)", tripped, text_filter(arena, field->name));
	return tripped;
}

const char *probe_kernel_limit(const struct probe *probe, const struct probe_event *event,
			       const char **failed)
{
	struct arena *arena = probe->context->arena;

	*failed = NULL;
	if (probe_task_field(probe))
		return arena_printf(arena, "the kernel's tables do not know a task's %s",
				    probe_task_field(probe)->plain->label);
	vector_each(entry, &probe->fields) {
		const struct probe_field *field = *entry;
		const char *limit =
			event->is_defined ? defined_limit(probe, field) : plain_limit(field->plain);

		if (limit)
			return arena_printf(arena, "%s %s", field->label, limit);
		*failed = filters_either(arena, *failed, failure_filter(arena, field));
	}
	return NULL;
}
