#include "effects.h"

#include "ftctl/base/text.h"
#include "pushdown.h"
#include "samples.h"
#include "script/model/builtin.h"

/* Each is a trigger or several, and takes a moment to add and to remove. */
#define EFFECTS_MAX 8
/* Variables that are made of one another could give a tree of any size. */
#define INLINED_NODES_MAX 200

struct walk {
	struct arena *arena;
	struct summing *summing;
	struct node **values; /* by variable; NULL if it depends on the way that was taken */
	size_t variable_count;
	const struct node *start; /* the entry that the hook reads, such as @start[tid]; or NULL */
};

/* The conditions that hold at a statement. */
struct way {
	clause_list clauses;
	struct clause guard;
	bool lacks_start;
	bool is_dead; /* by a constant condition, or after `return` */
	bool is_branch;
};

static void obstacle_note(struct walk *walk, const char *obstacle)
{
	walk->summing->obstacle = walk->summing->obstacle ?: obstacle;
}

/* Whether it is the entry that the hook has read before, if any. */
static void start_note(struct walk *walk, const struct node *entry)
{
	cell_list keys, known;

	if (!start_keys_find(walk->arena, entry, &keys))
		obstacle_note(walk, arena_printf(walk->arena, "it uses %s", entry->map->name));
	walk->start = walk->start ?: entry;
	start_keys_find(walk->arena, walk->start, &known);
	if (entry->map != walk->start->map || keys.count != known.count ||
	    (keys.count && memcmp(keys.items, known.items, keys.count * sizeof(void *)) != 0))
		obstacle_note(walk, "it reads two entries of maps");
}

static struct node *expression_inline(struct walk *walk, const struct node *node);

static size_t node_size(const struct node *node)
{
	size_t size = 1;

	vector_each(child, &node->children)
		size += node_size(*child);
	return size;
}

/* A copy with the values of the variables put in. */
static struct node *children_inline(struct walk *walk, const struct node *node)
{
	struct node *copy = arena_copy(walk->arena, node, sizeof(*node));

	copy->children = (node_list){ 0 };
	vector_each(child, &node->children)
		vector_push(walk->arena, &copy->children, expression_inline(walk, *child));
	if (!walk->summing->obstacle && node_size(copy) > INLINED_NODES_MAX)
		obstacle_note(walk, "an expression is too large for the kernel");
	return copy;
}

static struct node *expression_inline(struct walk *walk, const struct node *node)
{
	struct node *copy;

	if (node->kind == NODE_VARIABLE && walk->values[node->number])
		return walk->values[node->number];
	copy = children_inline(walk, node);
	if (node->kind == NODE_VARIABLE)
		obstacle_note(walk, "a variable is set in a branch, or by delete()");
	if (node_acts(node))
		obstacle_note(walk, "an expression does more than to give a value");
	if (node->kind != NODE_MAP || walk->summing->obstacle)
		return copy;
	start_note(walk, copy);
	if (vector_any(effect, &walk->summing->effects, effect->kind == EFFECT_END))
		obstacle_note(walk, arena_printf(walk->arena, "it reads %s after delete()",
						 node->map->name));
	return copy;
}

/* Whether the test is that an entry is there, or with `is_negated` turned, that it is not. */
static bool tests_start(const struct node *test, bool *is_negated)
{
	if (node_is_call(test, "has_key"))
		return true;
	if (test->kind == NODE_BINARY && child_of(test, 1)->kind == NODE_NUMBER &&
	    !child_of(test, 1)->number &&
	    (test->op == OP_EQUAL || test->op == OP_UNEQUAL || test->op == OP_GREATER)) {
		*is_negated ^= test->op == OP_EQUAL;
		test = child_of(test, 0);
	}
	return node_uncast(test)->kind == NODE_MAP;
}

