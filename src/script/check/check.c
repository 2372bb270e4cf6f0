#include "check.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "ftctl/base/text.h"
#include "script/builtins/builtins.h"
#include "script/model/value_type.h"

#define TUPLE_WEIGHT_MAX 4096

void number_become(struct node *node, uint64_t number, bool is_signed)
{
	*node = (struct node){ NODE_NUMBER, .at = node->at, .number = number,
			       .type = type_of_integer(64, is_signed) };
}

void string_become(struct node *node, const char *text)
{
	*node = (struct node){ NODE_STRING, .at = node->at, text, strlen(text),
			       .type = { KIND_STRING } };
}

struct error *value_check(struct checker *checker, struct node *node)
{
	TRY(node_check(checker, node) ?: object_read(checker, node));
	return node->type.kind == KIND_VOID ? check_error(checker, node, "this gives no value")
					    : NULL;
}

struct error *integer_check(struct checker *checker, struct node *node)
{
	TRY(node_check(checker, node));
	if (node->type.kind == KIND_INTEGER || node->type.kind == KIND_POINTER)
		return NULL;
	return check_error(checker, node, "an integer is needed here, and this is %s",
			   type_name(checker->arena, &node->type));
}

struct error *operand_type(struct checker *checker, struct node *operand, struct value_type *type)
{
	struct hook *hook = checker->hook, before = *hook;
	size_t count = hook->cells.count;
	const struct type *named;
	struct error *error;

	if (operand->kind != NODE_TYPE) {
		error = node_check(checker, operand);
		before.cells = hook->cells;
		before.cells.count = count;
		*hook = before;
		*type = operand->type;
		return error;
	}
	if (operand->children.count)
		return operand_type(checker, child_of(operand, 0), type);
	if (text_equal(operand->text, "string") || text_after(operand->text, "string[")) {
		*type = (struct value_type){ KIND_STRING };
		return NULL;
	}
	error = c_type_find(checker->program->types, operand->text, &named);
	if (error)
		return source_blame(&checker->program->source, operand->at, error);
	*type = type_of_c(named);
	type->is_boolean = text_equal(operand->text, "bool");
	return NULL;
}

static struct error *parameter_check(struct checker *checker, struct node *node)
{
	const string_list *parameters = &checker->script->parameters;
	uint64_t index = strtoull(node->text + 1, NULL, 10);
	int64_t value = 0;

	if (node->text[1] == '#')
		value = (int64_t)parameters->count;
	else if (!index)
		return check_error(checker, node, "parameters count from $1");
	else if (index <= parameters->count &&
		 !number_parse_signed(parameters->items[index - 1], &value))
		return error_hint(check_error(checker, node, "%s is '%s', which is no number",
					      node->text, parameters->items[index - 1]),
				  "for a string, write str(%s)", node->text);
	number_become(node, (uint64_t)value, true);
	return NULL;
}

static size_t type_weight(const struct value_type *type, size_t limit)
{
	size_t weight = 1;

	for (size_t i = 0; i < type->count && weight <= limit; i++)
		weight += type_weight(&type->elements[i], limit - weight);
	return weight;
}

/* A tuple that was made from a struct comes with its names. */
static struct error *tuple_check(struct checker *checker, struct node *node)
{
	struct value_type *type = &node->type;

	*type = (struct value_type){
		KIND_TUPLE, .count = node->children.count, .names = type->names,
		.elements = arena_alloc(checker->arena, node->children.count * sizeof(*type))
	};
	for (size_t i = 0; i < type->count; i++) {
		TRY(value_check(checker, child_of(node, i)));
		type->elements[i] = child_of(node, i)->type;
	}
	return type_weight(type, TUPLE_WEIGHT_MAX) > TUPLE_WEIGHT_MAX
		       ? check_error(checker, node, "a tuple may have %d parts", TUPLE_WEIGHT_MAX)
		       : NULL;
}

/* Until the last pass, an error may only be due to a wrong guess. It then counts as one. */
static struct error *attempt(struct checker *checker, struct node *node,
			     struct error *(*check)(struct checker *, struct node *))
{
	struct script_source *source = &checker->program->source;
	bool was_muted = source->is_muted;

