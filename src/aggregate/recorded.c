#include "recorded.h"

#include "ends.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/event/task_fields.h"
#include "ftctl/probe/reading.h"

static uint64_t pair_number(struct aggregate *aggregate, const struct feed *wanted,
			    const struct event_type *type)
{
	const char *stem = "";

	if (!aggregate->request->from)
		stem = pair_stem(aggregate->arena, pair_name(type->title, type->label),
				 wanted->nests);
	map_add(aggregate->arena, &aggregate->stems, stem);
	return (uintptr_t)map_get(&aggregate->stems, stem);
}

struct feed *recorded_feed_make(struct aggregate *aggregate, struct feed *wanted,
				const struct event_type *type)
{
	struct arena *arena = aggregate->arena;
	struct feed *feed;

	strings_add_once(arena, &aggregate->seen_events, type->title);
	if (!choice_matches(&wanted->choice, type))
		return NULL;
	wanted->has_matched = true;
	vector_each(field, &type->shown)
		strings_add_once(arena, &aggregate->seen_fields, (*field)->label);
	feed = arena_copy(arena, wanted, sizeof(*wanted));
	feed->label = type->label;
	feed->pair = pair_number(aggregate, wanted, type);
	feed->filter = filter_bind(arena, wanted->filter, type, &aggregate->bound_operands);
	return feed;
}

/* A type that only says how to fetch, such as string, has been obeyed by whoever recorded. */
static struct error *integer_retype(struct arena *arena, struct event_field *field,
				    const char *type)
{
	struct place place = { fetch_direct("$field"),
			       type_integer(arena, field->bits / 8, field->kind == VALUE_SIGNED) };
	struct reading reading;

	if ((field->kind == VALUE_TEXT || field->is_array) && field->notation.kind &&
	    text_matches("[usx][1-8]*", type) && !strchr(type, '['))
		return error_new("%s is no number, so it cannot be read as %s", field->label, type);
	if (field->is_array || field->mark || field->kind > VALUE_HEX || strpbrk(type, "@[") ||
	    text_after(type, "char"))
		return NULL;
	TRY(reading_make(arena, place, type, false, &reading));
	if (text_equal(type, "symbol")) {
		field->kind = VALUE_SYMBOL;
	} else if (reading.form == FORM_NUMBER) {
		field->kind = mark_value_kind(reading.kind);
		field->bits = reading.bits;
	} else {
		return error_new("%s was recorded as a number, so it cannot be read as %s",
				 field->label, type);
	}
	field->notation = (struct notation){ 0 };
	return NULL;
}

const struct event_field *recorded_field_retype(struct arena *arena, struct column *column,
						const struct event_field *field, const char *type)
{
	auto_error struct error *error = NULL;
	struct event_field *typed;

	if (!field || !type)
		return field;
	typed = arena_copy(arena, field, sizeof(*field));
	if (field_is_of_task(field))
		error = error_new("%s is the task's here, and takes no type", field->label);
	else if (notation_type_find(type))
		error = event_field_retype(typed, notation_type_find(type));
	else
		error = integer_retype(arena, typed, type);
	if (!error)
		return typed;
	column->problem = arena_strdup(arena, error->message);
	return NULL;
}

static struct error *column_check(const struct aggregate *aggregate, const struct column *column,
				  unsigned int roles, const char *side)
{
	struct error *error;

	if (!column->label || column->found_in & roles)
		return NULL;
	if (column->problem)
		return error_new("%s", column->problem);
	if (column == &aggregate->value && text_listed(&aggregate->seen_fields, column->label))
		return error_new("%s is no integer, so it cannot be summed or drawn",
				 column->label);
	error = suggest_among(error_new("there is no field %s in %s", column->label, side),
			      column->label, &aggregate->seen_fields, "fields");
	return roles == ~0U ? task_field_explain(error, column->label) : error;
}

struct error *recorded_check(const struct aggregate *aggregate)
{
	vector_each(feed, &aggregate->feeds) {
		if (!(*feed)->has_matched)
			return suggest_among(
				error_new("the recording holds no event %s", (*feed)->choice.text),
				(*feed)->choice.name.name, &aggregate->seen_events, "events");
		TRY(filter_binding_check((*feed)->filter, &aggregate->bound_operands,
					 &aggregate->seen_fields));
	}
	vector_each(column, &aggregate->columns)
		TRY(column_check(aggregate, column, ~0U, "the recorded events"));
	vector_each(key, &aggregate->keys) {
		TRY(column_check(aggregate, key, 1U << ROLE_START, "--from"));
		TRY(column_check(aggregate, key, 1U << ROLE_END, "--to"));
	}
	return column_check(aggregate, &aggregate->value, ~0U, "the recorded events");
}