static void clause_add(struct walk *walk, struct way *way, const struct node *test, bool is_negated)
{
	bool lacks_start = is_negated;

	test = node_untest(test);
	if (test->kind == NODE_UNARY && test->op == OP_NOT) {
		clause_add(walk, way, child_of(test, 0), !is_negated);
	} else if (test->kind == NODE_BINARY && test->op == (is_negated ? OP_OR : OP_AND)) {
		clause_add(walk, way, child_of(test, 0), is_negated);
		clause_add(walk, way, child_of(test, 1), is_negated);
	} else if (test->kind == NODE_NUMBER) {
		way->is_dead |= !test->number != is_negated;
	} else if (!tests_start(test, &lacks_start)) {
		vector_push(walk->arena, &way->clauses, (struct clause){ test, is_negated });
	} else if (lacks_start) {
		way->lacks_start = true;
	} else {
		way->guard = (struct clause){ test, is_negated };
	}
}

static struct way way_fork(struct walk *walk, const struct way *way, const struct node *test,
			   bool is_negated)
{
	struct way fork = *way;

	fork.clauses = (clause_list){ 0 };
	vector_each(clause, &way->clauses)
		vector_push(walk->arena, &fork.clauses, *clause);
	clause_add(walk, &fork, test, is_negated);
	fork.is_branch = true;
	return fork;
}

static void effect_add(struct walk *walk, const struct way *way, struct effect effect)
{
	effect.clauses = way->clauses;
	effect.guard = way->guard;
	if (way->lacks_start || (effect.kind == EFFECT_START && way->guard.test))
		obstacle_note(walk,
			      "the kernel can test only that a start is there, to end its span");
	if (effect.is_span && !way->guard.test)
		obstacle_note(walk, "it does not test that the start is there");
	if (walk->summing->effects.count == EFFECTS_MAX)
		obstacle_note(walk, "it has too many statements");
	vector_push(walk->arena, &walk->summing->effects, effect);
}

static void store_walk(struct walk *walk, const struct way *way, const struct node *node)
{
	struct node *statement = arena_copy(walk->arena, node, sizeof(*node));
	struct node *target = children_inline(walk, child_of(node, 0));
	struct effect effect = { .statement = statement, .map = target->map };

	statement->children = (node_list){ 0 };
	vector_push(walk->arena, &statement->children, target);
	vector_push(walk->arena, &statement->children, expression_inline(walk, child_of(node, 1)));
	if (walk->summing->obstacle)
		return;
	if (statement_adds_sample(statement)) {
		obstacle_note(walk, sample_describe(walk->arena, &effect, &walk->summing->divisor));
	} else if (node->op || !node_is_now(child_of(statement, 1))) {
		obstacle_note(walk,
			      arena_printf(walk->arena, "it assigns to %s", effect.map->name));
	} else if (!start_keys_find(walk->arena, target, &effect.keys)) {
		obstacle_note(walk, "the kernel keeps a start by one to three plain numbers");
	} else {
		effect.kind = EFFECT_START;
		if (walk->start && walk->start->map == effect.map)
			obstacle_note(walk, "it starts a span after it has read one");
	}
	effect_add(walk, way, effect);
}

static void delete_walk(struct walk *walk, const struct way *way, const struct node *node)
{
	struct effect effect = { EFFECT_END, children_inline(walk, node), child_of(node, 0)->map };

	if (walk->summing->obstacle)
		return;
	start_keys_find(walk->arena, child_of(effect.statement, 0), &effect.keys);
	effect_add(walk, way, effect);
}

static void variable_walk(struct walk *walk, const struct way *way, const struct node *node)
{
	const struct node *value = child_find(node, 1);
	struct node **known = &walk->values[child_of(node, 0)->number];

	if (node->op || !value || (node->truncates && !type_holds(&node->type, &value->type))) {
		obstacle_note(walk, "it works out a variable in steps");
	} else if (node_is_call(value, "delete")) {
		/* As in `$_ = delete(...)`, which only keeps bpftrace from warning. */
		delete_walk(walk, way, value);
		*known = NULL;
	} else {
		*known = expression_inline(walk, value);
	}
}

static void statement_walk(struct walk *walk, struct way *way, const struct node *node);

