/* kstack and ustack. */

#include "builtins.h"
#include "ftctl/base/escape.h"
#include "ftctl/request/tick.h"
#include "script/syntax/lexer.h"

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
		    word_is_among(argument->text, "bpftrace perf raw")) {
			style = argument->text;
			continue;
		}
		if (argument->kind == NODE_NAME && text_equal(argument->text, "build_id"))
			return check_error(
				checker, argument,
				"tracefs records a stack as addresses, with no build ids: use raw");
		TRY(integer_check(checker, argument));
		if (argument->kind != NODE_NUMBER)
			return check_error(checker, argument,
					   "a stack takes a constant number of frames, or one of "
					   "bpftrace, perf and raw");
		node->number = argument->number;
	}
	checker->hook->wants_kstack |= text_equal(node->text, "kstack");
	checker->hook->wants_ustack |= text_equal(node->text, "ustack");
	if (text_equal(node->text, "ustack") && text_equal(style, "perf"))
		context_note(
			checker->script->context,
			"in the mode perf a user frame lacks the name of its file, which ftctl "
			"does not keep with it");
	node->text = style;
	node->children.count = 0;
	return NULL;
}

/* `style` is the first letter of bpftrace, perf or raw. */
static void frame_line_add(struct buffer *out, const struct frame *frame, char style)
{
	if (style == 'p')
		buffer_printf(out, "\t%" PRIx64 " ", frame->address);
	if (style == 'r') {
		buffer_printf(out, "%" PRIx64, frame->address);
	} else if (frame->name && !frame->names_file) {
		escape_terminal_text(out, frame->name);
		buffer_printf(out, "+%" PRIu64, frame->offset);
	} else {
		buffer_add_hex(out, frame->address);
	}
	buffer_add_char(out, '\n');
}

static struct datum stack_run(struct machine *machine, const struct node *node)
{
	bool is_kernel = *node->builtin->name == 'k';
	struct stack stack = is_kernel ? *machine->event->kstack : *machine->event->ustack;
	auto_buffer struct buffer lines = { 0 };
	uint64_t count = 0;

	if (is_kernel && machine->provider == PROVIDER_PROFILE)
		stack = stack_interrupted(&stack);
	/* A line has an offset into a function, which one that is inlined lacks. */
	for (size_t i = 0; i < stack.count; i++)
		if (!stack.frames[i].is_inlined && count++ < node->number)
			frame_line_add(&lines, &stack.frames[i], *node->text);
	machine->cut_stacks += stack.is_cut && node->number > count;
	return datum_keep(machine, lines.data, lines.length);
}

const struct builtin stack_builtins[] = {
	{ "kstack", "?__", KIND_STACK, stack_check, stack_run },
	{ "ustack", "?__", KIND_STACK, stack_check, stack_run },
	{ 0 },
};
