#include "check.h"

#include "ftctl/base/constants.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "script/syntax/lexer.h"

#define TUPLE_PARTS_MAX 4096

void node_set_number(struct node *node, uint64_t number, bool is_signed)
{
	*node = (struct node){ NODE_NUMBER, .at = node->at, .number = number,
			       .type = type_of_integer(64, is_signed) };
}

void node_set_string(struct node *node, const char *text)
{
	*node = (struct node){ NODE_STRING, .at = node->at, text, strlen(text),
			       .type = type_of_string(strlen(text) + 1) };
}

void node_set_boolean(struct node *node, bool truth)
{
	*node = (struct node){ NODE_NUMBER, .at = node->at, .number = truth,
			       .type = type_of_boolean() };
}

void node_set_literal(struct checker *checker, struct node *node, uint64_t number, bool is_negative)
{
	struct value_type *type = &node->type;

	node_set_number(node, number, is_negative || (int64_t)number >= 0);
	node->is_literal = checks_new(checker);
	if (!node->is_literal || !type->is_signed)
		return;
	type->is_flexible = (int64_t)number >= 0;
	for (type->bits = 8; number_extend(number, type->bits, true) != number;)
		type->bits *= 2;
}

struct error *value_check(struct checker *checker, struct node *node)
{
	TRY(node_check(checker, node));
	TRY(object_read(checker, node));
	if (node->type.kind == KIND_VOID)
		return check_error(checker, node, "this gives no value");
	return NULL;
}

struct error *integer_check(struct checker *checker, struct node *node)
{
	TRY(node_check(checker, node));
	if (node->type.kind == KIND_INTEGER || node->type.kind == KIND_POINTER)
		return NULL;
	return check_error(checker, node, "an integer is needed here, and this is %s",
			   type_name(checker->arena, &node->type));
}

bool word_number(const struct checker *checker, const char *word, uint64_t *number)
{
	return number_parse_signed(word, (int64_t *)number) ||
	       (checks_new(checker) && literal_parse(checker->arena, word, number));
}

/* One that is no number is a string, and one that is not given is 0. */
static struct error *parameter_check(struct checker *checker, struct node *node)
{
	const string_list *parameters = &checker->script->parameters;
	uint64_t index = strtoull(node->text + 1, NULL, 10);
	const char *text = index - 1 < parameters->count ? parameters->items[index - 1] : "0";
	uint64_t value = 0;

	if (node->text[1] == '#')
		node_set_literal(checker, node, parameters->count, false);
	else if (!index)
		return check_error(checker, node, "parameters count from $1");
	else if (word_number(checker, text, &value))
		node_set_literal(checker, node, value, *text == '-' || !checks_new(checker));
	else
		node_set_string(node, text);
	return NULL;
}

static size_t type_part_count(const struct value_type *type, size_t limit)
{
	size_t count = 1;

	for (size_t i = 0; i < type->count && count <= limit; i++)
		count += type_part_count(&type->elements[i], limit - count);
	return count;
}

/* A record, and a tuple that was made from a struct, come with their names. */
static struct error *tuple_check(struct checker *checker, struct node *node)
{
	struct value_type *type = &node->type;

	*type = (struct value_type){
		KIND_TUPLE,
		.count = node->children.count,
		.names = type->names,
		.order = type->order,
		.is_array = type->is_array,
		.elements = arena_alloc(checker->arena, node->children.count * sizeof(*type))
	};
	for (size_t i = 0; i < type->count; i++) {
		TRY(value_check(checker, child_of(node, i)));
		type->elements[i] = child_of(node, i)->type;
	}
	if (type_part_count(type, TUPLE_PARTS_MAX) > TUPLE_PARTS_MAX)
		return check_error(checker, node, "a tuple may have %d parts", TUPLE_PARTS_MAX);
	return NULL;
}

/* Until the last pass, an error may only be due to a wrong guess. It then counts as one. */
static struct error *tentative_check(struct checker *checker, struct node *node,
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
		TRY(tentative_check(checker, *statement, node_check));
		TRY(node_limits_check(checker->program, *statement));
		if (node->yields)
			node->type = (*statement)->type;
	}
	for (size_t i = outer; i < checker->variables.count; i++)
		checker->variables.items[i]->is_closed = true;
	return NULL;
}

