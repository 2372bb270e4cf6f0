#include "object.h"

#include "ftctl/base/text.h"
#include "ftctl/event/notation.h"
#include "ftctl/event/task_fields.h"

static bool points_to_aggregate(const struct type *type)
{
	return type && type->kind == TYPE_POINTER && type_is_aggregate(type->target);
}

/* 2 for a likely object, 1 for a possible one, and 0 for none. */
static int pointer_rank(const struct place *place, const struct type *wanted)
{
	if (place->unavailable || !place->type || place->type->kind != TYPE_POINTER)
		return 0;
	if (wanted ? type_points_to(place->type, wanted) : points_to_aggregate(place->type))
		return 2;
	return !wanted || place->type->target->kind == TYPE_VOID;
}

static string_list names_of(struct probe_context *context, struct target *target)
{
	string_list names = target_field_names(context, target);

	vector_each(variable, &target->sites.items->variables)
		if (!variable->by_name_only)
			vector_push(context->arena, &names, variable->name);
	return names;
}

/* `wanted` is the object's type, if that is known already. */
static struct error *pointer_guess(struct probe_context *context, struct target *target,
				   const struct type *wanted, struct expr *chosen)
{
	const char *fallback = target->is_return ? "retval" : "arg1";
	string_list names = names_of(context, target);
	int best = 0;

	*chosen = (struct expr){ fallback, fallback, fallback };
	vector_each(name, &names) {
		struct expr expr = { *name, *name, *name };
		struct place place;

		if (error_drop(
			    site_evaluate(context, target, target->sites.items, &expr, &place)) ||
		    pointer_rank(&place, wanted) <= best)
			continue;
		best = pointer_rank(&place, wanted);
		*chosen = expr;
	}
	if (!best && names.count && !target->kind->is_marker && !target->is_return)
		return error_hint(
			error_new("%s has no pointer that could be the object", target->title),
			"if one of these is, name it after the function: %s",
			text_join_some(context->arena, &names, 12));
	return NULL;
}

/* USDT notes and the fields of events often give an address as a plain number. */
static struct error *pointer_check(struct probe_context *context, const struct target *target,
				   const struct expr *expr, const struct place *place)
{
	const struct type *type = place->type;
	bool is_loose = target->kind->is_marker || target->kind->is_event;

	if (place->unavailable)
		return error_new("cannot read %s at %s: %s", expr->root, target->title,
				 place->unavailable);
	if (place->sum)
		return error_hint(
			error_new("the object cannot be found by an index that is no constant"),
			"start at a function that is passed it");
	if (!type || type->kind == TYPE_POINTER ||
	    (is_loose && type->kind == TYPE_INTEGER && type->size == arch_host()->word_size))
		return NULL;
	return error_hint(
		error_at(error_new("%s is no pointer, so it cannot be the object: its type is %s",
				   expr->steps.count ? expr->text : expr->root,
				   type_spelling(context->arena, type)),
			 expr->source, expr->column),
		"a field to show is a word of its own, after the probe; and an address in a number "
		"needs a cast: ((struct name *)%s)->member",
		expr->root);
}

static struct error *places_find(struct probe_context *context, struct target *target,
				 const struct expr *expr, struct place **places)
{
	*places = arena_alloc(context->arena, target->sites.count * sizeof(**places));
	for (size_t i = 0; i < target->sites.count; i++) {
		struct place *place = &(*places)[i];

		TRY(site_evaluate(context, target, &target->sites.items[i], expr, place));
		/* A USDT site may pass a null pointer as an int. */
		if (*place->fetch.text == '\\' && !place->unavailable && target->sites.count > 1)
			place->type = NULL;
		TRY(pointer_check(context, target, expr, place));
	}
	return NULL;
}

struct error *object_find_at(struct probe_context *context, const struct object *object,
			     const struct probe_spec *spec, struct target *target,
			     struct place **places)
{
	field_spec_list fields;
	struct expr expr;

	target->wants_types = true;
	TRY(probe_spec_fields(context->arena, spec, &fields));
	if (fields.count)
		expr = fields.items->expr;
	else
		TRY(pointer_guess(context, target, object->type, &expr));
	return places_find(context, target, &expr, places);
}

/* Whether a field's path goes through the probe's own field, and with how many of its steps. */
static bool path_goes_through(const struct expr *path, const struct field_spec *own, size_t *steps)
{
	*steps = 0;
	if (own->name && text_equal(path->root, own->name))
		return true;
	if (!text_equal(path->root, own->expr.root) || path->steps.count < own->expr.steps.count)
		return false;
	for (; *steps < own->expr.steps.count; ++*steps)
		if (!expr_steps_equal(&path->steps.items[*steps], &own->expr.steps.items[*steps]))
			return false;
	return true;
}

/* The way to the object in a field's path, with the casts that give it its type. */
static struct expr object_expr(struct arena *arena, const field_spec_list *own,
			       struct object_field *field)
{
	const struct expr *path = &field->spec.expr;
	struct expr expr = *path;

	expr.steps = (typeof(expr.steps)){ 0 };
	vector_each(candidate, own) {
		if (!path_goes_through(path, candidate, &field->first_step))
			continue;
		expr = candidate->expr;
		expr.steps.capacity = expr.steps.count;
		break;
	}
	if (expr.root == path->root)
		field->first_step = 0;
	for (size_t i = field->first_step;
	     i < path->steps.count && path->steps.items[i].op == EXPR_CAST; i++)
		vector_push(arena, &expr.steps, path->steps.items[i]);
	return expr;
}

