/*
 * Finds the field that each comparison of a filter is about, and checks the constant against it. A
 * kernel filter can name only an event's fields, so an operand that is none yet becomes a hidden
 * one. 'k:vfs_read count if file->f_flags & 2' gets
 *
 *   count=$arg3:u64 _fth1=+48($arg1):u32    in its definition
 *   _fth1 & 2                               as its filter
 */

#include <ctype.h>

#include "condition.h"
#include "ftctl/base/cursor.h"
#include "ftctl/base/text.h"
#include "ftctl/event/task_fields.h"

#define LITERAL_MAX 255
#define WORDS_MAX 16

static struct error *text_bind(struct arena *arena, struct filter *node, bool is_task_name)
{
	if (node->comparison > COMPARE_UNEQUAL && node->comparison != COMPARE_GLOB)
		return error_new("%s is text, which takes ==, != or ~", node->operand);
	if (strlen(node->literal) > LITERAL_MAX)
		return error_new("a text in a filter may have at most %d bytes", LITERAL_MAX);
	/* The kernel keeps only the start of a task's name. */
	if (is_task_name && !text_is_glob(node->literal))
		node->literal = arena_strndup(arena, node->literal,
					      strnlen(node->literal, COMM_LENGTH_MAX));
	return NULL;
}

static struct error *constant_find(const struct filter *node, int64_t *value)
{
	*value = text_equal(node->literal, "true");
	if (*value || text_equal(node->literal, "false") || text_equal(node->literal, "NULL") ||
	    number_parse_signed(node->literal, value))
		return NULL;
	return error_hint(error_new("'%s' is not a number", node->literal),
			  "a filter compares a field with a constant, never with another field");
}

/* Whether the constant keeps its value in the field's bits. A mask may reach the sign bit. */
static bool constant_fits(const struct filter *node, int64_t value, unsigned int bits,
			  bool is_signed)
{
	bool is_negative = *node->literal == '-' || (is_signed && value < 0);

	if (number_extend(value, bits, is_negative) != (uint64_t)value)
		return false;
	return !is_signed || node->number == (uint64_t)value ||
	       node->comparison == COMPARE_ANY_BITS;
}

static struct error *number_bind(struct arena *arena, struct filter *node,
				 const struct reading *reading)
{
	bool is_signed = reading->kind == MARK_SIGNED, negative = *node->literal == '-';
	int64_t value;
	char *end;

	if (node->comparison == COMPARE_GLOB || node->is_quoted)
		return error_new("%s is a number, and cannot be compared with text", node->operand);
	if (reading->kind == MARK_FLOAT) {
		node->real = strtod(node->literal, &end);
		if (*end || node->comparison == COMPARE_ANY_BITS)
			return error_new("%s is a float: compare it with a number", node->operand);
		return NULL;
	}
	TRY(constant_find(node, &value));
	node->number = number_extend(value, reading->bits, is_signed);
	if (!is_signed &&
	    ((negative && (reading->kind != MARK_HEX || node->comparison > COMPARE_UNEQUAL)) ||
	     (!value && node->comparison == COMPARE_LESS)))
		return error_hint(
			error_new("%s is unsigned, and never below 0", node->operand),
			"read it as signed: %s:s%u; or if it may hold an error, as %s:errno",
			node->operand, MAX(reading->bits, 8), node->operand);
	if (!constant_fits(node, value, reading->bits, is_signed))
		return error_new("%s does not fit the %u bits of %s", node->literal, reading->bits,
				 node->operand);
	node->literal = arena_printf(arena, is_signed ? "%" PRId64 : "%" PRIu64, node->number);
	return NULL;
}

static struct error *enum_explain(const struct probe *probe, const struct filter *node,
				  struct error *error)
{
	const char *problem = probe->context->kernel_types_problem;

