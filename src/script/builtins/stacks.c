/* kstack and ustack. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "builtins.h"
#include "ftctl/base/escape.h"

#define FRAME_LIMIT 127

/* The arguments are a style, a number of frames, or both. */
static struct error *stack_check(struct checker *checker, struct node *node)
{
	const char *style = checker->script->config.stack_mode;

	if (hook_is_timer(checker->hook))
		return check_error(checker, node,
				   "%s has no stack worth taking: it runs in ftctl itself",
				   checker->action->name);
	node->number = FRAME_LIMIT;
	vector_each(entry, &node->children) {
		struct node *argument = *entry;

		if (argument->kind == NODE_NAME &&
		    strstr(" bpftrace perf raw ",
			   arena_printf(checker->arena, " %s ", argument->text))) {
			style = argument->text;
			continue;
		}
		TRY(integer_check(checker, argument));
		if (argument->kind != NODE_NUMBER)
			return check_error(checker, argument,
					   "a stack takes a constant number of frames, or one of "
					   "bpftrace, perf and raw");
		node->number = argument->number;
	}
	*(*node->text == 'k' ? &checker->hook->wants_kstack : &checker->hook->wants_ustack) = true;
	node->text = style;
	node->children.count = 0;
	return NULL;
}

static void frame_line_add(struct buffer *out, const struct frame *frame, char style)
{
	if (style != 'b')
		buffer_printf(out, "%s%" PRIx64 "%s", style == 'p' ? "\t" : "", frame->address,
			      style == 'p' ? " " : "");
	if (style != 'r' && frame->name && !frame->names_file) {
		escape_terminal(out, frame->name, strlen(frame->name));
		buffer_printf(out, "+%" PRIu64, frame->offset);
	} else if (style != 'r') {
		buffer_add_hex(out, frame->address);
	}
	buffer_add_char(out, '\n');
}

static struct datum stack_run(struct machine *machine, const struct node *node)
{
	const struct stack *stack =
		*node->builtin->name == 'k' ? machine->event->kstack : machine->event->ustack;
	auto_buffer struct buffer lines = { 0 };

	for (size_t i = 0; i < MIN(stack->count, node->number); i++)
		frame_line_add(&lines, &stack->frames[i], *node->text);
	machine->cut_stacks += stack->is_cut && node->number > stack->count;
	return datum_keep(machine, lines.data, lines.length);
}

const struct builtin stack_builtins[] = {
	{ "kstack", "?__", KIND_STACK, stack_check, stack_run },
	{ "ustack", "?__", KIND_STACK, stack_check, stack_run },
	{ 0 },
};
