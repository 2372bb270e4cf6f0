/* Variables: their scopes, and the types that they take from what is assigned. */
#include "check.h"

#include "ftctl/base/number.h"
#include "ftctl/base/suggest.h"

/* In the dialect 0.17 a variable outlives its block, unless `let` or a loop made it. */
static struct script_variable *variable_find(const struct checker *checker, const char *name)
{
	struct script_variable *variable = map_get(&checker->variables_by_name, name);

	while (variable && variable->is_closed && (variable->is_let || checks_new(checker)))
		variable = variable->shadowed;
	return variable;
}

static struct error *variable_new(struct checker *checker, struct node *node,
				  struct value_type type, struct script_variable **variable)
{
	if (checker->variables.count == VARIABLE_LIMIT)
		return check_error(checker, node, "a block may have %d variables", VARIABLE_LIMIT);
	*variable = arena_init(checker->arena, struct script_variable, node->text,
			       checker->variables.count, type,
			       .shadowed = variable_find(checker, node->text));
	if (checks_new(checker))
		(*variable)->key = arena_printf(checker->arena, "%p %p %s", (void *)checker->action,
						(const void *)node->at, node->text);
	map_put(checker->arena, &checker->variables_by_name, node->text, *variable);
	vector_push(checker->arena, &checker->variables, *variable);
	node->number = (*variable)->slot;
	node->type = type;
	return NULL;
}

/* Starts the variable off with what earlier passes have found. */
static void widened_recall(struct checker *checker, struct script_variable *variable)
{
	const struct value_type *known =
		variable->key ? map_get(&checker->widened, variable->key) : NULL;

	if (known && !variable->type.kind)
		variable->type = *known;
	else if (known && types_agree(&variable->type, known))
		type_widen(checker->arena, &variable->type, known);
}

static void variable_widen(struct checker *checker, struct script_variable *variable,
			   const struct value_type *type)
{
	if (!variable->type.kind)
		variable->type = *type;
	else if (!type_widen(checker->arena, &variable->type, type))
		return;
	if (!variable->key || (variable->is_guess && checker->pass == PASS_CAUTIOUS))
		return;
	map_put(checker->arena, &checker->widened, variable->key,
		arena_copy(checker->arena, &variable->type, sizeof(variable->type)));
	checker->widenings += variable->is_read;
}

struct error *variable_declare(struct checker *checker, struct node *node, struct value_type type)
{
	struct script_variable *variable;

	TRY(variable_new(checker, node, type, &variable));
	variable->is_let = true;
	variable->is_guess = checker->guesses > 0;
	widened_recall(checker, variable);
	return NULL;
}

struct error *variable_check(struct checker *checker, struct node *node)
{
	struct script_variable *variable = variable_find(checker, node->text);
	string_list names = { 0 };

	if (!variable && map_get(&checker->variables_by_name, node->text))
		return error_hint(check_error(checker, node,
					      "%.*s is used after the end of its block",
					      (int)strcspn(node->text, " "), node->text),
				  "declare it before that block, with let");

	if (!variable) {
		for (size_t i = 0; checker->pass == PASS_STRICT && i < checker->variables.count;
		     i++)
			vector_push(checker->arena, &names, checker->variables.items[i]->name);
		return suggest_among(check_error(checker, node,
						 "%.*s is used before it is assigned",
						 (int)strcspn(node->text, " "), node->text),
				     node->text, &names, "variables");
	}
	checker->guesses += variable->is_guess;
	variable->is_read = true;
	node->number = variable->slot;
	node->type = variable->type.kind ? variable->type : type_of_integer(64, true);
	return NULL;
}

static bool literal_fits(const struct node *literal, const struct value_type *type)
{
	return number_extend(literal->number, type->bits, type->is_signed) == literal->number &&
	       (literal->type.is_flexible || literal->type.is_signed == type->is_signed);
}

