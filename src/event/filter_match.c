/* Decides in user space what the kernel's filters cannot. */
#include <math.h>

#include "ftctl/base/buffer.h"
#include "ftctl/base/text.h"
#include "ftctl/event/filter.h"
#include "ftctl/event/value.h"

/* In this order, && is the lesser of two and || the greater. */
enum truth {
	NO,
	UNKNOWN, /* the value is missing: neither the test nor its negation passes */
	MAYBE,	 /* it depends on what was cut off a path: both pass */
	YES
};

static enum truth truth_of(bool condition)
{
	return condition ? YES : NO;
}

static enum truth negation(enum truth truth)
{
	return truth == YES || truth == NO ? truth_of(truth == NO) : truth;
}

static struct value operand_value(const char *name, const struct event *event)
{
	const struct event_field *field = event_field_find(event->type, name);

	if (field)
		return field_value(field, event);
	if (text_equal(name, "COMM") || text_equal(name, "comm"))
		return (struct value){ VALUE_TEXT, .text = event->comm,
				       .length = strlen(event->comm) };
	if (text_equal(name, "CPU"))
		return (struct value){ VALUE_SIGNED, .number = event->cpu };
	if (text_equal(name, "common_pid"))
		return (struct value){ VALUE_SIGNED, .number = event->tid };
	if (text_equal(name, "common_flags"))
		return (struct value){ VALUE_UNSIGNED, .number = event->flags };
	if (text_equal(name, "common_preempt_count"))
		return (struct value){ VALUE_UNSIGNED, .number = event->preempt_count };
	return (struct value){ .kind = VALUE_UNAVAILABLE };
}

/* Whether a path of which only the end is known can be what the text or the glob says. */
static bool cut_path_may_match(const char *known, const char *wanted, bool is_glob)
{
	const char *end = strchr(wanted, '\0'), *tail = end;
	size_t length = strlen(known);

	while (tail > wanted && !(is_glob && strchr("*?]\\", tail[-1])))
		tail--;
	if (tail == wanted && (size_t)(end - tail) < length)
		return false;
	length = MIN(length, (size_t)(end - tail));
	return text_equal(end - length, strchr(known, '\0') - length);
}

static enum truth cut_path_compare(const struct filter *node, const char *known)
{
	bool is_glob = node->comparison == COMPARE_GLOB;
	const char *wanted = is_glob ? text_skip(node->literal, "!") : node->literal;
	enum truth matches = cut_path_may_match(known, wanted, is_glob) ? MAYBE : NO;

	if (is_glob && *wanted == '*' && text_matches(wanted, known))
		matches = YES;
	if (node->comparison == COMPARE_UNEQUAL || wanted != node->literal)
		return negation(matches);
	return matches;
}

static enum truth address_compare(const struct filter *node, const struct value *value,
				  const struct event *event)
{
	const struct event_field *field = event_field_find(event->type, node->field_name);
	struct cursor address = value_address(value);

	if (field && field->is_array)
		address = field_bytes(field, event);
	if (value->notation.kind == NOTATION_SOCKET)
		address = ip_socket_address(address);
	return truth_of(ip_network_has(node->network, address) ==
			(node->comparison == COMPARE_EQUAL));
}

static enum truth text_compare(const struct filter *node, const struct value *value)
{
	auto_buffer struct buffer text = { 0 };
	const char *glob = text_skip(node->literal, "!");
	bool negated = glob != node->literal;

	/* A string of Go or Rust can hold a NUL. Here it is a byte that only a wildcard matches. */
	for (size_t i = 0; i < value->length; i++)
		buffer_add_char(&text, (char)(value->text[i] ?: '\xff'));
	if (value->cut && value->notation.kind == NOTATION_PATH)
		return cut_path_compare(node, text_skip(buffer_text(&text), PATH_CUT_MARK));
	if (node->comparison != COMPARE_GLOB)
		return truth_of((text_equal(buffer_text(&text), node->literal) && !value->cut) ==
				(node->comparison == COMPARE_EQUAL));
	/* What was cut off may hold the match, and showing too much is the lesser harm. */
	if (value->cut && *glob == '*')
		return truth_of(!negated);
	return truth_of(text_matches(glob, buffer_text(&text)) != negated);
}

static int number_order(const struct filter *node, const struct value *value)
{
	double real = value->is_single ? (float)node->real : node->real;

	if (value->kind == VALUE_FLOAT)
		return THREE_WAY(value->real, real);
	if (value->kind == VALUE_SIGNED)
		return THREE_WAY((int64_t)value->number, (int64_t)node->number);
	if (*node->literal == '-' && node->number)
		return 1;
	return THREE_WAY(value->number, node->number);
}

static enum truth compare(const struct filter *node, const struct event *event)
{
	/* For a value that is less than the literal, equal to it, and greater. */
	static const enum truth results[][3] = {
		[COMPARE_EQUAL] = { NO, YES, NO },    [COMPARE_UNEQUAL] = { YES, NO, YES },
		[COMPARE_AT_MOST] = { YES, YES, NO }, [COMPARE_AT_LEAST] = { NO, YES, YES },
		[COMPARE_LESS] = { YES, NO, NO },     [COMPARE_GREATER] = { NO, NO, YES },
	};
	struct value value = operand_value(node->field_name, event);

	if (value_is_missing(&value) || (value.kind == VALUE_FLOAT && isnan(value.real)))
		return UNKNOWN;
	if (node->network)
		return address_compare(node, &value, event);
	if (value.kind == VALUE_TEXT)
		return text_compare(node, &value);
	if (node->comparison == COMPARE_ANY_BITS || node->comparison == COMPARE_GLOB)
		return truth_of(value.number & node->number);
	return results[node->comparison][1 + number_order(node, &value)];
}

static enum truth evaluate(const struct filter *node, const struct event *event)
{
	enum truth decisive = node->kind == FILTER_AND ? NO : YES, left, right;

	if (node->kind == FILTER_COMPARE)
		return compare(node, event);
	left = evaluate(node->left, event);
	if (node->kind == FILTER_NOT)
		return negation(left);
	if (left == decisive)
		return left;
	right = evaluate(node->right, event);
	return node->kind == FILTER_AND ? MIN(left, right) : MAX(left, right);
}

bool filter_accepts(const struct filter *filter, const struct event *event)
{
	return evaluate(filter, event) >= MAYBE;
}
