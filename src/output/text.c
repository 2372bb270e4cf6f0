/* The kernel's text layout. */
#include <unistd.h>

#include "ftctl/base/colour.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/ip_address.h"
#include "ftctl/output/line.h"

#define FLAG_IRQS_OFF 0x01
/* Before 6.13 it said that the processor lacks what tracing needs, so no record had it. */
#define FLAG_NEED_RESCHED_LAZY 0x02
#define FLAG_NEED_RESCHED 0x04
#define FLAG_PREEMPT_RESCHED 0x20
#define FLAG_BH_OFF 0x80

void symbol_add(struct buffer *out, struct kallsyms *kallsyms, uint64_t address,
		enum symbol_style style)
{
	uint64_t size;
	const struct kernel_symbol *symbol =
		kallsyms_may_hold(kallsyms, address) ? kallsyms_at(kallsyms, address, &size) : NULL;

	if (!symbol) {
		buffer_add_hex(out, address);
		return;
	}
	escape_terminal_text(out, symbol->name);
	if (style == SYMBOL_OFFSET) {
		buffer_add_char(out, '+');
		buffer_add_hex(out, address - symbol->address);
		buffer_add_char(out, '/');
		buffer_add_hex(out, size);
	}
	if (style != SYMBOL_NAME && symbol->module) {
		buffer_add_text(out, " [");
		escape_terminal_text(out, symbol->module);
		buffer_add_char(out, ']');
	}
}

static unsigned int flag_index(uint8_t flags, uint8_t low, uint8_t high)
{
	return (flags & low ? 1 : 0) | (flags & high ? 2 : 0);
}

static void flags_add(struct buffer *out, const struct event *event)
{
	static const char depths[] = ".123456789abcdef";
	unsigned int context = flag_index(event->flags, EVENT_FLAG_SOFTIRQ, EVENT_FLAG_HARDIRQ);
	const char *scheduling = event->flags & FLAG_NEED_RESCHED_LAZY ? "lbLB" : ".npN";
	char text[] = {
		".dbD"[flag_index(event->flags, FLAG_IRQS_OFF, FLAG_BH_OFF)],
		scheduling[flag_index(event->flags, FLAG_NEED_RESCHED, FLAG_PREEMPT_RESCHED)],
		(event->flags & EVENT_FLAG_NMI ? "zzZZ" : ".shH")[context],
		depths[event->preempt_count & 15],
		depths[event->preempt_count >> 4],
		' '
	};

	buffer_add(out, text, sizeof(text));
}

void head_cache_add(struct buffer *out, struct head_cache *cache, const struct event *event,
		    void (*write)(struct buffer *out, const struct event *event))
{
	struct cached_head *slot = &cache->slots[(unsigned int)event->cpu % HEAD_CACHE_SLOTS];
	size_t start = out->length;

	if (slot->length && slot->tid == event->tid && slot->cpu == event->cpu &&
	    strcmp(slot->comm, event->comm) == 0) {
		memcpy(buffer_reserve(out, HEAD_SIZE_MAX), slot->text, HEAD_SIZE_MAX);
		out->length += slot->length;
		return;
	}
	write(out, event);
	if (out->length - start > HEAD_SIZE_MAX || strlen(event->comm) > COMM_LENGTH_MAX)
		return;
	slot->tid = event->tid;
	slot->cpu = event->cpu;
	slot->length = out->length - start;
	memcpy(slot->comm, event->comm, strlen(event->comm) + 1);
	memcpy(slot->text, out->data + start, slot->length);
}

static void task_add(struct buffer *out, const struct event *event)
{
	bool is_coloured = colour_is_shown(COLOUR_TASK);
	size_t length = strlen(event->comm), start;

	buffer_add_repeated(out, ' ', length < 16 ? 16 - length : 0);
	if (is_coloured)
		buffer_add_text(out, colour_start(COLOUR_TASK));
	escape_terminal(out, event->comm, length);
	if (is_coloured)
		buffer_add_text(out, colour_end(COLOUR_TASK));
	buffer_add_char(out, '-');
	start = out->length;
	buffer_add_signed(out, event->tid);
	buffer_add_repeated(out, ' ', out->length - start < 7 ? 7 - (out->length - start) : 0);
	buffer_add(out, " [", 2);
	buffer_add_padded(out, event->cpu, 3, '0');
	buffer_add(out, "] ", 2);
}

