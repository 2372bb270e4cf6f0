#include "pushdown.h"

#include "ftctl/base/text.h"
#include "ftctl/kernel/filters.h"
#include "script/model/builtin.h"
#include "script/model/value_type.h"

/* The kernel takes 4096 bytes, of which the capture's own conditions need some. */
#define FILTER_LENGTH_MAX 3000

struct pusher {
	struct arena *arena;
	const char *const *names;
	bool is_exact;
	bool trusts_reads, are_wide;
};

/* A filter takes a char pointer for its string, and a USDT argument may be in memory. */
static bool filter_misreads(const struct cell *cell)
{
	if (!cell->plain)
		return cell->kind == CELL_ROOT && text_after(cell->name, "arg");
	return cell->plain->fetched ||
	       (cell->load.form == LOAD_NUMBER && strstr(cell->plain->c_type, "char"));
}

bool type_holds(const struct value_type *wide, const struct value_type *narrow)
{
	if (!kind_is_number(wide->kind) || !kind_is_number(narrow->kind) || wide->is_boolean)
		return false;
	if (wide->bits == 64 || wide->kind != KIND_INTEGER)
		return true;
	if (wide->is_signed == narrow->is_signed)
		return wide->bits >= narrow->bits;
	return wide->is_signed && wide->bits > narrow->bits;
}

const struct node *node_uncast(const struct node *node)
{
	while (node->kind == NODE_CAST && type_holds(&node->type, &child_of(node, 0)->type))
		node = child_of(node, 0);
	return node;
}

const struct node *node_untest(const struct node *node)
{
	node = node_uncast(node);
	if (node->kind == NODE_CAST && node->type.is_boolean &&
	    kind_is_number(child_of(node, 0)->type.kind))
		return node_untest(child_of(node, 0));
	return node;
}

bool node_is_call(const struct node *node, const char *name)
{
	return node->kind == NODE_CALL && text_equal(node->builtin->name, name);
}

bool node_acts(const struct node *node)
{
	if (node->kind == NODE_CALL)
		return node->type.kind == KIND_VOID || node_is_call(node, "delete");
	return node->kind >= NODE_ASSIGN && node->kind <= NODE_RETURN && node->kind != NODE_BLOCK;
}

struct cell *node_kernel_cell(const struct node *node)
{
	struct cell *cell;

	node = node_uncast(node);
	cell = node->cells.count == 1 ? *node->cells.items : NULL;
	if (!cell)
		return NULL;
	if (node->kind == NODE_LOAD && node->load.is_sure && node->load.form == LOAD_NUMBER &&
	    !node->load.width && !node->type.is_signed)
		return cell;
	if (node->kind != NODE_CELL || cell->load.form == LOAD_BYTES || filter_misreads(cell))
		return NULL;
	return cell;
}

/* A constant, or a cell with constants added. */
static bool is_plain_address(const struct node *node)
{
	node = node_uncast(node);
	if (node->kind == NODE_BINARY && node->op == OP_ADD &&
	    child_of(node, 1)->kind == NODE_NUMBER)
		return is_plain_address(child_of(node, 0));
	return node->kind == NODE_NUMBER || node->kind == NODE_CELL || node_fetched_cell(node);
}

struct cell *node_fetched_cell(const struct node *node)
{
	/* A USDT argument can be in memory. */
	if (node->kind == NODE_CELL && !(*node->cells.items)->plain &&
	    (*node->cells.items)->load.form == LOAD_NUMBER)
		return *node->cells.items;
	if (node->kind == NODE_CELL)
		return node_kernel_cell(node);
	if (node->kind != NODE_LOAD || node->cells.count != 1 || node->load.form == LOAD_BYTES ||
	    !is_plain_address(child_of(node, 0)))
		return NULL;
	return *node->cells.items;
}

/* The cell that is 0 if the node is, and that is equal to it for small numbers; or NULL. */
static const struct cell *cell_of(const struct pusher *pusher, const struct node *node)
{
	const struct cell *cell = node_kernel_cell(node);

	node = node_uncast(node);
	if (cell || !pusher->trusts_reads || node->load.width || node->load.form != LOAD_NUMBER)
		return cell;
	return node_fetched_cell(node);
}

static const char *name_of(const struct pusher *pusher, const struct cell *cell)
{
	static const char *const common[] = {
		[CELL_TID] = "common_pid", [CELL_CPU] = "CPU", [CELL_COMM] = "COMM"
	};

	if (!cell)
		return NULL;
	if (cell->kind <= CELL_COMM)
		return common[cell->kind];
	return pusher->names ? pusher->names[cell->index] : "any";
}

/* The kernel compares with the field's sign, and the script with that of its expression. */
static bool orders_alike(const struct node *comparison, const struct cell *cell, uint64_t constant)
{
	if (comparison->is_signed == cell->is_signed)
		return true;
	if (cell->is_signed)
		return cell->kind <= CELL_CPU && (int64_t)constant >= 0;
	return cell->load.size != 8;
}

/* As in `(int32)retval < 0`, or with a signed member: the bit of a cell that is the node's sign. */
static const char *sign_test_push(const struct pusher *pusher, const struct node *node)
{
	const struct node *left = node_uncast(child_of(node, 0)), *right = child_of(node, 1);
	const struct cell *cell =
		cell_of(pusher, left->kind == NODE_CAST ? child_of(left, 0) : left);
	const char *name = name_of(pusher, cell);

	if (!name || cell->kind < CELL_ROOT || cell->load.form != LOAD_NUMBER ||
	    right->kind != NODE_NUMBER || right->number || !node->is_signed ||
	    !left->type.is_signed || left->type.bits > cell->load.size * 8 ||
	    (node->op != OP_LESS && node->op != OP_AT_LEAST) || cell->is_signed)
		return NULL;
	return arena_printf(pusher->arena,
			    node->op == OP_LESS ? "%s & %" PRIu64 : "!(%s & %" PRIu64 ")", name,
			    UINT64_C(1) << (left->type.bits - 1));
}

