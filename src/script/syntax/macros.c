#include "macros.h"

#include "ftctl/base/text.h"

#define UNROLL_MAX 1000

struct expander {
	struct program *program;
	const string_list *parameters;
	unsigned int depth, serial;
};

/* In "(t *)p", the parameter is in the text of a type. */
static void type_bind(struct program *program, struct node *type, const char *rest,
		      const struct node *argument)
{
	while (argument->kind == NODE_TYPE && argument->children.count && !argument->number)
		argument = child_of(argument, 0);
	if (argument->text && (argument->kind == NODE_TYPE || argument->kind == NODE_NAME)) {
		type->text = arena_printf(program->arena, "%s%s", argument->text, rest);
	} else if (!strchr(rest, '[')) {
		type->text = NULL;
		type->number = strlen(rest);
		node_adopt(program, type, node_copy(program, argument));
	}
}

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
	for (size_t i = 0; node->kind == NODE_TYPE && node->text && i < macro->parameters.count;
	     i++) {
		const char *rest = text_after(node->text, macro->parameters.items[i]);

		if (rest && strchr("*[", *rest)) {
			type_bind(program, node, rest, child_of(call, i));
			return;
		}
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

/* The first argument that is not the variable or the map which the macro asks for; or -1. */
static ssize_t misfit_find(const struct macro *macro, const struct node *call)
{
	for (size_t i = 0; i < call->children.count; i++) {
		char sigil = *macro->parameters.items[i];

		if ((sigil == '$' && child_of(call, i)->kind != NODE_VARIABLE) ||
		    (sigil == '@' && !node_is_whole_map(child_of(call, i))))
			return (ssize_t)i;
	}
	return -1;
}

static size_t sigil_count(const struct macro *macro)
{
	size_t count = 0;

	vector_each(parameter, &macro->parameters)
		count += **parameter == '$' || **parameter == '@';
	return count;
}

/* Of the macros of one name that fit the call, the one that asks the most of it; or NULL. */
static const struct macro *macro_choose(const struct macro *macro, const struct node *call)
{
	const struct macro *best = NULL;

	for (; macro; macro = macro->next)
		if (macro->parameters.count == call->children.count &&
		    misfit_find(macro, call) < 0 &&
		    (!best || sigil_count(macro) > sigil_count(best)))
			best = macro;
	return best;
}

static struct error *misfit_error(const struct program *program, const struct macro *macro,
				  const struct node *call)
{
	const char *parameter;
	ssize_t misfit;

	while (macro->next && macro->parameters.count != call->children.count)
		macro = macro->next;
	if (macro->parameters.count != call->children.count)
		return node_error(program, call, "the macro %s takes %zu argument%s", call->text,
				  macro->parameters.count, text_plural(macro->parameters.count));
	misfit = misfit_find(macro, call);
	assert(misfit >= 0);
	parameter = macro->parameters.items[misfit];
	return node_error(program, child_of(call, misfit), "%s of the macro %s must be a %s",
			  parameter, call->text, *parameter == '$' ? "variable" : "map");
}

static struct error *maps_hygiene_check(const struct program *program, const struct macro *macro,
					const struct node *node)
{
	if (node->kind == NODE_MAP && !text_listed(&macro->parameters, node->text))
		return node_error(program, node, "a macro must get %s as a parameter", node->text);
	vector_each(child, &node->children)
		TRY(maps_hygiene_check(program, macro, *child));
	return NULL;
}

/* An error within the library is shown at the call. */
static void places_move(struct node *node, const char *at)
{
	node->at = at;
	vector_each(child, &node->children)
		places_move(*child, at);
}

/* A body of one expression is that expression, so that a constant stays one. */
static struct error *call_expand(struct expander *expander, const struct macro *macro,
				 struct node *call, bool is_from_library)
{
	struct program *program = expander->program;
	struct node *body = node_copy(program, macro->body);

	TRY(node_limits_check(program, call));
	if (program->dialect == DIALECT_NEW)
		TRY(maps_hygiene_check(program, macro, body));
	if (is_from_library)
		places_move(body, call->at);
	expander->serial++;
	parameters_bind(expander, macro, call, body);
	if (body->yields && body->children.count == 1 && child_of(body, 0)->kind < NODE_ASSIGN)
		body = child_of(body, 0);
	*call = *body;
	return NULL;
}

/* Sets `is_expanded` if the node was a macro's. The script's own come first. */
static struct error *name_expand(struct expander *expander, struct node *node, bool *is_expanded)
{
	struct program *program = expander->program;
	const char *builtin = text_after(node->text, "__builtin_");
	const struct macro *own = builtin ? NULL : map_get(&program->macros, node->text);
	const struct macro *library = map_get(&program->library_macros, builtin ?: node->text);
	const struct macro *chosen = macro_choose(own, node);

	node->text = builtin ?: node->text;
	*is_expanded = chosen || macro_choose(library, node);
	if (*is_expanded)
		return call_expand(expander, chosen ?: macro_choose(library, node), node, !chosen);
	if (own || (library && node->children.count))
		return misfit_error(program, own ?: library, node);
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
	*loop = (struct node){ NODE_BLOCK, .at = loop->at, .is_unrolled = true };
	while (times--)
		TRY(node_limits_check(program,
				      node_adopt(program, loop, node_copy(program, body))));
	return NULL;
}

static struct error *node_expand(struct expander *expander, struct node *node)
{
	bool is_expanded = false;

	if (++expander->depth > 4 * NESTING_LIMIT + 1)
		return node_error(expander->program, node,
				  "this is nested too deeply: does a macro call itself?");
	if (node->kind == NODE_CALL || node->kind == NODE_NAME)
		TRY(name_expand(expander, node, &is_expanded));
	if (is_expanded) {
		TRY(node_expand(expander, node));
		expander->depth--;
		return NULL;
	}
	if (node->kind == NODE_UNROLL)
		TRY(node_expand(expander, child_of(node, 0)) ?: unroll_expand(expander, node));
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