void text_head_add(struct buffer *out, struct head_cache *cache, const struct event *event)
{
	uint64_t microseconds = event->ts / 1000 + (event->ts % 1000 + 500) / 1000;

	if (event->instance) {
		escape_terminal(out, event->instance, strlen(event->instance));
		buffer_add(out, ": ", 2);
	}
	head_cache_add(out, cache, event, task_add);
	if (!event->lacks_flags)
		flags_add(out, event);
	if (event->is_in_ticks) {
		buffer_add_padded(out, event->ts, 12, ' ');
	} else {
		buffer_add_padded(out, microseconds / 1000000, 5, ' ');
		buffer_add_char(out, '.');
		buffer_add_padded(out, microseconds % 1000000, 6, '0');
	}
	buffer_add(out, ": ", 2);
}

const char *duration_text(struct arena *arena, uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double amount = (double)ns;
	size_t unit = 0;
	int decimals = 0;

	for (; amount >= 999.5 && unit + 1 < ARRAY_COUNT(units); unit++)
		amount /= 1000;
	if (unit && amount < 99.95)
		decimals = amount < 9.995 ? 2 : 1;
	return arena_printf(arena, "%.*f%s", decimals, amount, units[unit]);
}

/* The fewest digits that give the same float back. */
static void float_add(struct buffer *out, const struct value *value)
{
	size_t start = out->length;

	for (int digits = value->is_single ? 6 : 15; digits <= 17; digits++) {
		double back;

		out->length = start;
		buffer_printf(out, "%.*g", digits, value->real);
		back = strtod(buffer_text(out) + start, NULL);
		if ((value->is_single ? (float)back : back) == value->real)
			break;
	}
}

static void plain_value_add(struct buffer *out, struct kallsyms *kallsyms,
			    const struct value *value)
{
	switch (value->kind) {
	case VALUE_SIGNED:
		buffer_add_signed(out, (int64_t)value->number);
		break;
	case VALUE_UNSIGNED:
		buffer_add_unsigned(out, value->number);
		break;
	case VALUE_HEX:
		buffer_add_hex(out, value->number);
		break;
	case VALUE_SYMBOL:
		symbol_add(out, kallsyms, value->number, SYMBOL_OFFSET);
		break;
	case VALUE_FLOAT:
		float_add(out, value);
		break;
	case VALUE_TEXT:
		escape_quoted(out, value->text, value->length);
		buffer_add_if(out, value->cut && value->notation.kind != NOTATION_PATH, "...");
		break;
	default:
		buffer_add_text(out, value->kind == VALUE_FAULT ? "(fault)" : "(unavailable)");
	}
}

static void named_value_add(struct buffer *out, struct kallsyms *kallsyms,
			    const struct value *value)
{
	auto_buffer struct buffer name = { 0 };
	struct value meant = value_meant(*value);

	plain_value_add(out, kallsyms, &meant);
	value_name_add(&name, value);
	if (!name.length)
		return;
	buffer_add_char(out, '(');
	escape_terminal(out, name.data, name.length);
	buffer_add_char(out, ')');
}

void text_value_add(struct buffer *out, struct kallsyms *kallsyms, const struct value *value)
{
	if (!value->notation.kind && !value->name)
		plain_value_add(out, kallsyms, value);
	else if (value->notation.kind == NOTATION_SOCKET)
		ip_socket_add(out, value_address(value));
	else if (notation_is_address(value->notation))
		ip_address_add(out, value_address(value));
	else
		named_value_add(out, kallsyms, value);
}

void text_field_add(struct buffer *out, struct kallsyms *kallsyms, const struct event_field *field,
		    const struct event *event)
{
	struct value value;
	size_t count;

	if (!field_is_list(field, event, &count)) {
		value = field_value(field, event);
		text_value_add(out, kallsyms, &value);
		return;
	}
	buffer_add_char(out, '{');
	for (size_t i = 0; i < count; i++) {
		value = field_element(field, event, i);
		buffer_add_if(out, i > 0, ",");
		text_value_add(out, kallsyms, &value);
	}
	buffer_add_char(out, '}');
}

void text_fields_add(struct buffer *out, struct kallsyms *kallsyms, const field_list *fields,
		     const struct event *event)
{
	vector_each(field, fields) {
		buffer_add_char(out, ' ');
		escape_terminal(out, (*field)->label, strlen((*field)->label));
		buffer_add_char(out, '=');
		text_field_add(out, kallsyms, *field, event);
	}
}
