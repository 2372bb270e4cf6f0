/* The styles of probes, of system calls, and of the tracer's own events. */
#include "style.h"

#include "ftctl/base/colour.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"

/* The number in a fixed field, with nothing to say about it but its value. */
static bool field_is_plain(const struct event_field *field)
{
	return (field->kind == VALUE_SIGNED || field->kind == VALUE_UNSIGNED ||
		field->kind == VALUE_HEX) &&
	       !field->is_array && !field->guard && !field->pointer && !field->operand &&
	       field->notation.kind < NOTATION_ERRNO && field->storage == STORAGE_FIXED;
}

/* For types without marks, so that no value is cut or unavailable. Each key was made beforehand. */
static void keyed_json_print(const struct style *style, struct buffer *out,
			     const struct event *event)
{
	const struct json_key *key = style->keys;

	vector_each(shown, &event->type->shown) {
		const struct event_field *field = *shown;
		uint64_t number;

		buffer_add(out, key->text, key->length);
		if (!key++->is_plain || event->size < event->type->fixed_size) {
			json_field_add(out, style->kallsyms, field, event);
			continue;
		}
		number = number_extend(bytes_number(event->data + field->offset, field->size),
				       field->bits, field->kind == VALUE_SIGNED);
		if (field->kind == VALUE_HEX)
			json_address_add(out, number);
		else if (field->kind == VALUE_SIGNED)
			buffer_add_signed(out, (int64_t)number);
		else
			buffer_add_unsigned(out, number);
	}
	buffer_add(out, "}}", 2);
}

static void json_print(const struct style *style, struct buffer *out, const struct event *event)
{
	field_list fields = fields_recorded(event);

	buffer_add_text(out, style->opening);
	json_fields_add(out, style->kallsyms, &fields, event);
	buffer_add_char(out, '}');
}

/* After a jump from a function whose return is probed, the return address is the tracer's own. */
static void caller_add(const struct style *style, struct buffer *out, uint64_t address,
		       enum symbol_style form)
{
	if (kallsyms_is_trampoline(style->kallsyms, address))
		buffer_add_text(out, "unknown");
	else
		symbol_add(out, style->kallsyms, address, form);
}

void style_fields_print(const struct style *style, struct buffer *out, const struct event *event)
{
	const struct event_type *type = event->type;
	field_list fields = fields_recorded(event);

	buffer_add_text(out, style->opening);
	if (type->site) {
		buffer_add_text(out, " (");
		if (type->return_site) {
			caller_add(style, out, field_number(type->return_site, event),
				   SYMBOL_OFFSET);
			buffer_add_text(out, " <- ");
		}
		symbol_add(out, style->kallsyms, field_number(type->site, event),
			   type->return_site ? SYMBOL_NAME : SYMBOL_OFFSET);
		buffer_add_char(out, ')');
	}
	text_fields_add(out, style->kallsyms, &fields, event);
}

/* An event that was read from text. Only a stack has several lines. */
static void verbatim_print(const struct style *style, struct buffer *out, const struct event *event)
{
	struct cursor text = field_bytes(event->type->verbatim, event);

	for (const char *end; (end = memchr(text.at, '\n', text.left));
	     cursor_take(&text, end + 1 - text.at)) {
		escape_terminal(out, text.at, end - text.at);
		buffer_add_char(out, '\n');
	}
	escape_terminal(out, text.at, text.left);
}

/* The newest kernels copy the start of what an argument points to, to a field __NAME_val. */
static void argument_copy_add(struct buffer *out, const struct event_field *argument,
			      const struct event *event)
{
	const field_list *fields = &event->type->shown;

	for (size_t i = fields->count; i-- > 0 && fields->items[i]->storage == STORAGE_DYNAMIC;) {
		const char *rest =
			text_after(text_skip(fields->items[i]->name, "__"), argument->name);
		struct cursor bytes = field_bytes(fields->items[i], event);

		if (!rest || !text_equal(rest, "_val") || !bytes.left)
			continue;
		buffer_add_char(out, ' ');
		escape_quoted(out, bytes.at, bytes.left - !bytes.at[bytes.left - 1]);
	}
}

static void syscall_entry_print(const struct style *style, struct buffer *out,
				const struct event *event)
{
	const field_list *fields = &event->type->shown;

	buffer_add_text(out, style->opening);
	for (size_t i = 1; i < fields->count; i++) {
		if (fields->items[i]->storage != STORAGE_FIXED)
			continue;
		buffer_add_if(out, i > 1, ", ");
		buffer_add_text(out, fields->items[i]->name);
		buffer_add(out, ": ", 2);
		buffer_add_hex_digits(out, field_number(fields->items[i], event), 0);
		argument_copy_add(out, fields->items[i], event);
	}
	buffer_add_char(out, ')');
}

static void syscall_exit_print(const struct style *style, struct buffer *out,
			       const struct event *event)
{
	buffer_add_text(out, style->opening);
	buffer_add_hex(out, field_number(style->first, event));
}

static void function_print(const struct style *style, struct buffer *out, const struct event *event)
{
	symbol_add(out, style->kallsyms, field_number(style->first, event), SYMBOL_NAME);
	buffer_add_text(out, " <-");
	caller_add(style, out, field_number(style->second, event), SYMBOL_NAME);
}

static void function_json_print(const struct style *style, struct buffer *out,
				const struct event *event)
{
	if (!kallsyms_is_trampoline(style->kallsyms, field_number(style->second, event))) {
		json_print(style, out, event);
		return;
	}
	buffer_add_text(out, style->opening);
	buffer_add_text(out, ",\"fields\":{\"ip\":");
	json_field_add(out, style->kallsyms, style->first, event);
	buffer_add_text(out, ",\"parent_ip\":\"unknown\"}}");
}