	if (error && problem && !probe->target->kind->is_user &&
	    !strstr(error->hint ?: "", "did you mean") && isupper((unsigned char)*node->literal))
		return error_hint(error, "an enum's values have no names: %s", problem);
	return error;
}

/* The reading that says what a field is. Where sites differ in width, any number may occur. */
static struct reading reading_choose(const struct probe *probe, const struct probe_field *field)
{
	struct reading chosen = field->readings[0];

	for (size_t i = 1; i < probe->target->sites.count; i++) {
		const struct reading *other = &field->readings[i];

		if (chosen.unavailable) {
			chosen = *other;
		} else if (!other->unavailable && chosen.kind != MARK_FLOAT &&
			   (other->bits != chosen.bits || other->kind != chosen.kind)) {
			chosen.bits = 64;
			chosen.kind = other->kind == MARK_SIGNED ? MARK_SIGNED : chosen.kind;
		}
	}
	return chosen;
}

static struct error *length_test_add(struct probe *probe, const struct condition *condition,
				     size_t length, string_list *tests)
{
	struct arena *arena = probe->context->arena;
	size_t sites = probe->target->sites.count;
	struct place *places = arena_alloc(arena, sites * sizeof(*places));
	struct probe_field *field;

	for (size_t i = 0; i < sites; i++)
		places[i] = (struct place){ condition->field->readings[i].length->fetch };
	TRY(probe_places_add(probe, NULL, places, NULL, &field));
	field->needs_no_guard = true;
	strings_printf(arena, tests, "%s %s %zu", field->name,
		       condition->node->comparison == COMPARE_GLOB ? ">=" : "==", length);
	return NULL;
}

/*
 * A uprobe reads text as words, so the kernel can only compare words. That does for ==, != and
 * a glob whose only wildcard is a '*' at its end. So 'name == "ab"' is "_fthN == 0x6261", where
 * that field has the three bytes of the text and its NUL. In Go and Rust, the length is tested in
 * place of the NUL.
 */
static struct error *words_bind(struct probe *probe, struct condition *condition)
{
	struct arena *arena = probe->context->arena;
	const struct filter *node = condition->node;
	const struct reading *readings = condition->field->readings;
	size_t length = strlen(node->literal) + !readings->length,
	       sites = probe->target->sites.count;
	struct place *places = arena_alloc(arena, sites * sizeof(*places));
	string_list tests = { 0 };

	if (node->comparison == COMPARE_GLOB) {
		length = strcspn(node->literal, "*?[\\");
		if (!length || *node->literal == '!' || !text_equal(node->literal + length, "*"))
			return NULL;
	}
	for (size_t i = 0; i < sites; i++)
		if (readings[i].unavailable || length > (readings[i].count ?: 8 * WORDS_MAX) ||
		    !readings[i].length != !readings->length)
			return NULL;
	if (readings->length)
		TRY(length_test_add(probe, condition, length, &tests));
	for (size_t at = 0; at < length; at += 8) {
		size_t size = MIN(8, length - at);
		struct probe_field *word;
		char bytes[8] = "";

		for (size_t i = 0; i < sites; i++)
			places[i] =
				(struct place){ fetch_moved(arena, readings[i].fetch, (int64_t)at),
						.bit_size = size * 8, .sum = readings[i].sum };
		TRY(probe_places_add(probe, NULL, places, NULL, &word));
		word->needs_no_guard = true;
		memcpy(bytes, node->literal + at, size);
		strings_printf(arena, &tests, "%s == %#" PRIx64, word->name,
			       bytes_number(bytes, 8));
	}
	condition->text =
		arena_printf(arena, "%s(%s)", node->comparison == COMPARE_UNEQUAL ? "!" : "",
			     text_join(arena, &tests, " && "));
	return NULL;
}

/* A pointer can be meant as an address or as a string. Returns the type that the constant asks for,
 * if the reading has the other; else NULL. */