/* "bi_iter.bi_size" for bio->bi_iter.bi_size; NULL for a path with offsets or other steps. */
static const char *path_label(struct arena *arena, const struct object_field *field)
{
	const struct expr *path = &field->spec.expr;

	for (size_t i = field->first_step; i < path->steps.count; i++) {
		const struct expr_step *step = &path->steps.items[i];
		struct expr rest = *path;

		if (step->op == EXPR_CAST)
			continue;
		if (step->op != EXPR_MEMBER)
			return NULL;
		rest.text += step->column - path->start;
		return expr_label(arena,
				  strchr(rest.text, ')') || *path->text == '*' ? path : &rest);
	}
	return NULL;
}

static bool field_reads_memory(const struct object_field *field)
{
	const struct notation_type *type = notation_type_find(field->spec.type);

	if (type && type->kind >= NOTATION_IPV4)
		return true;
	for (size_t i = field->first_step; i < field->spec.expr.steps.count; i++)
		if (field->spec.expr.steps.items[i].op != EXPR_CAST)
			return true;
	return false;
}

static struct error *field_add(struct probe_context *context, struct object *object,
			       const field_spec_list *own, const struct field_spec *spec,
			       size_t *raw_count)
{
	struct object_field field = { .spec = *spec };
	struct expr expr = object_expr(context->arena, own, &field);
	struct place *places;

	TRY(places_find(context, object->target, &expr, &places));
	if (object->places && !text_equal(places->fetch.text, object->places->fetch.text))
		return error_hint(
			error_at(error_new("this field belongs to another object than the first"),
				 spec->expr.source, spec->expr.column),
			"every field must start from the same pointer");
	if (!object->places || !points_to_aggregate(object->places->type))
		object->places = places;
	if (!field_reads_memory(&field))
		return NULL;
	field.label = spec->name ?: path_label(context->arena, &field);
	if (!field.label && ++*raw_count > 1)
		field.label = arena_printf(context->arena, "value%zu", *raw_count);
	field.label = field.label ?: "value";
	if (vector_any(other, &object->fields, text_equal(other->label, field.label)))
		return error_new("two fields are named %s", field.label);
	vector_push(context->arena, &object->fields, field);
	return NULL;
}

/* The source's own fields lead to the object, or serve its filter. With no path the first is it. */
static struct error *own_fields_check(const struct probe_spec *spec, const field_spec_list *own,
				      const field_spec_list *paths)
{
	vector_each(field, own) {
		bool leads = !paths->count && field == own->items;
		struct error *error = NULL;
		size_t steps;

		if (!leads &&
		    !vector_any(path, paths, path_goes_through(&path->expr, field, &steps)))
			error = field_unshown_check(spec, field, "objtrace");
		if (error)
			return error_hint(error, "it shows the object's fields, each a word of its "
						 "own after the probe");
	}
	return NULL;
}

/* Takes pid, uid and cgroup out of the paths, unless the source has something of that name. */
static void task_fields_take(struct probe_context *context, struct object *object,
			     const field_spec_list *own, field_spec_list *paths)
{
	size_t kept = 0;

	vector_each(path, paths) {
		const char *text = path->expr.text;
		const struct event_field *known = task_field_find(text);
		struct event_field *field;

		if (!known || path->type || target_has_name(context, object->target, text) ||
		    vector_any(named, own, text_equal(named->name ?: "", text))) {
			paths->items[kept++] = *path;
			continue;
		}
		field = arena_copy(context->arena, known, sizeof(*known));
		field->label = path->name ?: text;
		vector_push(context->arena, &object->task_fields, field);
	}
	paths->count = kept;
}

static struct error *task_labels_check(const struct object *object)
{
	vector_each(field, &object->task_fields) {
		const char *label = (*field)->label;

		if (vector_any(other, &object->fields, text_equal(other->label, label)) ||
		    vector_any(other, &object->task_fields,
			       other < field && text_equal((*other)->label, label)))
			return error_new("two fields are named %s", label);
	}
	return NULL;
}

struct error *object_choose(struct probe_context *context, const struct objtrace_request *request,
			    struct object *object)
{
	field_spec_list own, paths = { 0 };
	size_t raw_count = 0;

	*object = (struct object){ 0 };
	TRY(target_resolve_one(context, request->source, &object->spec, &object->target));
	object->target->wants_types = true;
	object->file = object->target->sites.items->file;
	TRY(probe_spec_fields(context->arena, &object->spec, &own));
	vector_each(text, &request->fields)
		TRY(field_specs_parse(context->arena, *text, 0, strlen(*text), &paths));
	task_fields_take(context, object, &own, &paths);
	vector_each(path, &paths)
		TRY(field_add(context, object, &own, path, &raw_count));
	TRY(task_labels_check(object));
	if (!paths.count)
		TRY(object_find_at(context, object, &object->spec, object->target,
				   &object->places));
	TRY(own_fields_check(&object->spec, &own, &paths));
	for (size_t i = 0; i < object->target->sites.count; i++)
		if (points_to_aggregate(object->places[i].type))
			object->type = object->places[i].type->target;
	return NULL;
}
