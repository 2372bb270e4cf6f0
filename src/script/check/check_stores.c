/* Maps, and assignments. */
#include "check.h"

#include "ftctl/base/suggest.h"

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

/* In the new dialect, a map's key and its value widen to all that they are given. */
static void map_type_widen(struct checker *checker, struct value_type *known,
			   const struct value_type *seen, bool is_guess)
{
	if (checks_new(checker) && (!is_guess || checker->pass != PASS_CAUTIOUS))
		checker->widenings += type_widen(checker->arena, known, seen);
}

static bool has_referent(const struct value_type *type)
{
	for (size_t i = 0; i < type->count; i++)
		if (has_referent(&type->elements[i]))
			return true;
	return type->referent;
}

static struct error *lasting_require(struct checker *checker, const struct node *node,
				     const struct value_type *type)
{
	if (has_referent(type))
		return check_error(checker, node, "a map cannot keep the address of a variable");
	return NULL;
}

static const char *key_name(struct arena *arena, const struct value_type *key)
{
	if (!key->count)
		return "no key";
	return arena_printf(arena, "the key %s",
			    type_name(arena, key_is_single(key) ? key->elements : key));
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
	TRY(lasting_require(checker, node, &key));
	node->is_checked = true;
	if (!type_learn(checker, &node->map->key, key, checker->guesses > guesses))
		return NULL;
	if (!types_agree(&node->map->key, &key))
		return check_error(checker, node, "%s has %s elsewhere, and %s here", node->text,
				   key_name(checker->arena, &node->map->key),
				   key_name(checker->arena, &key));
	map_type_widen(checker, &node->map->key, &key, checker->guesses > guesses);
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

/* What one entry of stats() gives. */
static struct value_type stats_type(struct arena *arena, const struct script_map *map)
{
	static const char *names[] = { "count", "average", "total" };
	struct value_type elements[] = { type_of_integer(64, false), map_read_type(map),
					 map_read_type(map) };

	return (struct value_type){ KIND_TUPLE, .count = ARRAY_COUNT(names), .names = names,
				    .elements = arena_copy(arena, elements, sizeof(elements)) };
}

struct error *map_read_check(struct checker *checker, struct node *node)
{
	struct error *error;

	TRY(map_keys_check(checker, node));
	error = assigned_require(checker, node);
	if (error && !checks_new(checker))
		return error;
	if (error)
		context_note(checker->script->context, "%s, so it is 0", error->message);
	error_free(error);
	if (node->map->value.kind >= KIND_HIST)
		return check_error(checker, node,
				   "%s holds %s, which can only be printed, and only as a whole",
				   node->text, type_name(checker->arena, &node->map->value));
	node->type = map_read_type(node->map);
	if (node->map->value.kind == KIND_STATS)
		node->type = stats_type(checker->arena, node->map);
	return NULL;
}

/* From hist(x, bits), lhist(x, low, high, step) or tseries(x, step, high). All must agree. */
static struct error *buckets_learn(struct checker *checker, struct script_map *map,
				   const struct node *call)
{
	enum kind kind = call->type.kind, series_kind = KIND_UNKNOWN;
	int64_t low = kind == KIND_LHIST ? (int64_t)child_of(call, 1)->number : 0;
	int64_t high = kind != KIND_HIST ? (int64_t)child_of(call, 2)->number : 0;
	int64_t step = call->children.count > 1 ? (int64_t)child_last(call)->number : 0;

	if (kind == KIND_TSERIES) {
		step = (int64_t)child_of(call, 1)->number;
		series_kind = (enum kind)call->number;
	}
	if (map->has_buckets && (map->low != low || map->high != high || map->step != step ||
				 map->series_kind != series_kind))
		return check_error(checker, call, "%s has other buckets elsewhere", map->name);
	map->series_kind = series_kind;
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

	if (type.kind == KIND_INTEGER && !checks_new(checker))
		type.bits = 64;
	TRY(lasting_require(checker, value, &type));
	if (!type_learn(checker, &map->value, type, is_guess))
		return NULL;
	if (!type_takes(checker, &map->value, &type))
		return check_error(checker, value, "%s holds %s, and this is %s", map->name,
				   type_name(checker->arena, &map->value),
				   type_name(checker->arena, &type));
	/* It was given 0 first, and a pointer later. */
	if (type.kind == KIND_POINTER && map->value.kind == KIND_INTEGER && !is_guess) {
		map->value = type;
		checker->learned++;
		checker->guesses++;
	}
	map_type_widen(checker, &map->value, &type, is_guess);
	target->type = map->value;
	return type.kind >= KIND_HIST ? buckets_learn(checker, map, value) : NULL;
}

/* "x += 1" keeps its operator, so that the keys are worked out once. */
static struct error *update_check(struct checker *checker, struct node *node, bool is_guess)
{
	struct node *target = child_of(node, 0), *value = child_of(node, 1);
	struct node *sum = node_new(checker->program, NODE_BINARY, node->at, .op = node->op);

	if (target->kind == NODE_MAP)
		type_learn(checker, &target->map->value,
			   type_of_integer(64, value->type.is_signed || checks_new(checker)),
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
	if (target->kind == NODE_VARIABLE) {
		variable_update(checker, node, &sum->type, is_guess);
	} else if (target->map->value.kind) {
		map_type_widen(checker, &target->map->value, &sum->type, is_guess);
		node->type = target->map->value;
	}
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