static const char *pointer_retype(const struct filter *node, bool wants_text,
				  const struct reading *reading)
{
	bool is_pointer = reading->type && reading->type->kind == TYPE_POINTER;
	uint64_t number;

	if (reading->form == FORM_NUMBER)
		is_pointer = reading->bits == kernel_word_bits();
	if (!is_pointer || wants_text == reading_is_string(reading))
		return NULL;
	if (wants_text)
		return "string";
	if (number_parse(node->literal, &number) || text_equal(node->literal, "NULL"))
		return word_type('x');
	return NULL;
}

static bool is_number_word(const char *word)
{
	return *word == '-' || text_equal(word, "NULL") || number_parse(word, &(uint64_t){ 0 });
}

/* A probe has room for few paths, so the filter uses one that is fetched anyway. */
static struct probe_field *path_share(struct probe *probe, struct probe_field *added)
{
	vector_each(entry, &probe->fields) {
		bool is_same = *entry != added;

		for (size_t i = 0; is_same && i < probe->target->sites.count; i++) {
			const struct reading *a = &added->readings[i], *b = &(*entry)->readings[i];

			is_same = a->form == FORM_PATH && b->form == FORM_PATH && !a->sum &&
				  text_equal(a->fetch.text, b->fetch.text) &&
				  a->path->has_mount == b->path->has_mount;
		}
		if (is_same) {
			probe->fields.count--;
			return *entry;
		}
	}
	return added;
}

static struct error *field_bind(struct probe *probe, const char *source, const struct filter *node,
				struct probe_field **field)
{
	bool wants_text = node->is_quoted || node->comparison == COMPARE_GLOB;
	struct probe_field *known = probe_field_find(probe, node->operand);
	field_spec_list specs = { 0 };
	struct reading reading;

	/* "file:path if file != NULL" is about the pointer. */
	if (known && known->notation.kind == NOTATION_PATH && !wants_text &&
	    is_number_word(node->literal))
		known = NULL;
	*field = known;
	if (known && (!known->is_default || !wants_text || known->notation.kind ||
		      reading_is_string(known->readings)))
		return NULL;
	TRY(field_specs_parse(probe->context->arena, source, node->operand_column,
			      node->operand_column + strlen(node->operand), &specs));
	if (specs.count != 1 || specs.items->name)
		return error_hint(error_new("the filter needs one field here"),
				  "tracefs reads values, and does no arithmetic");
	TRY(probe_field_add(probe, specs.items, true, field));
	reading = reading_choose(probe, *field);
	if (!specs.items->type && !(*field)->notation.kind &&
	    (specs.items->type = pointer_retype(node, wants_text, &reading))) {
		probe->fields.count--;
		TRY(probe_field_add(probe, specs.items, true, field));
	}
	/* A field that the user did not choose is shown as the text that the filter takes it for.
	 */
	if (known) {
		known->readings = (*field)->readings;
		known->plain = NULL;
		known->notation = (*field)->notation;
		probe->fields.count--;
		*field = known;
	} else {
		*field = path_share(probe, *field);
	}
	return NULL;
}

/* What every event has, such as tid, unless the probe has something of that name. */
static const struct common_field *common_find(struct probe *probe, const char *operand)
{
	const struct common_field *common = common_field_find(operand);

	if (!common || probe_field_find(probe, operand) ||
	    target_has_name(probe->context, probe->target, operand))
		return NULL;
	return common;
}

static struct error *literal_bind(struct probe *probe, const struct common_field *common,
				  struct condition *condition)
{
	struct arena *arena = probe->context->arena;
	struct filter *node = condition->node;
	struct reading reading = { 0 };
	bool is_task_name;