	if (checker->pass == PASS_STRICT)
		return check(checker, node);
	source->is_muted = true;
	if (error_drop(check(checker, node))) {
		node->type = (struct value_type){ KIND_VOID };
		checker->guesses++;
	}
	source->is_muted = was_muted;
	return NULL;
}

static struct error *block_check(struct checker *checker, struct node *node)
{
	size_t outer = checker->variables.count;

	node->type = (struct value_type){ KIND_VOID };
	vector_each(statement, &node->children) {
		bool gives_value = node->yields &&
				   statement == &node->children.items[node->children.count - 1];

		TRY(attempt(checker, *statement, node_check));
		TRY(node_limits_check(checker->program, *statement));
		if (gives_value)
			node->type = (*statement)->type;
	}
	for (size_t i = outer; i < checker->variables.count; i++)
		checker->variables.items[i]->is_closed = true;
	return NULL;
}

static struct error *choice_check(struct checker *checker, struct node *node)
{
	struct node *first = child_of(node, 1), *second = child_of(node, 2);
	bool is_statement = first->kind == NODE_BLOCK;

	TRY(integer_check(checker, child_of(node, 0)) ?: node_check(checker, first) ?: node_check(checker, second));
	if (!is_statement)
		TRY(object_read(checker, first) ?: object_read(checker, second));
	node->type = first->type;
	node->type.bits = MAX(first->type.bits, second->type.bits);
	if (types_agree(&first->type, &second->type))
		return NULL;
	node->type = (struct value_type){ KIND_VOID };
	return is_statement ? NULL
			    : check_error(checker, node, "one side of ?: is %s, and the other %s",
					  type_name(checker->arena, &first->type),
					  type_name(checker->arena, &second->type));
}

static struct error *loop_head_check(struct checker *checker, struct node *node)
{
	struct value_type *pair = arena_alloc(checker->arena, 2 * sizeof(*pair));
	struct node *over = child_of(node, 1);

	if (node->kind == NODE_WHILE)
		return integer_check(checker, child_of(node, 0));
	if (node->kind == NODE_FOR_RANGE) {
		TRY(integer_check(checker, over) ?: integer_check(checker, child_of(node, 2)));
		return variable_declare(
			checker, child_of(node, 0),
			type_of_integer(64,
					over->type.is_signed || child_of(node, 2)->type.is_signed));
	}
	TRY(map_whole_check(checker, over));
	if (!over->map->key.count || over->map->value.kind >= KIND_STATS)
		return check_error(checker, over, "a loop needs a map with keys and plain values");
	pair[0] = over->map->key.count == 1 ? over->map->key.elements[0] : over->map->key;
	pair[1] = over->map->value.kind >= KIND_COUNT
			  ? type_of_integer(64, over->map->value.is_signed)
			  : over->map->value;
	return variable_declare(checker, child_of(node, 0),
				(struct value_type){ KIND_TUPLE, .count = 2, .elements = pair });
}

static struct error *loop_check(struct checker *checker, struct node *node)
{
	struct error *error = loop_head_check(checker, node);
	size_t last = checker->variables.count;

	checker->loops++;
	error = error ?: node_check(checker, child_of(node, node->children.count - 1));
	checker->loops--;
	if (!error && node->kind != NODE_WHILE)
		checker->variables.items[last - 1]->is_closed = true;
	return error;
}

static struct error *name_check(struct checker *checker, struct node *node)
{
	bool is_argument;
	int64_t value;

	TRY(argument_check(checker, node, &is_argument));
	if (is_argument)
		return NULL;
	if (builtin_find(node->text) ||
	    !c_constant_find(checker->program->types, node->text, &value))
		return builtin_check(checker, node);
	number_become(node, (uint64_t)value, value < 0);
	return NULL;
}

