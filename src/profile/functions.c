#include "functions.h"

#include "ftctl/base/text.h"
#include "ftctl/output/line.h"

struct summing {
	struct arena *arena;
	struct map by_name[2]; /* the program's, and the kernel's */
	pointer_list all;
};

static bool is_scheduler(const char *name)
{
	return text_matches("*schedule*", name) || text_matches("*cond_resched*", name);
}

static struct function_share *share_of(struct summing *summing, const char *name, bool is_kernel,
				       bool is_inlined)
{
	struct function_share *share = map_get(&summing->by_name[is_kernel], name);

	if (!share) {
		share = arena_init(summing->arena, struct function_share,
				   arena_strdup(summing->arena, name), is_kernel, true);
		map_put(summing->arena, &summing->by_name[is_kernel], share->name, share);
		vector_push(summing->arena, &summing->all, share);
	}
	share->is_inlined &= is_inlined;
	return share;
}

static void total_add(struct function_share *share, const struct weight *weight)
{
	if (share->last == weight)
		return;
	share->last = weight;
	share->total += weight->amount;
	share->totals[weight->state] += weight->amount;
}

/* `*owner` becomes the first function that can be the weight's own, unless it is set. */
static void stack_sum(struct summing *summing, const struct weight *weight, bool is_kernel,
		      struct function_share **owner)
{
	const struct stack *stack = is_kernel ? &weight->position->kernel : &weight->position->user;
	auto_buffer struct buffer name = { 0 };

	for (const struct frame *frame = stack->frames;
	     frame && frame < stack->frames + stack->count; frame++) {
		struct function_share *share;

		name.length = 0;
		frame_name_add(&name, frame);
		if (!*owner && is_kernel && weight->state != STATE_RUNNING &&
		    is_scheduler(buffer_text(&name)))
			continue;
		share = share_of(summing, buffer_text(&name), is_kernel, frame->is_inlined);
		total_add(share, weight);
		if (!*owner && !frame->is_inlined)
			*owner = share;
	}
	if (stack->is_cut && !*owner) {
		*owner = share_of(summing, CUT_FRAME, is_kernel, false);
		total_add(*owner, weight);
	}
}

static int share_compare(const void *left, const void *right)
{
	const struct function_share *a = *(void *const *)left, *b = *(void *const *)right;

	if (a->own != b->own)
		return THREE_WAY(b->own, a->own);
	return THREE_WAY(b->total, a->total) ?: strcmp(a->name, b->name);
}

pointer_list functions_sum(struct arena *arena, const pointer_list *weights)
{
	struct summing summing = { arena };

	vector_each(entry, weights) {
		const struct weight *weight = *entry;
		struct function_share *owner = NULL;

		stack_sum(&summing, weight, true, &owner);
		stack_sum(&summing, weight, false, &owner);
		if (owner)
			owner->own += weight->amount;
	}
	vector_sort(&summing.all, share_compare);
	return summing.all;
}
