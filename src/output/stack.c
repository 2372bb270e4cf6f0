/* Stacks, as text and as JSON. */

#include "ftctl/base/escape.h"
#include "ftctl/output/line.h"

void frame_name_add(struct buffer *out, const struct frame *frame)
{
	if (frame->name)
		escape_terminal_text(out, frame->name);
	buffer_add_if(out, frame->names_file, "+");
	if (!frame->name || frame->names_file)
		buffer_add_hex(out, frame->name ? frame->offset : frame->address);
}

void stack_lines_add(struct buffer *out, const struct stack *stack)
{
	for (size_t i = 0; stack && i < stack->count; i++) {
		frame_name_add(out, &stack->frames[i]);
		buffer_add_char(out, '\n');
	}
	if (stack && stack->is_cut)
		buffer_add_text(out, CUT_FRAME "\n");
}

bool stack_line_take(struct cursor *lines, struct cursor *frame)
{
	const char *end = lines->left ? memchr(lines->at, '\n', lines->left) : NULL;

	if (!end)
		return false;
	*frame = cursor_over(lines->at, end - lines->at);
	cursor_take(lines, frame->left + 1);
	return true;
}

void json_stack_add(struct buffer *out, struct cursor lines)
{
	const char *separator = "";

	buffer_add_char(out, '[');
	for (struct cursor frame; stack_line_take(&lines, &frame); separator = ",") {
		buffer_add_text(out, separator);
		escape_json(out, frame.at, frame.left);
	}
	buffer_add_char(out, ']');
}

void text_stack_add(struct buffer *out, struct cursor lines, const char *indent)
{
	for (struct cursor frame; stack_line_take(&lines, &frame);) {
		buffer_add_text(out, indent);
		buffer_add(out, frame.at, frame.left);
		buffer_add_char(out, '\n');
	}
}

static void stack_add(struct buffer *out, enum output_format format, const char *name,
		      const char *arrow, const struct stack *stack)
{
	auto_buffer struct buffer lines = { 0 };

	if (!stack)
		return;
	stack_lines_add(&lines, stack);
	if (format == FORMAT_TEXT) {
		text_stack_add(out, cursor_over(lines.data, lines.length), arrow);
		return;
	}
	json_key_add(out, name);
	json_stack_add(out, cursor_over(lines.data, lines.length));
}

void event_stacks_add(struct buffer *out, enum output_format format, const struct event *event)
{
	stack_add(out, format, "kstack", " => ", event->kstack);
	stack_add(out, format, "ustack", " -> ", event->ustack);
}
