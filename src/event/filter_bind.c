/* Ties a filter to the fields that an event has, and writes it as text again. */

#include "ftctl/base/buffer.h"
#include "ftctl/base/number.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/event/filter_terms.h"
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

/* `field` is NULL for what every event has. */
static bool comparison_bind(struct arena *arena, struct filter *node,
			    const struct event_field *field)
{
	const struct common_field *common = node->operand ? common_field_find(node->operand) : NULL;
	bool fits_text = node->comparison == COMPARE_EQUAL || node->comparison == COMPARE_UNEQUAL ||
			 node->comparison == COMPARE_GLOB;
	bool is_integer;
	int64_t number = 0;
	char *end;

	if (node->kind != FILTER_COMPARE)
		return comparison_bind(arena, node->left, field) &&
		       (!node->right || comparison_bind(arena, node->right, field));
	if (!field && !common)
		return false;
	node->field_name = field ? field->name : common->name;
	if (node->network)
		return true;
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

/* A saved filter has the names of the format, and the user's those that are shown. */
static const struct event_field *field_find(const struct event_type *type, const char *name,
					    bool is_saved)
{
	const struct event_field *named = event_field_find(type, name);
	const struct event_field *shown = event_shown_find(type, name);

	return is_saved ? (named ?: shown) : (shown ?: named);
}

/* `field` may come back NULL. An operand may have a type, as in "ret:errno". */
static struct error *operand_translate(struct arena *arena, struct filter *node,
				       const struct event_type *type,
				       const struct event_field **field)
{
	const char *colon = strrchr(node->operand, ':'), *name = node->operand;
	const struct notation_type *cast =
		colon ? notation_type_find(text_skip_blanks(colon + 1)) : NULL;
	struct event_field typed;

	if (cast)
		name = text_trim(arena, arena_strndup(arena, name, colon - name));
	*field = field_find(type, name, node->is_raw) ?: task_field_of_type(type, name);
	if (!*field)
		return NULL;
	if ((*field)->number && !node->is_quoted && node->comparison != COMPARE_GLOB)
		*field = (*field)->number;
	typed = **field;
	if (cast)
		TRY(event_field_retype(&typed, cast));
	if (typed.kind == VALUE_TEXT && !notation_is_address(typed.notation))
		return NULL;
	/* A program's text is fetched as words, and has a mark. */
	if (typed.mark && typed.is_array && typed.element_size != 1)
		return NULL;
	return comparison_translate(arena, node,
				    &(struct operand_terms){ typed.notation, typed.kind, typed.bits,
							     typed.bits != (*field)->bits ||
								     (*field)->kind == VALUE_SIGNED,
							     typed.is_array });
}

/* Under this key `bound` has why no type suits the comparison, or else `suited`. */
static const char *outcome_key(struct arena *arena, const struct filter *node)
{
	return arena_printf(arena, "%s\n%d%s", node->operand, node->comparison, node->literal);
}

static const struct error suited;

static void error_release(void *error)
{
	error_free(error);
}

struct filter *filter_bind(struct arena *arena, const struct filter *filter,
			   const struct event_type *type, struct map *bound)
{
	struct filter *node = filter ? arena_copy(arena, filter, sizeof(*filter)) : NULL;
	const struct event_field *field;
	struct error *error;

	if (!node)
		return NULL;
	node->left = filter_bind(arena, filter->left, type, bound);
	node->right = filter_bind(arena, filter->right, type, bound);
	if (node->kind != FILTER_COMPARE)
		return node;
	error = operand_translate(arena, node, type, &field);
	if (!error && comparison_bind(arena, node, field)) {
		map_put(arena, bound, filter->operand, node);
		map_put(arena, bound, outcome_key(arena, filter), &suited);
		return node;
	}
	if (error)
		arena_defer(arena, error_release, error);
	if (error && !map_get(bound, outcome_key(arena, filter)))
		map_put(arena, bound, outcome_key(arena, filter), error);
	*node = *filter;
	node->field_name = "";
	return node;
}

struct error *filter_binding_check(const struct filter *node, const struct map *bound,
				   const string_list *fields)
{
	auto_arena struct arena *arena = arena_new();
	const struct error *outcome;

	if (!node)
		return NULL;
	TRY(filter_binding_check(node->left, bound, fields));
	TRY(filter_binding_check(node->right, bound, fields));
	if (node->kind != FILTER_COMPARE)
		return NULL;
	outcome = map_get(bound, outcome_key(arena, node));
	if (outcome && outcome->hint)
		return error_hint(error_new("%s", outcome->message), "%s", outcome->hint);
	if (outcome && outcome != &suited)
		return error_new("%s", outcome->message);
	if (map_get(bound, node->operand))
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
