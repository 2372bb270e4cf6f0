/*
 * Chooses a probe's fields, and names them. The user sees a label, and the kernel gets a name that
 * it accepts: "file->f_pos" is file_f_pos, and a field that only the filter needs is _fthN.
 */
#include <ctype.h>

#include "ftctl/base/text.h"
#include "ftctl/event/task_fields.h"
#include "ftctl/probe/probe.h"
#include "notations.h"
#include "task_use.h"

/* The kernel takes 32 characters, and an annotation adds its prefix. */
#define NAME_MAX_LENGTH 26

struct probe *probe_new(struct probe_context *context, struct target *target)
{
	return arena_init(context->arena, struct probe, context, target);
}

static bool is_word_character(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

const char *expr_label(struct arena *arena, const struct expr *expr)
{
	char *label = arena_strdup(arena, expr->text), *out = label;

	if (!expr->steps.count && *expr->root == '$')
		return expr->root + 1;
	for (const char *at = expr->text; *at; at++) {
		if (!strchr(BLANKS, *at))
			*out++ = *at;
		else if (out > label && is_word_character(out[-1]) &&
			 (is_word_character(at[1]) || at[1] == '*'))
			*out++ = ' ';
	}
	*out = '\0';
	return label;
}

struct probe_field *probe_field_find(const struct probe *probe, const char *label)
{
	vector_each(field, &probe->fields)
		if (text_equal((*field)->label, label))
			return *field;
	return NULL;
}

static bool name_is_taken(const struct probe *probe, const char *name)
{
	return vector_any(field, &probe->fields, text_equal((*field)->name, name)) ||
	       text_equal(name, "COMM") || text_equal(name, "CPU");
}

static struct probe_field *field_new(struct probe *probe, const char *label, bool is_hidden)
{
	struct arena *arena = probe->context->arena;
	struct probe_field *field = arena_make(arena, struct probe_field);
	const char *stem = label;

	if (text_after(label, "common_") || text_after(label, "__probe") ||
	    text_after(label, ANNOTATION_PREFIX))
		stem = arena_printf(arena, "f_%s", label);
	if (!text_is_identifier(stem) || strlen(stem) > NAME_MAX_LENGTH)
		stem = text_to_identifier(arena, stem, NAME_MAX_LENGTH);
	field->name = stem;
	if (is_hidden)
		field->name = arena_printf(arena, ANNOTATION_HIDDEN "%zu", probe->fields.count);
	for (int number = 2; name_is_taken(probe, field->name); number++)
		field->name = arena_printf(arena, "%.*s_%d", NAME_MAX_LENGTH - 4, stem, number);
	field->label = label;
	field->is_hidden = is_hidden;
	field->readings = arena_alloc(arena, probe->target->sites.count * sizeof(struct reading));
	return field;
}

static void field_keep(struct probe *probe, struct probe_field *field, struct probe_field **out)
{
	vector_push(probe->context->arena, &probe->fields, field);
	if (out)
		*out = field;
}

struct error *probe_places_add(struct probe *probe, const char *label, const struct place *places,
			       const char *type, struct probe_field **out)
{
	struct probe_field *field = field_new(probe, label ?: "", !label);

	for (size_t i = 0; i < probe->target->sites.count; i++)
		TRY(reading_make(probe->context->arena, places[i], type, true,
				 &field->readings[i]));
	field->notation = readings_notation(probe, field);
	field_keep(probe, field, out);
	return NULL;
}

static bool is_numbered_argument(const struct expr *expr)
{
	const char *digits = text_after(text_skip(expr->root, "$"), "arg");

	return !expr->steps.count && digits && isdigit((unsigned char)*digits);
}

static struct error *site_read(struct probe *probe, const struct site *site,
			       const struct field_spec *spec, bool is_default,
			       struct reading *reading)
{
	const struct expr *expr = &spec->expr;
	const struct notation_type *type = notation_type_find(spec->type);
	bool follows_strings = !is_default && !is_numbered_argument(expr);
	struct place place;

	/* An address or a path needs to know what an event's pointer leads to. */
	probe->target->wants_types |= type && type->kind >= NOTATION_IPV4;
	if (type && type->kind == NOTATION_PATH && !context_kernel_types(probe->context))
		return error_new("a path needs the kernel's types: %s",
				 probe->context->kernel_types_problem);
	TRY(site_evaluate(probe->context, probe->target, site, expr, &place));
	return error_at(
		reading_make(probe->context->arena, place, spec->type, follows_strings, reading),
		expr->source, spec->type ? spec->type_column : expr->column);
}

/* Fails only if no site has the value, and then with the first site's reason. */
static struct error *sites_read(struct probe *probe, const struct field_spec *spec,
				struct probe_field *field)
{
	struct arena *arena = probe->context->arena;
	struct error *first = NULL;
	size_t failures = 0;

	vector_each(site, &probe->target->sites) {
		struct reading *reading = &field->readings[site - probe->target->sites.items];
		struct error *error = site_read(probe, site, spec, field->is_default, reading);

		if (!error)
			continue;
		*reading = (struct reading){ .unavailable = arena_strdup(arena, error->message) };
		if (failures++)
			error_free(error);
		else
			first = error;
	}
	if (failures == probe->target->sites.count && !field->is_default)
		return first;
	error_free(first);
	return NULL;
}

static struct error *field_add(struct probe *probe, const struct field_spec *spec,
			       struct probe_field *field, struct probe_field **out)
{
	struct error *error = sites_read(probe, spec, field);
	const struct event_field *own = NULL;

	if (error)
		TRY(task_field_take(probe, spec, field, error));
	else if (probe->target->type && !spec->expr.steps.count)
		own = event_field_find(probe->target->type, text_skip(spec->expr.root, "$"));
	if (own && !field_is_of_task(own) && event_field_fault(probe->target->type, own))
		own = NULL;
	if (own && !spec->type)
		field->plain = own;
	if (field->plain && field->readings->form == FORM_TEXT && field->plain->kind != VALUE_TEXT)
		field->plain = NULL;
	field->notation = readings_notation(probe, field);
	if (own)
		TRY(error_at(own_notation_apply(probe, field, own, spec->type), spec->expr.source,
			     spec->type_column));
	if (!field->is_default)
		field_names_complete(probe, field);
	field_keep(probe, field, out);
	return NULL;
}

struct error *probe_field_add(struct probe *probe, const struct field_spec *spec, bool is_hidden,
			      struct probe_field **out)
{
	const char *label = spec->name ?: expr_label(probe->context->arena, &spec->expr);

	if (!is_hidden && probe_field_find(probe, label))
		return error_hint(error_at(error_new("two fields are named %s", label),
					   spec->expr.source, spec->expr.column),
				  "give one a name of its own: other=%s", spec->expr.text);
	return field_add(probe, spec, field_new(probe, label, is_hidden), out);
}

static struct error *default_add(struct probe *probe, const char *name)
{
	struct probe_field *field;

	if (!*name || probe_field_find(probe, name))
		return NULL;
	field = field_new(probe, name, false);
	field->is_default = true;
	return field_add(probe, &(struct field_spec){ .expr = { name, name, name } }, field, NULL);
}

static struct error *defaults_add(struct probe *probe)
{
	struct target *target = probe->target;

	if (target->kind->is_event) {
		TRY(target_event_type(probe->context, target));
		vector_each(field, &target->type->shown)
			if (!text_equal((*field)->name, "__syscall_nr"))
				TRY(default_add(probe, (*field)->name));
	}
	vector_each(site, &target->sites)
		vector_each(variable, &site->variables)
			if (!variable->by_name_only)
				TRY(default_add(probe, variable->name));
	return NULL;
}

struct error *probe_fields_add(struct probe *probe, const struct probe_spec *spec, bool defaults)
{
	struct arena *arena = probe->context->arena;
	field_spec_list fields;

	TRY(probe_spec_fields(arena, spec, &fields));
	probe->selects = fields.count > 0;
	probe->must_define |= spec->head != NULL;
	vector_each(field, &fields) {
		/* The kernel names such a field by its position. */
		if (spec->head && !field->name && !text_is_identifier(field->expr.text))
			field->name = arena_printf(arena, "arg%zu", probe->fields.count + 1);
		TRY(probe_field_add(probe, field, false, NULL));
	}
	if (defaults && !fields.count && !spec->head)
		return defaults_add(probe);
	return NULL;
}
