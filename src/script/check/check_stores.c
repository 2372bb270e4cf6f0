/* Variables, maps, and assignments to them. */
#include "check.h"

#include "ftctl/base/suggest.h"

/* As in bpftrace 0.17, a variable outlives its block, unless `let` or a loop made it. */
static struct script_variable *variable_find(const struct checker *checker, const char *name)
{
	struct script_variable *variable = map_get(&checker->variables_by_name, name);

	while (variable && variable->is_let && variable->is_closed)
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
	map_put(checker->arena, &checker->variables_by_name, node->text, *variable);
	vector_push(checker->arena, &checker->variables, *variable);
	node->number = (*variable)->slot;
	node->type = type;
	return NULL;
}

struct error *variable_declare(struct checker *checker, struct node *node, struct value_type type)
{
	struct script_variable *variable;

	TRY(variable_new(checker, node, type, &variable));
	variable->is_let = true;
	variable->is_guess = checker->guesses > 0;
	return NULL;
}

struct error *variable_check(struct checker *checker, struct node *node)
{
	const struct script_variable *variable = variable_find(checker, node->text);
	string_list names = { 0 };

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
	node->number = variable->slot;
	node->type = variable->type.kind ? variable->type : type_of_integer(64, true);
	return NULL;
}

static struct error *variable_assign(struct checker *checker, struct node *target,
				     struct node *value, bool is_guess)
{
	struct script_variable *variable = variable_find(checker, target->text);

	if (!variable || (variable->is_closed && !types_agree(&variable->type, &value->type)))
		TRY(variable_new(checker, target, value->type, &variable));
	variable->type = variable->type.kind ? variable->type : value->type;
	if (!types_agree(&variable->type, &value->type))
		return check_error(checker, value, "%.*s holds %s, and this is %s",
				   (int)strcspn(target->text, " "), target->text,
				   type_name(checker->arena, &variable->type),
				   type_name(checker->arena, &value->type));
	if (variable->is_declared && variable->type.kind == KIND_INTEGER) {
		node_wrap(checker, value, NODE_CAST);
		value->type = variable->type;
	} else if (value->type.kind == KIND_POINTER) {
		variable->type = value->type;
	} else if (variable->type.kind == KIND_INTEGER && value->kind != NODE_NUMBER &&
		   value->type.bits > variable->type.bits) {
		variable->type = type_of_integer(value->type.bits, variable->type.is_signed);
	}
	variable->is_guess |= is_guess;
	target->number = variable->slot;
	target->type = variable->type;
	return NULL;
}

/* A variable can stand for a struct in memory. Anything else is read. */
static struct error *stored_check(struct checker *checker, const struct node *target,
				  struct node *value)
{
	TRY(node_check(checker, value));
	if (target->kind == NODE_VARIABLE && value->type.kind == KIND_OBJECT &&
	    type_is_aggregate(value->type.c))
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

	if (is_declared)
		TRY(operand_type(checker, child_last(node), &type));
	node->children.count -= is_declared;
	value = child_find(node, 1);
	if (value)
		TRY(stored_check(checker, target, value));
	TRY(variable_new(checker, target, type, &variable));
	variable->is_let = true;
	variable->is_declared = is_declared;
	node->type = (struct value_type){ KIND_VOID };
	return value ? variable_assign(checker, target, value, checker->guesses > guesses) : NULL;
}

/* Returns false if the type rests on a guess, and it is too early to trust that. */
static bool type_learn(struct checker *checker, struct value_type *known, struct value_type seen,
		       bool is_guess)
{
	if (known->kind)
		return true;
	if (is_guess && checker->pass == PASS_CAUTIOUS)
		return false;
	*known = seen;
	checker->learned++;
	return true;
}

static const char *key_name(struct arena *arena, const struct value_type *key)
{
	if (!key->count)
		return "no key";
	return arena_printf(arena, "the key %s",
			    type_name(arena, key->count == 1 ? key->elements : key));
}

/* Several keys, and one that is a tuple of them, are the same. */
struct error *map_keys_check(struct checker *checker, struct node *node)
{
	struct value_type key = { KIND_TUPLE, .count = node->children.count,
				  .elements = arena_alloc(checker->arena,
							  node->children.count * sizeof(key)) };
	size_t guesses = checker->guesses;

	if (node->kind != NODE_MAP)
		return check_error(checker, node, "a map is needed here, such as @name");
	node->map = script_map_find(checker->script, node->text, node->at);
	for (size_t i = 0; i < key.count; i++) {
		TRY(value_check(checker, child_of(node, i)));
		key.elements[i] = child_of(node, i)->type;
	}
	if (key.count == 1 && key.elements->kind == KIND_TUPLE)
		key = *key.elements;
	if (type_learn(checker, &node->map->key, key, checker->guesses > guesses) &&
	    !types_agree(&node->map->key, &key))
		return check_error(checker, node, "%s has %s elsewhere, and %s here", node->text,
				   key_name(checker->arena, &node->map->key),
				   key_name(checker->arena, &key));
	node->is_checked = true;
	return NULL;
}

static struct error *assigned_require(struct checker *checker, const struct node *node)
{
	struct suggestions suggestions = { .wanted = node->text };