/* Only the branch that is chosen has to make sense. */
static struct error *branch_choose(struct checker *checker, struct node *node)
{
	size_t guesses = checker->guesses;

	TRY(integer_check(checker, child_of(node, 0)));
	if (checker->guesses > guesses && checker->pass == PASS_CAUTIOUS)
		return check_error(checker, node, "this needs the type of a map");
	*node = *child_of(node, child_of(node, 0)->number ? 1 : 2);
	return node_check(checker, node);
}

/* A string is true unless it is empty. */
static struct error *condition_check(struct checker *checker, struct node *test)
{
	struct node *empty;

	TRY(node_check(checker, test));
	if (test->type.kind != KIND_STRING)
		return integer_check(checker, test);
	empty = node_new(checker->program, NODE_STRING, test->at, .text = "");
	TRY(node_check(checker, empty));
	node_wrap(checker, test, NODE_BINARY);
	test->op = OP_UNEQUAL;
	node_adopt(checker->program, test, empty);
	return binary_type(checker, test);
}

static struct error *conditional_check(struct checker *checker, struct node *node)
{
	struct node *test = child_of(node, 0), *first = child_of(node, 1),
		    *second = child_of(node, 2);
	bool is_statement = first->kind == NODE_BLOCK;

	if (test->kind == NODE_CALL && text_equal(test->text, "comptime"))
		return branch_choose(checker, node);
	TRY(condition_check(checker, test));
	TRY(node_check(checker, first));
	TRY(node_check(checker, second));
	if (!is_statement) {
		TRY(object_read(checker, first));
		TRY(object_read(checker, second));
	}
	node->type = first->type;
	if (types_agree(&first->type, &second->type)) {
		if (checks_new(checker) || first->type.kind == KIND_STRING)
			type_widen(checker->arena, &node->type, &second->type);
		else
			node->type.bits = MAX(first->type.bits, second->type.bits);
		return NULL;
	}
	node->type = (struct value_type){ KIND_VOID };
	if (is_statement)
		return NULL;
	return check_error(checker, node, "one side of ?: is %s, and the other %s",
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
		struct node *end = child_of(node, 2);
		struct value_type type;

		TRY(integer_check(checker, over));
		TRY(integer_check(checker, end));
		type = type_of_integer(64, over->type.is_signed || end->type.is_signed);
		if (checks_new(checker) && over->type.kind == KIND_INTEGER &&
		    end->type.kind == KIND_INTEGER) {
			type = over->type;
			type_widen(checker->arena, &type, &end->type);
		}
		return variable_declare(checker, child_of(node, 0), type);
	}
	TRY(map_whole_check(checker, over));
	if (!over->map->key.count || over->map->value.kind >= KIND_STATS)
		return check_error(checker, over, "a loop needs a map with keys and plain values");
	pair[0] = key_is_single(&over->map->key) ? over->map->key.elements[0] : over->map->key;
	pair[1] = map_read_type(over->map);
	return variable_declare(checker, child_of(node, 0),
				(struct value_type){ KIND_TUPLE, .count = 2, .elements = pair });
}

static struct error *loop_check(struct checker *checker, struct node *node)
{
	struct error *error = loop_head_check(checker, node);
	size_t last = checker->variables.count;

	checker->loops++;
	error = error ?: node_check(checker, child_last(node));
	checker->loops--;
	if (!error && node->kind != NODE_WHILE)
		checker->variables.items[last - 1]->is_closed = true;
	return error;
}

/* Of the kernel's enums only the one constant is known. */
static const struct type *constant_enum(struct checker *checker, const char *name, int64_t value)
{
	const struct declared_constant *own = map_get(&checker->program->types->constants, name);
	struct type *type;

	if (own)
		return own->type;
	if (header_constant_find(name, &(int64_t){ 0 }))
		return NULL;
	type = arena_init(checker->arena, struct type, TYPE_ENUM, "", 8);
	vector_push(checker->arena, &type->enumerators, (struct enumerator){ name, value });
	return type;
}

static struct error *name_check(struct checker *checker, struct node *node)
{
	const struct type *type;
	int64_t value;

