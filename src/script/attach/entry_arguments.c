#include "entry_arguments.h"

#include "ftctl/base/text.h"

struct rewriter {
	struct program *program;
	const char *function;
	struct node *stores; /* the body of the block at the entry */
	string_list names;   /* of the arguments that it saves */
};

/* @NAME[tid, reg("sp") + N] */
static struct node *slot_make(const struct rewriter *rewriter, const char *at, const char *name,
			      bool is_return)
{
	struct program *program = rewriter->program;
	const char *map = arena_printf(program->arena, "@%s of %s at %td", name, rewriter->function,
				       rewriter->stores->at - program->source.text);
	uint64_t popped = is_return ? 0 : arch_host()->stack_argument_start;
	struct node *sp = node_new(program, NODE_CALL, at, .text = "reg");
	struct node *sum = node_new(program, NODE_BINARY, at, .op = OP_ADD);

	node_adopt(program, sp, node_new(program, NODE_STRING, at, .text = "sp"));
	node_adopt_two(program, sum, sp, node_new(program, NODE_NUMBER, at, .number = popped));
	return node_adopt_two(program, node_new(program, NODE_MAP, at, .text = map),
			      node_new(program, NODE_NAME, at, .text = "tid"), sum);
}

static void uses_replace(struct rewriter *rewriter, struct node *node)
{
	struct program *program = rewriter->program;

	vector_each(child, &node->children)
		uses_replace(rewriter, *child);
	if (node->kind != NODE_MEMBER || child_of(node, 0)->kind != NODE_NAME ||
	    !text_equal(child_of(node, 0)->text, "args") || text_equal(node->text, "retval"))
		return;
	if (!text_listed(&rewriter->names, node->text)) {
		struct node *store = node_new(program, NODE_ASSIGN, node->at);

		vector_push(program->arena, &rewriter->names, node->text);
		node_adopt_two(program, store, slot_make(rewriter, node->at, node->text, false),
			       node_copy(program, node));
		node_adopt(program, rewriter->stores, store);
	}
	*node = *slot_make(rewriter, node->at, node->text, true);
}

bool arguments_save(struct program *program, const char *function, struct probe_block *block,
		    struct probe_block *saver)
{
	const char *at = block->body->at;
	struct rewriter rewriter = { program, function, node_new(program, NODE_BLOCK, at) };

	block->body = node_copy(program, block->body);
	block->predicate = node_copy(program, block->predicate);
	block->epilogue = node_new(program, NODE_BLOCK, at);
	uses_replace(&rewriter, block->body);
	if (block->predicate)
		uses_replace(&rewriter, block->predicate);
	saver->body = rewriter.stores;
	vector_each(name, &rewriter.names) {
		struct node *delete = node_new(program, NODE_CALL, at, .text = "delete");

		node_adopt(program, delete, slot_make(&rewriter, at, *name, true));
		node_adopt(program, block->epilogue, delete);
	}
	return rewriter.names.count > 0;
}
