#include "macros.h"

#include "ftctl/base/text.h"

#define UNROLL_MAX 1000

struct expander {
	struct program *program;
	const string_list *parameters;
	unsigned int depth, serial;
};

/* Puts the call's arguments into a copy of the body, and renames the macro's own variables. */
static void parameters_bind(struct expander *expander, const struct macro *macro,
			    const struct node *call, struct node *node)
{
	struct program *program = expander->program;
	bool is_name =
		node->kind == NODE_NAME || node->kind == NODE_VARIABLE || node->kind == NODE_MAP;

	for (size_t i = 0; i < node->children.count && program->node_count <= NODE_LIMIT; i++) {
		parameters_bind(expander, macro, call, child_of(node, i));
		node->height = MAX(node->height, child_of(node, i)->height + 1);
	}
	for (size_t i = 0; is_name && i < macro->parameters.count; i++) {
		if (!text_equal(node->text, macro->parameters.items[i]))
			continue;
		if (node->kind == NODE_NAME)
			*node = *node_copy(program, child_of(call, i));
		else
			node->text = child_of(call, i)->text;
		return;
	}
	if (node->kind == NODE_VARIABLE)
		node->text = arena_printf(program->arena, "%s %u", node->text, expander->serial);
}

static struct error *call_expand(struct expander *expander, const struct macro *macro,
				 struct node *call)
{
	struct program *program = expander->program;
	struct node *body = node_copy(program, macro->body);

	TRY(node_limits_check(program, call));
	if (call->children.count != macro->parameters.count)
		return node_error(program, call, "the macro %s takes %zu argument%s", call->text,
				  macro->parameters.count, text_plural(macro->parameters.count));
	for (size_t i = 0; i < call->children.count; i++) {
		char sigil = *macro->parameters.items[i];
		const struct node *argument = child_of(call, i);

		if ((sigil == '$' && argument->kind != NODE_VARIABLE) ||
		    (sigil == '@' && !node_is_whole_map(argument)))
			return node_error(program, argument, "%s of the macro %s must be a %s",
					  macro->parameters.items[i], call->text,
					  sigil == '$' ? "variable" : "map");
	}
	expander->serial++;
	parameters_bind(expander, macro, call, body);
	*call = *body;
	return NULL;
}

static struct error *unroll_expand(struct expander *expander, struct node *loop)
{
	struct program *program = expander->program;
	const struct node *count = child_of(loop, 0), *body = child_of(loop, 1);
	uint64_t times = count->kind == NODE_NUMBER ? count->number : 0;
	uint64_t index = count->kind == NODE_PARAMETER ? strtoull(count->text + 1, NULL, 10) : 0;

	if (index && index <= expander->parameters->count &&
	    !number_parse(expander->parameters->items[index - 1], &times))
		times = 0;
	if (!times || times > UNROLL_MAX)
		return node_error(program, count, "unroll() takes a number from 1 to %d",
				  UNROLL_MAX);
	*loop = (struct node){ NODE_BLOCK, .at = loop->at };
	while (times--)
		TRY(node_limits_check(program,
				      node_adopt(program, loop, node_copy(program, body))));
	return NULL;
}

static struct error *node_expand(struct expander *expander, struct node *node)
{
	bool is_name = node->kind == NODE_CALL || node->kind == NODE_NAME;
	const struct macro *macro =
		is_name ? map_get(&expander->program->macros, node->text) : NULL;

	if (++expander->depth > 4 * NESTING_LIMIT + 1)
		return node_error(expander->program, node,
				  "this is nested too deeply: does a macro call itself?");
	if (macro)
		TRY(call_expand(expander, macro, node));
	if (node->kind == NODE_UNROLL)
		TRY(unroll_expand(expander, node));
	TRY(node_limits_check(expander->program, node));
	vector_each(child, &node->children) {
		TRY(node_expand(expander, *child));
		node->height = MAX(node->height, (*child)->height + 1);
	}
	expander->depth--;
	return NULL;
}

struct error *macros_expand(struct program *program, const string_list *parameters)
{
	struct expander expander = { program, parameters };

	vector_each(block, &program->blocks) {
		if (block->predicate)
			TRY(node_expand(&expander, block->predicate));
		TRY(node_expand(&expander, block->body));
	}
	return NULL;
}
