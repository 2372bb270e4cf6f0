#include "weights.h"

#include "ftctl/output/line.h"

void weights_start(struct arena *arena, struct weights *weights)
{
	*weights =
		(struct weights){ arena, { sizeof(struct position) }, { sizeof(struct weight) } };
	dict_defer(arena, &weights->positions);
	dict_defer(arena, &weights->rows);
	buffer_defer(arena, &weights->key);
}

static struct stack stack_keep(struct arena *arena, struct stack stack)
{
	stack.frames =
		stack.count ? arena_copy(arena, stack.frames, stack.count * sizeof(*stack.frames))
			    : NULL;
	return stack;
}

/* A function may be both inlined in a caller and called by it, and only then has an own share. */
static void stack_key_add(struct buffer *key, const struct stack *stack)
{
	stack_lines_add(key, stack);
	buffer_add_char(key, '\0');
	for (size_t i = 0; i < stack->count; i++)
		buffer_add_char(key, (char)stack->frames[i].is_inlined);
}

const struct position *position_keep(struct weights *weights, struct position position)
{
	struct buffer *key = &weights->key;
	size_t known = weights->positions.count;
	struct position *kept;

	key->length = 0;
	stack_key_add(key, &position.user);
	stack_key_add(key, &position.kernel);
	if (position.comm)
		buffer_add(key, position.comm, strlen(position.comm) + 1);
	kept = dict_add(&weights->positions, key->data, key->length);
	if (weights->positions.count > known)
		*kept = (struct position){ position.comm
						   ? arena_strdup(weights->arena, position.comm)
						   : NULL,
					   stack_keep(weights->arena, position.user),
					   stack_keep(weights->arena, position.kernel) };
	return kept;
}

void weight_add(struct weights *weights, enum task_state state, const struct position *position,
		const struct position *waker, uint64_t amount)
{
	const uintptr_t key[] = { state, (uintptr_t)position, (uintptr_t)waker };
	struct weight *row = dict_add(&weights->rows, key, sizeof(key));

	*row = (struct weight){ state, position, waker, row->count + 1, row->amount + amount };
	weights->amounts[state] += amount;
}

static int weight_compare(const void *left, const void *right)
{
	const struct weight *a = *(void *const *)left, *b = *(void *const *)right;

	return THREE_WAY(b->amount, a->amount);
}

pointer_list weights_sorted(const struct weights *weights, struct arena *arena)
{
	pointer_list rows = dict_values(&weights->rows, arena);

	vector_sort(&rows, weight_compare);
	return rows;
}