struct error *variable_assign(struct checker *checker, struct node *target, struct node *value,
			      bool is_guess)
{
	struct script_variable *variable = variable_find(checker, target->text);

	if (!variable || (variable->is_closed && !types_agree(&variable->type, &value->type))) {
		TRY(variable_new(checker, target, value->type, &variable));
		widened_recall(checker, variable);
	}
	variable->is_guess |= is_guess;
	if (!variable->type.kind)
		variable_widen(checker, variable, &value->type);
	if (!type_takes(checker, &variable->type, &value->type))
		return check_error(checker, value, "%.*s holds %s, and this is %s",
				   (int)strcspn(target->text, " "), target->text,
				   type_name(checker->arena, &variable->type),
				   type_name(checker->arena, &value->type));
	if (variable->is_declared && variable->type.kind == KIND_INTEGER) {
		if (value->is_literal && !literal_fits(value, &variable->type))
			return check_error(checker, value, "this does not fit the type of %.*s",
					   (int)strcspn(target->text, " "), target->text);
		node_wrap(checker, value, NODE_CAST);
		value->type = variable->type;
	} else if (value->type.kind == KIND_POINTER) {
		variable->type = value->type;
	} else if (checks_new(checker) || value->type.kind == KIND_STRING) {
		variable_widen(checker, variable, &value->type);
	} else if (variable->type.kind == KIND_INTEGER && value->kind != NODE_NUMBER &&
		   value->type.bits > variable->type.bits) {
		variable->type = type_of_integer(value->type.bits, variable->type.is_signed);
	}
	target->number = variable->slot;
	target->type = variable->type;
	return NULL;
}

void variable_update(struct checker *checker, struct node *node, const struct value_type *result,
		     bool is_guess)
{
	struct script_variable *variable = variable_find(checker, child_of(node, 0)->text);

	assert(variable);
	node->truncates = variable->is_declared && variable->type.kind == KIND_INTEGER;
	if (!checks_new(checker) || variable->is_declared)
		return;
	variable->is_guess |= is_guess;
	variable_widen(checker, variable, result);
	node->type = variable->type;
}

/* A copy of an array keeps neither the types of its pointers, nor a way to index its structs. */
static bool is_kept_as_address(const struct type *type)
{
	if (type->kind != TYPE_ARRAY)
		return true;
	return (type->target->kind != TYPE_INTEGER && type->target->kind != TYPE_ENUM) ||
	       (type->target->size > 1 && (!type->size || type->size > ARRAY_BYTES_MAX));
}

struct error *stored_check(struct checker *checker, const struct node *target, struct node *value)
{
	TRY(node_check(checker, value));
	if (target->kind == NODE_VARIABLE && value->type.kind == KIND_OBJECT &&
	    is_kept_as_address(value->type.c))
		return NULL;
	return value_check(checker, value);
}

struct error *let_check(struct checker *checker, struct node *node)
{
	struct node *target = child_of(node, 0), *value;
	bool is_declared = child_last(node)->kind == NODE_TYPE;
	struct value_type type = { KIND_UNKNOWN };
	size_t guesses = checker->guesses;
	struct script_variable *variable;

	if (checks_new(checker) && variable_find(checker, target->text))
		return check_error(checker, target, "%.*s is declared already",
				   (int)strcspn(target->text, " "), target->text);
	if (is_declared)
		TRY(operand_type(checker, child_last(node), &type));
	/* A variable holds an array of integers itself, and not its address. */
	if (type.kind == KIND_OBJECT && type.c->kind == TYPE_ARRAY &&
	    type.c->target->kind == TYPE_INTEGER && type.c->target->size - 1 < 8)
		type = (struct value_type){ KIND_ARRAY, type.c->target->is_signed, type.is_boolean,
					    type.c->target->size * 8, .size = type.c->size };
	node->children.count -= is_declared;
	value = child_find(node, 1);
	if (value)
		TRY(stored_check(checker, target, value));
	TRY(variable_new(checker, target, type, &variable));
	variable->is_let = true;
	variable->is_declared = is_declared;
	if (!is_declared)
		widened_recall(checker, variable);
	node->type = (struct value_type){ KIND_VOID };
	return value ? variable_assign(checker, target, value, checker->guesses > guesses) : NULL;
}