	if (common) {
		node->field_name = common->name;
		reading.kind = common->bits == 8 ? MARK_UNSIGNED : MARK_SIGNED;
		reading.bits = common->bits;
		if (!common->bits)
			return text_bind(arena, node, true);
		return number_bind(arena, node, &reading);
	}
	assert(condition->field);
	if (node->network)
		return address_bind(probe, condition);
	if (condition->field->notation.kind == NOTATION_PATH && !node->is_quoted &&
	    is_number_word(node->literal))
		return error_hint(error_new("%s is a path, and cannot be compared with a number",
					    node->operand),
				  "test the pointer, without :path");
	if (condition->field->notation.kind == NOTATION_PATH)
		return text_bind(arena, node, false);
	reading = reading_choose(probe, condition->field);
	if (reading.unavailable)
		return error_new("cannot filter by %s: %s", node->operand, reading.unavailable);
	if (reading.form == FORM_NUMBER)
		return number_bind(arena, node, &reading);
	if (!reading_is_string(&reading))
		return error_new("a filter cannot test %s, which is neither a number nor text",
				 node->operand);
	if (field_is_of_task(condition->field->plain) &&
	    number_parse(node->literal, &(uint64_t){ 0 }) && !node->is_quoted)
		return error_hint(
			error_new("%s is a path here, and no id", node->operand),
			"write it as in /proc/PID/cgroup: cgroup == \"/system.slice/db.service\"");
	task_literal_clean(arena, condition->field->plain, node);
	is_task_name = text_before(arena, node->operand, "comm") &&
		       (reading.count == COMM_LENGTH_MAX + 1 || reading.form == FORM_KERNEL);
	TRY(text_bind(arena, node, is_task_name));
	if (reading.length && strcspn(node->literal, "*") > probe->context->string_size)
		return error_hint(
			error_new("only %zu bytes of %s are read, and this text is longer",
				  probe->context->string_size, node->operand),
			"raise --string-size");
	if (reading.form == FORM_TEXT && probe->target->kind->is_user)
		return words_bind(probe, condition);
	return NULL;
}

/* `field` is NULL for what every event has. Translation may have made the node a tree of tests. */
static struct error *tests_bind(struct probe *probe, const struct common_field *common,
				struct probe_field *field, struct filter *node)
{
	struct condition condition = { node, field };

	if (node->kind != FILTER_COMPARE) {
		TRY(tests_bind(probe, common, field, node->left));
		return node->right ? tests_bind(probe, common, field, node->right) : NULL;
	}
	TRY(literal_bind(probe, common, &condition));
	vector_push(probe->context->arena, &probe->conditions, condition);
	return NULL;
}

static struct error *comparison_bind(struct probe *probe, const struct common_field *common,
				     struct probe_field *field, struct filter *node)
{
	struct reading reading;

	if (field) {
		reading = reading_choose(probe, field);
		TRY(enum_explain(probe, node, condition_translate(probe, field, &reading, node)));
	}
	return tests_bind(probe, common, field, node);
}

static struct error *node_bind(struct probe *probe, const char *source, struct filter **slot)
{
	struct filter *node = *slot = arena_copy(probe->context->arena, *slot, sizeof(**slot));
	size_t literal_column = node->literal_column;
	struct probe_field *field = NULL;
	const struct common_field *common;

	if (node->kind != FILTER_COMPARE) {
		TRY(node_bind(probe, source, &node->left));
		return node->right ? node_bind(probe, source, &node->right) : NULL;
	}
	common = common_find(probe, node->operand);
	if (!common)
		TRY(error_at(field_bind(probe, source, node, &field), source,
			     node->operand_column));
	return error_at(comparison_bind(probe, common, field, node), source, literal_column);
}

struct error *probe_filter_add(struct probe *probe, const struct probe_spec *spec)
{
	probe->filter = spec->filter;
	if (probe->filter)
		TRY(node_bind(probe, spec->source, &probe->filter));
	vector_each(condition, &probe->conditions)
		condition->is_misordered = condition->field &&
					   probe_field_is_retyped(probe, condition->field) &&
					   condition->node->comparison > COMPARE_UNEQUAL &&
					   condition->node->comparison != COMPARE_ANY_BITS;
	return NULL;
}
