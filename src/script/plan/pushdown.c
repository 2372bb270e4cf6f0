#include "pushdown.h"

#include "ftctl/base/text.h"
#include "ftctl/kernel/filters.h"
#include "script/model/builtin.h"

/* The kernel takes 4096 bytes, of which the capture's own conditions need some. */
#define FILTER_LENGTH_MAX 3000

struct pusher {
	struct arena *arena;
	const char *const *names;
	bool is_exact;
};

/* A filter takes a char pointer for its string, and a USDT argument may be in memory. */
static bool filter_misreads(const struct cell *cell)
{
	if (!cell->plain)
		return cell->kind == CELL_ROOT && text_after(cell->name, "arg");
	return cell->plain->fetched ||
	       (cell->load.form == LOAD_NUMBER && strstr(cell->plain->c_type, "char"));
}

struct cell *node_kernel_cell(const struct node *node)
{
	struct cell *cell = node->cells.count == 1 ? *node->cells.items : NULL;

	if (node->kind == NODE_CAST && node->type.bits == 64 && node->type.kind != KIND_ARRAY &&
	    !node->type.is_boolean)
		return node_kernel_cell(child_of(node, 0));
	if (!cell)
		return NULL;
	if (node->kind == NODE_LOAD && node->load.is_sure && node->load.form == LOAD_NUMBER &&
	    !node->load.width && !node->type.is_signed)
		return cell;
	if (node->kind != NODE_CELL || cell->load.form == LOAD_BYTES || filter_misreads(cell))
		return NULL;
	return cell;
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

static const char *comparison_push(const struct pusher *pusher, const struct node *node)
{
	static const char *const signs[][2] = { { "==", "==" }, { "!=", "!=" }, { "<", ">" },
						{ "<=", ">=" }, { ">", "<" },	{ ">=", "<=" } };
	bool is_turned = child_of(node, 0)->kind <= NODE_STRING;
	const struct node *constant = child_of(node, !is_turned);
	const struct cell *cell = node_kernel_cell(child_of(node, is_turned));
	const char *name = name_of(pusher, cell), *sign = signs[node->op - OP_EQUAL][is_turned];

	if (!name)
		return NULL;
	if (constant->kind == NODE_STRING && constant->type.kind == KIND_STRING) {
		if (cell->kind != CELL_COMM || constant->number > COMM_LENGTH_MAX ||
		    strpbrk(constant->text, "\"\n"))
			return NULL;
		return arena_printf(pusher->arena, "%s %s \"%s\"", name, sign, constant->text);
	}
	if (constant->kind != NODE_NUMBER || number_extend(constant->number, cell->load.size * 8,
							   cell->is_signed) != constant->number)
		return NULL;
	if (node->op > OP_UNEQUAL && !orders_alike(node, cell, constant->number))
		return NULL;
	return arena_printf(pusher->arena, cell->is_signed ? "%s %s %" PRId64 : "%s %s %" PRIu64,
			    name, sign, constant->number);
}

/* NULL passes everything. */
static const char *node_push(struct pusher *pusher, const struct node *node)
{
	const struct cell *cell = node_kernel_cell(node);
	const char *left, *right;
	bool was_exact = pusher->is_exact;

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
	left = name_of(pusher, cell) ? arena_printf(pusher->arena, "%s != 0", name_of(pusher, cell))
				     : NULL;
	if (node->kind == NODE_BINARY && node->op >= OP_EQUAL && node->op <= OP_AT_LEAST)
		left = comparison_push(pusher, node);
	pusher->is_exact &= left != NULL;
	return left;
}

static bool has_effects(const struct node *node)
{
	vector_each(child, &node->children)
		if (has_effects(*child))
			return true;
	return node->kind == NODE_ASSIGN ||
	       (node->kind == NODE_CALL &&
		(node->type.kind == KIND_VOID || text_equal(node->builtin->name, "delete")));
}

const char *predicates_push(struct arena *arena, const struct hook *hook, const char *const *names,
			    bool *is_exact)
{
	struct pusher pusher = { arena, names, true };
	const char *all = NULL;

	*is_exact = hook->actions.count == 1 && !hook->actions.items->predicate;
	vector_each(action, &hook->actions) {
		const char *own = NULL;

		if (action->predicate && !action->epilogue && !has_effects(action->predicate))
			own = node_push(&pusher, action->predicate);
		all = filters_either(arena, all, own);
		if (!own || strlen(all) > FILTER_LENGTH_MAX)
			return NULL;
	}
	*is_exact = pusher.is_exact && hook->actions.count == 1;
	return all;
}
