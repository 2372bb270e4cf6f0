/*
 * Writes a bound filter in the kernel's syntax. The kernel cannot test everything, such as a float,
 * or a glob on a program's text. What it cannot test is left out so that more passes, never less,
 * and the reader tests the whole filter again. With `ratio` a float:
 *
 *   if count > 9 && ratio < 0.5    count > 9
 *   if count > 9 || ratio < 0.5    no filter
 */
#include <ctype.h>

#include "condition.h"
#include "ftctl/base/text.h"
#include "ftctl/event/filter_terms.h"
#include "ftctl/event/task_fields.h"

struct renderer {
	struct probe *probe;
	struct arena *arena;
	const struct probe_event *event;
	bool is_exact;
	const struct filter *beyond_kernel;
};

static const char *number_test_render(struct arena *arena, const struct filter *node)
{
	return arena_printf(arena, "%s %s %s", node->field_name,
			    comparison_symbol(node->comparison), node->literal);
}

static const char *text_test_render(struct arena *arena, const struct filter *node)
{
	const char *literal = node->literal;
	char quote = strchr(literal, '"') ? '\'' : '"';

	/* The kernel takes a pattern that starts with a digit for no glob. */
	if (node->comparison == COMPARE_GLOB && isdigit((unsigned char)*literal))
		literal = arena_printf(arena, "[%c]%s", *literal, literal + 1);
	return arena_printf(arena, "%s %s %c%s%c", node->field_name,
			    comparison_symbol(node->comparison), quote, literal, quote);
}

/*
 * A system call's argument is an unsigned word to the kernel, of which only some may count. A
 * filter has no masks, so an int's "fd == 3" is "!(fd & 0xfffffffc) && fd & 0x1 && fd & 0x2".
 */
static const char *syscall_render(struct arena *arena, const struct event_field *field,
				  const struct filter *node)
{
	uint64_t mask = number_extend(UINT64_MAX, field->bits, false), ones = node->number & mask;

	if (field->bits == field->size * 8 || node->comparison == COMPARE_ANY_BITS)
		return arena_printf(arena, "%s %s %" PRIu64, field->name,
				    comparison_symbol(node->comparison), ones);
	return arena_printf(arena, "%s(%s)", node->comparison == COMPARE_UNEQUAL ? "!" : "",
			    bits_test_text(arena, field->name, mask, ones));
}

/* For an address of IPv4 in a number, which `is_whole` if it has just those four bytes. */
static const char *address_render(struct arena *arena, const struct filter *node, bool is_whole)
{
	uint64_t mask = bytes_number(node->network->mask, IPV4_SIZE);
	uint64_t bits = bytes_number(node->network->bytes, IPV4_SIZE);

	if (is_whole && mask == UINT32_MAX)
		return arena_printf(arena, "%s %s %#" PRIx64, node->field_name,
				    comparison_symbol(node->comparison), bits);
	return arena_printf(arena, "%s(%s)", node->comparison == COMPARE_UNEQUAL ? "!" : "",
			    bits_test_text(arena, node->field_name, mask, bits));
}

/* NULL if the kernel cannot test it. */
static const char *field_test_render(struct renderer *renderer, const struct condition *condition)
{
	const struct probe_field *field = condition->field;
	bool is_defined = renderer->event->is_defined;
	const struct reading *reading = is_defined ? &field->shape : field->readings;
	bool is_window = reading->form == FORM_TEXT && renderer->probe->target->kind->is_user;
	struct filter *node = condition->node;

	node->field_name = probe_field_name(field, renderer->event);
	if (field_is_of_task(field->plain)) {
		renderer->is_exact = false;
		return NULL;
	}
	/* A read that failed leaves a value that the kernel's test takes for real. */
	if (is_defined && (field->guard || field->is_marked || reading->form == FORM_TEXT))
		renderer->is_exact = false;
	if (condition->text)
		return condition->text;
	if (field->notation.kind == NOTATION_PATH ||
	    (node->network && (reading->form != FORM_NUMBER || reading->unavailable))) {
		renderer->is_exact = false;
		renderer->beyond_kernel = node;
		return NULL;
	}
	if (reading_is_string(reading) && !is_window)
		return text_test_render(renderer->arena, node);
	if (is_window || (is_defined && field->is_marked)) {
		renderer->beyond_kernel = node;
		return NULL;
	}
	if (node->network)
		return address_render(renderer->arena, node,
				      is_defined || field->plain->size == IPV4_SIZE);
	if (!is_defined && condition->is_misordered) {
		renderer->is_exact = false;
		return NULL;
	}
	if (!is_defined && probe_field_is_syscall_argument(renderer->probe, field))
		return syscall_render(renderer->arena, field->plain, node);
	return number_test_render(renderer->arena, node);
}

static const char *comparison_render(struct renderer *renderer, const struct filter *node)
{
	vector_each(condition, &renderer->probe->conditions)
		if (condition->node == node && condition->field)
			return field_test_render(renderer, condition);
	if (text_equal(node->field_name, "COMM"))
		return text_test_render(renderer->arena, node);
	return number_test_render(renderer->arena, node);
}

/* NULL lets everything pass. Negations move down to the comparisons, so that this stays true. */
static const char *node_render(struct renderer *renderer, struct filter *node, bool negated,
			       bool nested)
{
	bool needs_both = (node->kind == FILTER_AND) != negated;
	const char *left, *right, *text;

	if (node->kind == FILTER_NOT)
		return node_render(renderer, node->left, !negated, nested);
	if (node->kind == FILTER_COMPARE) {
		text = comparison_render(renderer, node);
		return text && negated ? arena_printf(renderer->arena, "!(%s)", text) : text;
	}
	left = node_render(renderer, node->left, negated, node->left->kind != node->kind);
	right = node_render(renderer, node->right, negated, true);
	if (needs_both && (!left || !right))
		return left ?: right;
	if (!left || !right)
		return NULL;
	text = arena_printf(renderer->arena, "%s %s %s", left, needs_both ? "&&" : "||", right);
	return nested ? arena_printf(renderer->arena, "(%s)", text) : text;
}

struct error *conditions_render(struct probe *probe, struct probe_event *event)
{
	struct renderer renderer = { probe, probe->context->arena, event, true };

	if (!probe->filter)
		return NULL;
	event->filter = node_render(&renderer, probe->filter, false, false);
	if (renderer.beyond_kernel && probe->kernel_decides)
		return error_hint(
			error_new("the kernel cannot test %s, as it must here",
				  renderer.beyond_kernel->operand),
			"it can test integers that every site has alike, and a program's "
			"text with ==, != or ~ \"start*\"; `ftctl trace` can test anything");
	if (!renderer.is_exact && !probe->kernel_decides)
		event->view->recheck = probe->filter;
	return NULL;
}