	if (name_is_argument(node->text) && !node->children.count)
		return argument_check(checker, node);
	if (node->kind == NODE_CALL || builtin_find(checker, node->text) ||
	    !c_constant_find(checker->program->types, node->text, &value))
		return builtin_check(checker, node);
	type = constant_enum(checker, node->text, value);
	if (!type && checks_new(checker))
		node_set_literal(checker, node, (uint64_t)value, value < 0);
	else
		node_set_number(node, (uint64_t)value, value < 0);
	node->type.c = type;
	return NULL;
}

static struct error *stray_type_error(struct checker *checker, struct node *node)
{
	return check_error(checker, node, "a value is needed here, and this is a type");
}

struct error *node_check(struct checker *checker, struct node *node)
{
	static struct error *(*const checks[])(struct checker *, struct node *) = {
		[NODE_NAME] = name_check,
		[NODE_PARAMETER] = parameter_check,
		[NODE_VARIABLE] = variable_check,
		[NODE_MAP] = map_read_check,
		[NODE_CALL] = name_check,
		[NODE_TYPE] = stray_type_error,
		[NODE_UNARY] = unary_check,
		[NODE_BINARY] = binary_check,
		[NODE_CONDITIONAL] = conditional_check,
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
		node_set_literal(checker, node, node->number, false);
	else if (node->kind == NODE_STRING)
		node_set_string(node, node->text);
	else if ((node->kind == NODE_BREAK || node->kind == NODE_CONTINUE) && !checker->loops)
		return check_error(checker, node, "this is outside any loop");
	else if (checks[node->kind])
		TRY(checks[node->kind](checker, node));
	node->type.kind = node->type.kind ?: KIND_VOID;
	node->is_checked = true;
	return NULL;
}

/* `pid == A || pid == B`, as a balanced tree, since the depth of an expression is limited. */
static struct node *processes_test_make(struct program *program, const char *at, const int *pids,
					size_t count)
{
	size_t half = count / 2;

	if (count == 1)
		return node_adopt_two(program, node_new(program, NODE_BINARY, at, .op = OP_EQUAL),
				      node_new(program, NODE_NAME, at, .text = "pid"),
				      node_new(program, NODE_NUMBER, at, .number = *pids));
	return node_adopt_two(program, node_new(program, NODE_BINARY, at, .op = OP_OR),
			      processes_test_make(program, at, pids, half),
			      processes_test_make(program, at, pids + half, count - half));
}

/* An action may be for some processes alone. */
static struct node *predicate_make(struct checker *checker)
{
	struct program *program = checker->program;
	const struct action *action = checker->action;
	struct node *own = node_copy(program, action->written.predicate), *test;
	const int_list *pids = &action->pids;
	const char *at = action->at;

	if (!pids->count)
		return own;
	test = processes_test_make(program, at, pids->items, pids->count);
	if (!own)
		return test;
	return node_adopt_two(program, node_new(program, NODE_BINARY, at, .op = OP_AND), test, own);
}

static struct error *action_check(struct checker *checker, struct action *action)
{
	struct program *program = checker->program;

	checker->action = action;
	checker->variables_by_name = (struct map){ 0 };
	checker->variables = (typeof(checker->variables)){ 0 };
	action->predicate = predicate_make(checker);
	action->body = node_copy(program, action->written.body);
	action->epilogue = node_copy(program, action->written.epilogue);
	TRY(node_limits_check(program, action->body));
	if (action->predicate)
		TRY(tentative_check(checker, action->predicate, integer_check));
	TRY(node_check(checker, action->body));
	if (action->epilogue)
		TRY(node_check(checker, action->epilogue));
	action->variable_count = checker->variables.count;
	return node_limits_check(program, action->body);
}

static struct error *pass_run(struct checker *checker)
{
	checker->guesses = checker->learned = checker->widenings = 0;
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
struct error *script_check(struct script *script, const struct builtin *const *builtins)
{
	struct checker checker = { script, &script->program, script->program.arena, builtins };

	for (;;) {
		TRY(pass_run(&checker));
		if (checker.widenings)
			continue;
		if (!checker.guesses || checker.pass == PASS_STRICT)
			return NULL;
		if (!checker.learned)
			checker.pass++;
	}
}