static void branch_walk(struct walk *walk, struct way *way, const struct node *node)
{
	size_t size = walk->variable_count * sizeof(void *);
	struct node **before = arena_copy(walk->arena, walk->values, size + 1);

	statement_walk(walk, way, node);
	for (size_t i = 0; i < walk->variable_count; i++)
		if (walk->values[i] != before[i])
			walk->values[i] = NULL;
}

/* After `if (A) { return; }`, the rest is the other branch. */
static void conditional_walk(struct walk *walk, struct way *way, const struct node *node)
{
	const struct node *test = expression_inline(walk, child_of(node, 0));
	struct way branches[2];

	if (walk->summing->obstacle)
		return;
	for (size_t i = 0; i < 2; i++) {
		branches[i] = way_fork(walk, way, test, i);
		branch_walk(walk, &branches[i], child_of(node, 1 + i));
	}
	if (!branches[0].is_dead && !branches[1].is_dead)
		return;
	if (way->is_branch && node_untest(test)->kind != NODE_NUMBER)
		obstacle_note(walk, "it returns from within two conditions");
	branches[branches[0].is_dead].is_branch = way->is_branch;
	*way = branches[branches[0].is_dead];
}

static void statement_walk(struct walk *walk, struct way *way, const struct node *node)
{
	if (way->is_dead || walk->summing->obstacle)
		return;
	if (node->kind == NODE_BLOCK) {
		vector_each(child, &node->children)
			statement_walk(walk, way, *child);
	} else if (node->kind == NODE_CONDITIONAL) {
		conditional_walk(walk, way, node);
	} else if (node->kind == NODE_RETURN) {
		way->is_dead = true;
	} else if (node->kind == NODE_ASSIGN && child_of(node, 0)->kind == NODE_MAP) {
		store_walk(walk, way, node);
	} else if (node->kind == NODE_ASSIGN || node->kind == NODE_LET) {
		variable_walk(walk, way, node);
	} else if (node_is_call(node, "delete")) {
		delete_walk(walk, way, node);
	} else if (node->kind == NODE_CALL && node_acts(node)) {
		obstacle_note(walk,
			      arena_printf(walk->arena, "it calls %s()", node->builtin->name));
	} else if (node_acts(node)) {
		obstacle_note(walk, "it has a loop");
	} else {
		expression_inline(walk, node);
	}
}

static void action_walk(struct walk *walk, const struct action *action)
{
	struct way way = { 0 };

	walk->variable_count = action->variable_count;
	walk->values = arena_alloc(walk->arena, action->variable_count * sizeof(void *) + 1);
	assert(!action->epilogue);
	if (action->predicate) {
		const struct node *test = expression_inline(walk, action->predicate);

		if (!walk->summing->obstacle)
			clause_add(walk, &way, test, false);
	}
	statement_walk(walk, &way, action->body);
}

static bool has_clause(const struct effect *effect, struct clause wanted)
{
	return vector_any(clause, &effect->clauses,
			  clause->test == wanted.test && clause->is_negated == wanted.is_negated);
}

/* The kernel forgets a start as it reads it, so whatever needs one must lead to the delete(). */
static void end_check(struct walk *walk)
{
	struct summing *summing = walk->summing;

	summing->end = vector_find(effect, &summing->effects, effect->kind == EFFECT_END);
	vector_each(effect, &summing->effects) {
		if (!effect->guard.test)
			continue;
		assert(walk->start);
		if (!summing->end ||
		    vector_any(clause, &summing->end->clauses, !has_clause(effect, *clause)))
			obstacle_note(walk,
				      arena_printf(walk->arena,
						   "it reads %s, and may not delete() that entry",
						   walk->start->map->name));
	}
}

struct summing *effects_find(struct arena *arena, const struct hook *hook)
{
	struct walk walk = { arena, arena_make(arena, struct summing) };

	vector_each(action, &hook->actions)
		action_walk(&walk, action);
	if (!walk.summing->obstacle)
		end_check(&walk);
	return walk.summing;
}
