/* Writes a bound filter in the kernel's syntax. */
#include <ctype.h>
#include <inttypes.h>

#include "condition.h"
#include "ftctl/base/text.h"

struct renderer {
	struct probe *probe;
	struct arena *arena;
	bool is_defined;
	bool is_exact;
	const struct filter *beyond_kernel;
};

static const char *condition_text_render(struct arena *arena, const char *name,
					 const struct filter *node)
{
	const char *literal = node->literal;
	char quote = strchr(literal, '"') ? '\'' : '"';

	/* The kernel takes a pattern that starts with a digit for no glob. */
	if (node->comparison == COMPARE_GLOB && isdigit((unsigned char)*literal))
		literal = arena_printf(arena, "[%c]%s", *literal, literal + 1);
	return arena_printf(arena, "%s %s %c%s%c", name, comparison_symbol(node->comparison), quote,
			    literal, quote);
}

/* A system call's argument is 64 unsigned bits to the kernel, of which only some may count. */
static const char *syscall_render(struct arena *arena, const struct event_field *field,
				  const struct filter *node)
{
	uint64_t mask = number_extend(UINT64_MAX, field->bits, false), ones = node->number & mask;
	string_list tests = { 0 };

	if (field->bits == 64 || node->comparison == COMPARE_ANY_BITS)
		return arena_printf(arena, "%s %s %" PRIu64, field->name,
				    comparison_symbol(node->comparison), ones);
	if (ones != mask)
		vector_push(arena, &tests,
			    arena_printf(arena, "!(%s & %#" PRIx64 ")", field->name, mask & ~ones));
	for (; ones; ones &= ones - 1)
		vector_push(arena, &tests,
			    arena_printf(arena, "%s & %#" PRIx64, field->name, ones & -ones));
	return arena_printf(arena, "%s(%s)", node->comparison == COMPARE_UNEQUAL ? "!" : "",
			    text_join(arena, &tests, " && "));
}

static const char *field_render(struct renderer *renderer, const struct condition *condition)
{
	const struct probe_field *field = condition->field;
	const struct filter *node = condition->node;
	struct arena *arena = renderer->arena;
	bool is_text = reading_is_string(renderer->is_defined ? &field->shape : field->readings);

	if (renderer->is_defined) {
		/* A read that failed leaves a value that the kernel's test takes for real. */
		renderer->is_exact &=
			!field->guard && !field->is_marked && field->shape.form != FORM_TEXT;
		if (condition->text)
			return condition->text;
		if (is_text ? renderer->probe->target->kind->is_user &&
				      field->shape.form == FORM_TEXT
			    : field->is_marked) {
			renderer->beyond_kernel = node;
			return NULL;
		}
	} else if (!is_text && field->plain->size == 8 && !text_equal(field->plain->name, "ret") &&
		   text_equal(renderer->probe->target->event.system, "syscalls")) {
		return syscall_render(arena, field->plain, node);
	}
	if (is_text)
		return condition_text_render(arena, node->field_name, node);
	return arena_printf(arena, "%s %s %s", node->field_name,
			    comparison_symbol(node->comparison), node->literal);
}

static const char *comparison_render(struct renderer *renderer, struct filter *node)
{
	vector_each(condition, &renderer->probe->conditions) {
		if (condition->node != node || !condition->field)
			continue;
		node->field_name = renderer->is_defined ? condition->field->name
							: condition->field->plain->name;
		return field_render(renderer, condition);
	}
	if (text_equal(node->field_name, "COMM"))
		return condition_text_render(renderer->arena, node->field_name, node);
	return arena_printf(renderer->arena, "%s %s %s", node->field_name,
			    comparison_symbol(node->comparison), node->literal);
}

/* NULL lets everything pass. Negations move down to the comparisons, so that this stays true. */
static const char *node_render(struct renderer *renderer, struct filter *node, bool negated,
			       bool nested)
{
	bool needs_both = (node->kind == FILTER_AND) != negated;
	const char *left, *right;

	if (node->kind == FILTER_NOT)
		return node_render(renderer, node->left, !negated, nested);
	if (node->kind == FILTER_COMPARE) {
		left = comparison_render(renderer, node);
		return left && negated ? arena_printf(renderer->arena, "!(%s)", left) : left;
	}
	left = node_render(renderer, node->left, negated, node->left->kind != node->kind);
	right = node_render(renderer, node->right, negated, true);
	if (!left || !right)
		return needs_both ? left ?: right : NULL;
	return arena_printf(renderer->arena, nested ? "(%s %s %s)" : "%s %s %s", left,
			    needs_both ? "&&" : "||", right);
}

struct error *conditions_render(struct probe *probe, struct probe_event *event)
{
	struct renderer renderer = { probe, probe->context->arena, event->is_defined, true };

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