static void marker_print(const struct style *style, struct buffer *out, const struct event *event)
{
	struct value text = field_value(style->second, event);

	symbol_add(out, style->kallsyms, field_number(style->first, event), SYMBOL_NAME);
	buffer_add_text(out, ": ");
	if (text.length && text.text[text.length - 1] == '\n')
		text.length--;
	if (text.kind == VALUE_TEXT)
		escape_terminal(out, text.text, text.length);
}

static void stack_print(const struct style *style, struct buffer *out, const struct event *event)
{
	struct cursor frames = stack_addresses(event);
	bool is_kernel = text_equal(event->type->name, "kernel_stack");
	uint64_t address;

	buffer_add_text(out, style->opening);
	for (size_t i = 0; (address = stack_address_take(event, &frames)); i++) {
		auto_buffer struct buffer name = { 0 };

		if (is_kernel)
			symbol_add(&name, style->kallsyms, address, SYMBOL_NAME);
		else
			buffer_add_hex(&name, address);
		if (style->is_json) {
			buffer_add_if(out, i > 0, ",");
			escape_json(out, name.data, name.length);
		} else {
			buffer_add_text(out, "\n => ");
			buffer_add(out, name.data, name.length);
		}
	}
	buffer_add_if(out, style->is_json, "]}");
}

static const char *json_quoted(struct arena *arena, const char *text)
{
	auto_buffer struct buffer out = { 0 };

	escape_json_text(&out, text);
	return arena_strdup(arena, buffer_text(&out));
}

/* Its colour is part of the opening, and so costs nothing for each event. */
static const char *title_text(struct arena *arena, const char *prefix, const char *name)
{
	return arena_printf(arena, "%s%s%s%s", colour_start(COLOUR_NAME), prefix,
			    escape_terminal_copy(arena, name), colour_end(COLOUR_NAME));
}

static void json_keys_make(struct arena *arena, const struct event_type *type, struct style *style)
{
	struct json_key *keys = arena_alloc(arena, type->shown.count * sizeof(*keys)), *key = keys;
	const char *before = arena_printf(arena, "%s,\"fields\":{", style->opening);

	vector_each(field, &type->shown) {
		if ((*field)->mark || (*field)->path || (*field)->storage >= STORAGE_REST)
			return;
		key->text =
			arena_printf(arena, "%s%s:", before, json_quoted(arena, (*field)->label));
		before = ",";
		key->length = strlen(key->text);
		key++->is_plain = field_is_plain(*field);
	}
	style->keys = keys;
	style->print = type->shown.count ? keyed_json_print : json_print;
}

static void symbol_field_mark(const struct event_field *field)
{
	if (field)
		((struct event_field *)field)->kind = VALUE_SYMBOL;
}

static void tracer_style_choose(struct style *style, struct event_type *type)
{
	bool is_kernel = text_equal(type->name, "kernel_stack");
	const struct event_field *frames = event_field_find(type, "caller");

	if (frames && (is_kernel || text_equal(type->name, "user_stack"))) {
		style->print = stack_print;
		if (style->is_json)
			style->opening =
				arena_printf(style->arena, "%s,\"fields\":{},\"%cstack\":[",
					     style->opening, is_kernel ? 'k' : 'u');
		else
			style->opening = is_kernel ? "<stack trace>" : "<user stack trace>";
		return;
	}
	style->first = event_field_find(type, "ip");
	style->second = event_field_find(type, "parent_ip");
	symbol_field_mark(style->first);
	symbol_field_mark(style->second);
	if (style->is_json && style->first && style->second)
		style->print = function_json_print;
	if (style->is_json || !style->first)
		return;
	if (text_equal(type->name, "function") && style->second)
		style->print = function_print;
	else if (text_equal(type->name, "print") && (style->second = event_field_find(type, "buf")))
		style->print = marker_print;
	else
		style_follow_format(style, type);
}

static bool syscall_style_choose(struct arena *arena, const struct event_type *type,
				 struct style *style)
{
	const char *entered = text_after(type->name, "sys_enter_"),
		   *left = text_after(type->name, "sys_exit_");

	style->first = event_field_find(type, "ret");
	if (!text_equal(type->system, "syscalls") || (!entered && !(left && style->first)))
		return false;
	style->print = entered ? syscall_entry_print : syscall_exit_print;
	style->opening = arena_printf(arena, "%s%s", title_text(arena, "sys_", entered ?: left),
				      entered ? "(" : " -> ");
	return true;
}

void style_choose(struct style *style, struct event_type *type)
{
	struct arena *arena = style->arena;

	if (style->is_json) {
		style->print = json_print;
		style->opening =
			arena_printf(arena, ",\"event\":%s", json_quoted(arena, type->label));
	} else {
		style->print = type->verbatim ? verbatim_print : style_fields_print;
		style->opening = arena_printf(arena, "%s:", title_text(arena, "", type->title));
	}
	if (text_equal(type->system, "ftrace"))
		tracer_style_choose(style, type);
	else if (!style->is_json && !type->is_dynamic && !(type->view && type->view->selects) &&
		 !syscall_style_choose(arena, type, style))
		style_follow_format(style, type);
	if (style->print == json_print)
		json_keys_make(arena, type, style);
	if (type->needs_symbols && !style->is_json)
		kallsyms_preload(style->kallsyms);
}