struct error *node_check(struct checker *checker, struct node *node)
{
	static struct error *(*const checks[])(struct checker *, struct node *) = {
		[NODE_NAME] = name_check,
		[NODE_PARAMETER] = parameter_check,
		[NODE_VARIABLE] = variable_check,
		[NODE_MAP] = map_read_check,
		[NODE_CALL] = builtin_check,
		[NODE_UNARY] = unary_check,
		[NODE_BINARY] = binary_check,
		[NODE_CHOICE] = choice_check,
		[NODE_CAST] = cast_check,
		[NODE_MEMBER] = member_check,
		[NODE_INDEX] = index_check,
		[NODE_TUPLE] = tuple_check,
		[NODE_ASSIGN] = assign_check,
		[NODE_LET] = let_check,
		[NODE_BLOCK] = block_check,
		[NODE_WHILE] = loop_check,
		[NODE_FOR_RANGE] = loop_check,
		[NODE_FOR_MAP] = loop_check,
		[NODE_ELEMENT] = NULL,
	};

	if (node->is_checked)
		return NULL;
	TRY(node_limits_check(checker->program, node));
	if (node->kind == NODE_NUMBER)
		number_become(node, node->number, (int64_t)node->number >= 0);
	else if (node->kind == NODE_STRING)
		string_become(node, node->text);
	else if ((node->kind == NODE_BREAK || node->kind == NODE_CONTINUE) && !checker->loops)
		return check_error(checker, node, "this is outside any loop");
	else if (checks[node->kind])
		TRY(checks[node->kind](checker, node));
	node->type.kind = node->type.kind ?: KIND_VOID;
	node->is_checked = true;
	return NULL;
}

/* With -p, a uprobe is for that process alone. */
static struct node *predicate_make(struct checker *checker)
{
	struct program *program = checker->program;
	const struct action *action = checker->action;
	struct node *own =
		action->written.predicate ? node_copy(program, action->written.predicate) : NULL;
	struct node *test, *both, *pid, *number;

	if (action->provider < PROVIDER_UPROBE || !checker->script->context->pid)
		return own;
	test = node_new(program, NODE_BINARY, action->at);
	both = node_new(program, NODE_BINARY, action->at);
	pid = node_new(program, NODE_NAME, action->at);
	number = node_new(program, NODE_NUMBER, action->at);
	pid->text = "pid";
	number->number = checker->script->context->pid;
	test->op = OP_EQUAL;
	both->op = OP_AND;
	node_adopt(program, node_adopt(program, test, pid), number);
	return own ? node_adopt(program, node_adopt(program, both, test), own) : test;
}

static struct error *action_check(struct checker *checker, struct action *action)
{
	struct program *program = checker->program;

	checker->action = action;
	checker->variables_by_name = (struct map){ 0 };
	checker->variables = (typeof(checker->variables)){ 0 };
	action->predicate = predicate_make(checker);
	action->body = node_copy(program, action->written.body);
	action->epilogue =
		action->written.epilogue ? node_copy(program, action->written.epilogue) : NULL;
	TRY(node_limits_check(program, action->body));
	TRY(action->predicate ? attempt(checker, action->predicate, integer_check) : NULL);
	TRY(node_check(checker, action->body));
	TRY(action->epilogue ? node_check(checker, action->epilogue) : NULL);
	action->variable_count = checker->variables.count;
	return node_limits_check(program, action->body);
}

static struct error *pass_run(struct checker *checker)
{
	checker->guesses = checker->learned = 0;
	vector_each(hook, &checker->script->hooks) {
		checker->hook = *hook;
		(*hook)->cells = (cell_list){ 0 };
		(*hook)->task_tid = NULL;
		vector_each(action, &(*hook)->actions) {
			struct error *error = action_check(checker, action);

			if (error && action->name && (*hook)->target &&
			    (*hook)->target->from_glob && !error->hint)
				error_hint(error, "this is in %s", action->name);
			TRY(error);
		}
	}
	return NULL;
}

/* Each pass works on copies of its own, which all count towards the limit on nodes. */
struct error *script_check(struct script *script)
{
	struct checker checker = { script, &script->program, script->program.arena };

	for (;;) {
		TRY(pass_run(&checker));
		if (!checker.guesses || checker.pass == PASS_STRICT)
			return NULL;
		if (!checker.learned)
			checker.pass++;
	}
}
