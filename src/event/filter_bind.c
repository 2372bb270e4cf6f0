/* Ties a filter to the fields that an event has, and writes it as text again. */

#include "ftctl/base/buffer.h"
#include "ftctl/base/number.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/event/filter.h"
#include "ftctl/event/task_fields.h"

const struct common_field *common_field_find(const char *operand)
{
	static const struct common_field commons[] = {
		{ "comm", "COMM" },
		{ "COMM", "COMM" },
		{ "$comm", "COMM" },
		{ "cpu", "CPU", 32 },
		{ "CPU", "CPU", 32 },
		{ "common_cpu", "CPU", 32 },
		{ "tid", "common_pid", 32 },
		{ "common_pid", "common_pid", 32 },
		{ "common_flags", "common_flags", 8 },
		{ "common_preempt_count", "common_preempt_count", 8 },
	};

	for (size_t i = 0; i < ARRAY_COUNT(commons); i++)
		if (text_equal(operand, commons[i].spelling))
			return &commons[i];
	return NULL;
}

static bool comparison_bind(struct arena *arena, struct filter *node, const struct event_type *type)
{
	const struct common_field *common = common_field_find(node->operand);
	const struct event_field *field = event_field_find(type, node->operand);
	bool fits_text = node->comparison == COMPARE_EQUAL || node->comparison == COMPARE_UNEQUAL ||
			 node->comparison == COMPARE_GLOB;
	bool is_integer;
	int64_t number = 0;
	char *end;

	field = field ?: event_shown_find(type, node->operand);
	field = field ?: task_field_of_type(type, node->operand);
	if (!field && !common)
		return false;
	node->field_name = field ? field->name : common->name;
	task_literal_clean(arena, field, node);
	is_integer = number_parse_signed(node->literal, &number);
	node->number = number;
	node->real = strtod(node->literal, &end);
	if ((text_before(arena, node->operand, "comm") || !field) && !is_integer &&
	    !text_is_glob(node->literal))
		node->literal = arena_strndup(arena, node->literal, COMM_LENGTH_MAX);
	/* A marked field is text or a number only once its record says so. */
	if (field && field->mark)
		return field->is_array || field->kind == VALUE_TEXT ? fits_text : !*end;
	if ((field && field->kind == VALUE_TEXT) || (!field && !common->bits))
		return fits_text;
	return is_integer && node->comparison != COMPARE_GLOB && !(field && field->is_array);
}

struct filter *filter_bind(struct arena *arena, const struct filter *filter,
			   const struct event_type *type, struct map *bound)
{
	struct filter *node = filter ? arena_copy(arena, filter, sizeof(*filter)) : NULL;

	if (!node)
		return NULL;
	node->left = filter_bind(arena, filter->left, type, bound);
	node->right = filter_bind(arena, filter->right, type, bound);
	if (node->kind != FILTER_COMPARE)
		return node;
	if (comparison_bind(arena, node, type))
		map_put(arena, bound, node->operand, node);
	else
		node->field_name = "";
	return node;
}

struct error *filter_binding_check(const struct filter *node, const struct map *bound,
				   const string_list *fields)
{
	if (!node)
		return NULL;
	TRY(filter_binding_check(node->left, bound, fields));
	TRY(filter_binding_check(node->right, bound, fields));
	if (node->kind != FILTER_COMPARE || map_get(bound, node->operand))
		return NULL;
	if (text_listed(fields, node->operand))
		return error_new("%s cannot be compared with %s by %s", node->operand,
				 node->literal, comparison_symbol(node->comparison));
	return task_field_explain(
		suggest_among(error_new("no chosen event has a field %s", node->operand),
			      node->operand, fields, "fields"),
		node->operand);
}

/* Brackets go only where they are needed, as a filter's nesting has a limit. */
static void node_print(struct buffer *out, const struct filter *node, enum filter_kind outer)
{
	bool has_brackets = (node->kind == FILTER_OR && outer != FILTER_OR) ||
			    (node->kind == FILTER_AND && outer == FILTER_NOT);

	buffer_add_if(out, has_brackets, "(");
	if (node->kind == FILTER_COMPARE) {
		const char *mark = strchr(node->literal, '"') ? "'" : "\"";
		const char *quote = node->is_quoted ? mark : "";

		buffer_printf(out, "%s %s %s%s%s", node->field_name,
			      comparison_symbol(node->comparison), quote, node->literal, quote);
	} else if (node->kind == FILTER_NOT) {
		buffer_add_char(out, '!');
		node_print(out, node->left, node->kind);
	} else {
		node_print(out, node->left, node->kind);
		buffer_add_text(out, node->kind == FILTER_AND ? " && " : " || ");
		node_print(out, node->right, node->kind);
	}
	buffer_add_if(out, has_brackets, ")");
}

const char *filter_text(struct arena *arena, const struct filter *filter)
{
	auto_buffer struct buffer out = { 0 };

	node_print(&out, filter, FILTER_OR);
	return arena_strdup(arena, buffer_text(&out));
}