	checker->guesses += !node->map->value.kind;
	/* What assigns it may be in a probe that the filter has left out. */
	if (node->map->value.kind || checker->pass != PASS_STRICT ||
	    checker->script->request->probe_filter)
		return NULL;
	vector_each(map, &checker->script->maps)
		if ((*map)->value.kind)
			suggest_offer(&suggestions, (*map)->name);
	return suggest_hint(check_error(checker, node, "%s is never assigned", node->text),
			    &suggestions);
}

struct error *map_whole_check(struct checker *checker, struct node *node)
{
	if (!node_is_whole_map(node))
		return check_error(checker, node, "a whole map is needed here, such as @name");
	node->map = script_map_find(checker->script, node->text, node->at);
	node->is_checked = true;
	return assigned_require(checker, node);
}

struct value_type map_read_type(const struct script_map *map)
{
	if (!map->value.kind)
		return type_of_integer(64, true);
	if (map->value.kind >= KIND_COUNT)
		return type_of_integer(64, map->value.is_signed);
	return map->value;
}

struct error *map_read_check(struct checker *checker, struct node *node)
{
	TRY(map_keys_check(checker, node));
	TRY(assigned_require(checker, node));
	if (node->map->value.kind >= KIND_STATS)
		return check_error(checker, node,
				   "%s holds %s, which can only be printed, and only as a whole",
				   node->text, type_name(checker->arena, &node->map->value));
	node->type = map_read_type(node->map);
	return NULL;
}

/* Takes the buckets from hist(x, bits) or lhist(x, low, high, step). All calls must agree. */
static struct error *buckets_learn(struct checker *checker, struct script_map *map,
				   const struct node *call)
{
	bool is_linear = call->type.kind == KIND_LHIST;
	int64_t low = is_linear ? (int64_t)child_of(call, 1)->number : 0;
	int64_t high = is_linear ? (int64_t)child_of(call, 2)->number : 0;
	int64_t step = call->children.count > 1 ? (int64_t)child_last(call)->number : 0;

	if (map->has_buckets && (map->low != low || map->high != high || map->step != step))
		return check_error(checker, call, "%s has other buckets elsewhere", map->name);
	map->has_buckets = true;
	map->low = low;
	map->high = high;
	map->step = step;
	return NULL;
}

static struct error *map_assign(struct checker *checker, struct node *target,
				const struct node *value, bool is_guess)
{
	struct script_map *map = target->map;
	struct value_type type = value->type;

	type.bits = type.kind == KIND_INTEGER ? 64 : type.bits;
	if (!type_learn(checker, &map->value, type, is_guess))
		return NULL;
	if (!types_agree(&map->value, &type))
		return check_error(checker, value, "%s holds %s, and this is %s", map->name,
				   type_name(checker->arena, &map->value),
				   type_name(checker->arena, &type));
	/* It was given 0 first, and a pointer later. */
	if (type.kind == KIND_POINTER && map->value.kind == KIND_INTEGER && !is_guess) {
		map->value = type;
		checker->learned++;
		checker->guesses++;
	}
	target->type = map->value;
	return type.kind >= KIND_HIST ? buckets_learn(checker, map, value) : NULL;
}

/* "x += 1" keeps its operator, so that the keys are worked out once. */
static struct error *update_check(struct checker *checker, struct node *node, bool is_guess)
{
	struct node *target = child_of(node, 0), *value = child_of(node, 1);
	struct node *sum = node_new(checker->program, NODE_BINARY, node->at, .op = node->op);

	if (target->kind == NODE_MAP)
		type_learn(checker, &target->map->value, type_of_integer(64, value->type.is_signed),
			   is_guess);
	target->is_checked = false;
	TRY(node_check(checker, target));
	if (!kind_is_number(target->type.kind) ||
	    (target->map && target->map->value.kind >= KIND_COUNT))
		return check_error(checker, node, "this changes an integer, and %s holds %s",
				   target->text,
				   type_name(checker->arena,
					     target->map ? &target->map->value : &target->type));
	TRY(binary_type(checker, node_adopt_two(checker->program, sum, target, value)));
	node->type = target->type;
	node->is_signed = sum->is_signed;
	node->truncates = target->kind == NODE_VARIABLE && target->type.kind == KIND_INTEGER &&
			  variable_find(checker, target->text)->is_declared;
	return NULL;
}

struct error *assign_check(struct checker *checker, struct node *node)
{
	struct node *target = child_of(node, 0), *value = child_of(node, 1);
	size_t guesses;

	if (target->kind != NODE_VARIABLE && target->kind != NODE_MAP)
		return check_error(checker, target, "only a $variable or a @map can be assigned");
	if (target->kind == NODE_MAP)
		TRY(map_keys_check(checker, target));
	guesses = checker->guesses;
	checker->aggregation = target->kind == NODE_MAP && !node->op ? value : NULL;
	TRY(stored_check(checker, target, value));
	if (node->op)
		return update_check(checker, node, checker->guesses > guesses);
	if (target->kind == NODE_MAP)
		return map_assign(checker, target, value, checker->guesses > guesses);
	return variable_assign(checker, target, value, checker->guesses > guesses);
}