static const char *comparison_push(const struct pusher *pusher, const struct node *node)
{
	static const char *const signs[][2] = { { "==", "==" }, { "!=", "!=" }, { "<", ">" },
						{ "<=", ">=" }, { ">", "<" },	{ ">=", "<=" } };
	bool is_turned = child_of(node, 0)->kind <= NODE_STRING;
	const struct node *constant = child_of(node, !is_turned);
	const struct node *other = node_uncast(child_of(node, is_turned));
	const struct cell *cell = cell_of(pusher, other);
	const char *name = name_of(pusher, cell), *sign = signs[node->op - OP_EQUAL][is_turned];
	bool orders = node->op > OP_UNEQUAL;

	if (!name)
		return NULL;
	if (constant->kind == NODE_STRING && constant->type.kind == KIND_STRING) {
		if (cell->kind != CELL_COMM || constant->number > COMM_LENGTH_MAX ||
		    strpbrk(constant->text, "\"\n"))
			return NULL;
		return arena_printf(pusher->arena, "%s %s \"%s\"", name, sign, constant->text);
	}
	if (constant->kind != NODE_NUMBER || cell->load.form != LOAD_NUMBER)
		return NULL;
	/* A load is fetched without its sign. */
	if (other->kind == NODE_LOAD && other->type.is_signed && cell->load.size < 8 &&
	    (orders || constant->number >> (cell->load.size * 8 - 1)))
		return NULL;
	if (cell->kind >= CELL_ROOT &&
	    (pusher->are_wide || (cell->load.size == 8 && !cell->is_signed))) {
		if (orders && node->is_signed)
			return filter_as_signed(pusher->arena, name, sign,
						(int64_t)constant->number);
		return arena_printf(pusher->arena, "%s %s %" PRIu64, name, sign, constant->number);
	}
	if (number_extend(constant->number, cell->load.size * 8, cell->is_signed) !=
		    constant->number ||
	    (orders && !orders_alike(node, cell, constant->number)))
		return NULL;
	return arena_printf(pusher->arena, cell->is_signed ? "%s %s %" PRId64 : "%s %s %" PRIu64,
			    name, sign, constant->number);
}

/* A number as a condition, or some of its bits. */
static const char *truth_push(const struct pusher *pusher, const struct node *node)
{
	bool has_mask = node->kind == NODE_BINARY && node->op == OP_BIT_AND &&
			child_of(node, 1)->kind == NODE_NUMBER;
	const struct cell *cell = cell_of(pusher, has_mask ? child_of(node, 0) : node);
	const char *name = name_of(pusher, cell);

	if (!name || cell->load.form != LOAD_NUMBER)
		return NULL;
	if (!has_mask)
		return arena_printf(pusher->arena, "%s != 0", name);
	if (cell->kind < CELL_ROOT || child_of(node, 1)->number >> (cell->load.size * 8 - 1))
		return NULL;
	return arena_printf(pusher->arena, "%s & %" PRIu64, name, child_of(node, 1)->number);
}

/* NULL passes everything. */
static const char *node_push(struct pusher *pusher, const struct node *node)
{
	const char *left, *right;
	bool was_exact = pusher->is_exact;

	node = node_untest(node);

	if (node->kind == NODE_BINARY && node->op <= OP_AND) {
		left = node_push(pusher, child_of(node, 0));
		right = node_push(pusher, child_of(node, 1));
		if (node->op == OP_AND)
			return filters_both(pusher->arena, left, right);
		return filters_any(pusher->arena, left, right);
	}
	if (node->kind == NODE_UNARY && node->op == OP_NOT) {
		pusher->is_exact = true;
		left = node_push(pusher, child_of(node, 0));
		left = pusher->is_exact ? filter_without(pusher->arena, NULL, left) : NULL;
		pusher->is_exact &= was_exact;
		return left;
	}
	if (node->kind == NODE_BINARY && node->op >= OP_EQUAL && node->op <= OP_AT_LEAST)
		left = comparison_push(pusher, node) ?: sign_test_push(pusher, node);
	else
		left = truth_push(pusher, node);
	pusher->is_exact &= left != NULL;
	return left;
}

static bool has_effects(const struct node *node)
{
	return node_acts(node) || vector_any(child, &node->children, has_effects(*child));
}

const char *predicates_push(struct arena *arena, const struct hook *hook, const char *const *names)
{
	struct pusher pusher = { arena, names, true };
	const char *all = NULL;

	vector_each(action, &hook->actions) {
		const char *own = NULL;

		if (action->predicate && !action->epilogue && !has_effects(action->predicate))
			own = node_push(&pusher, action->predicate);
		all = filters_either(arena, all, own);
		if (!own || strlen(all) > FILTER_LENGTH_MAX)
			return NULL;
	}

	return all;
}

bool clauses_push(struct arena *arena, const clause_list *clauses, const char *const *names,
		  bool are_wide, const char **filter)
{
	struct pusher pusher = { arena, names, true, true, are_wide };

	*filter = NULL;
	vector_each(clause, clauses) {
		const char *own = node_push(&pusher, clause->test);

		*filter = clause->is_negated ? filter_without(arena, *filter, own)
					     : filters_both(arena, *filter, own);
	}
	return pusher.is_exact;
}
