#include "kept_arguments.h"

#include "ftctl/base/text.h"

struct keeping {
	struct program *program;
	const char *function;
	struct node *stores;
	string_list names;
};

static struct node *named(struct program *program, enum node_kind kind, const char *at,
			  const char *text)
{
	struct node *node = node_new(program, kind, at);

	node->text = text;
	return node;
}

static struct node *entry_make(const struct keeping *keeping, const char *at, const char *name,
			       bool is_return)
{
	struct program *program = keeping->program;
	struct node *map =
		named(program, NODE_MAP, at,
		      arena_printf(program->arena, "@%s of %s at %td", name, keeping->function,
				   keeping->stores->at - program->source.text));
	struct node *sum = node_new(program, NODE_BINARY, at),
		    *popped = node_new(program, NODE_NUMBER, at);

	sum->op = OP_ADD;
	popped->number = is_return ? 0 : arch_host()->stack_argument_start;
	node_adopt(program, sum,
		   node_adopt(program, named(program, NODE_CALL, at, "reg"),
			      named(program, NODE_STRING, at, "sp")));
	node_adopt(program, map, named(program, NODE_NAME, at, "tid"));
	return node_adopt(program, map, node_adopt(program, sum, popped));
}

static void uses_replace(struct keeping *keeping, struct node *node)
{
	struct program *program = keeping->program;
	struct node *store;

	vector_each(child, &node->children)
		uses_replace(keeping, *child);
	if (node->kind != NODE_MEMBER || child_of(node, 0)->kind != NODE_NAME ||
	    !text_equal(child_of(node, 0)->text, "args") || text_equal(node->text, "retval"))
		return;
	if (!text_listed(&keeping->names, node->text)) {
		vector_push(program->arena, &keeping->names, node->text);
		store = node_adopt(program, node_new(program, NODE_ASSIGN, node->at),
				   entry_make(keeping, node->at, node->text, false));
		node_adopt(program, keeping->stores,
			   node_adopt(program, store, node_copy(program, node)));
	}
	*node = *entry_make(keeping, node->at, node->text, true);
}

bool arguments_keep(struct program *program, const char *function, struct probe_block *block,
		    struct probe_block *keeper)
{
	struct keeping keeping = { program, function,
				   node_new(program, NODE_BLOCK, block->body->at) };

	block->body = node_copy(program, block->body);
	uses_replace(&keeping, block->body);
	if (block->predicate)
		uses_replace(&keeping, block->predicate = node_copy(program, block->predicate));
	keeper->body = keeping.stores;
	block->epilogue = node_new(program, NODE_BLOCK, block->body->at);
	vector_each(name, &keeping.names)
		node_adopt(program, block->epilogue,
			   node_adopt(program, named(program, NODE_CALL, block->body->at, "delete"),
				      entry_make(&keeping, block->body->at, *name, true)));
	return keeping.names.count > 0;
}
