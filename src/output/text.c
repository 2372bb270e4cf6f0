/* The kernel's text layout. */
#include <stdlib.h>
#include <unistd.h>

#include "ftctl/base/colour.h"
#include "ftctl/base/escape.h"
#include "ftctl/output/line.h"

#define FLAG_IRQS_OFF 0x01
#define FLAG_NEED_RESCHED 0x04
#define FLAG_PREEMPT_RESCHED 0x20
#define FLAG_BH_OFF 0x80

void symbol_add(struct buffer *out, struct kallsyms *kallsyms, uint64_t address,
		enum symbol_style style)
{
	uint64_t size;
	const struct kernel_symbol *symbol =
		(int64_t)address < 0 ? kallsyms_at(kallsyms, address, &size) : NULL;

	if (!symbol) {
		buffer_add_hex(out, address);
		return;
	}
	escape_terminal(out, symbol->name, strlen(symbol->name));
	if (style == SYMBOL_OFFSET) {
		buffer_add_char(out, '+');
		buffer_add_hex(out, address - symbol->address);
		buffer_add_char(out, '/');
		buffer_add_hex(out, size);
	}
	if (style != SYMBOL_NAME && symbol->module) {
		buffer_add_text(out, " [");
		escape_terminal(out, symbol->module, strlen(symbol->module));
		buffer_add_char(out, ']');
	}
}

static unsigned int flag_index(uint8_t flags, uint8_t low, uint8_t high)
{
	return !!(flags & low) + 2 * !!(flags & high);
}

static void flags_add(struct buffer *out, const struct event *event)
{
	static const char depths[] = ".123456789abcdef";
	unsigned int context = flag_index(event->flags, EVENT_FLAG_SOFTIRQ, EVENT_FLAG_HARDIRQ);
	char text[] = { ".dbD"[flag_index(event->flags, FLAG_IRQS_OFF, FLAG_BH_OFF)],
			".npN"[flag_index(event->flags, FLAG_NEED_RESCHED, FLAG_PREEMPT_RESCHED)],
			(event->flags & EVENT_FLAG_NMI ? "zzZZ" : ".shH")[context],
			depths[event->preempt_count & 15],
			depths[event->preempt_count >> 4],
			' ' };

	buffer_add(out, text, sizeof(text));
}

void head_memo_add(struct buffer *out, struct head_memos *memos, const struct event *event,
		   void (*write)(struct buffer *out, const struct event *event))
{
	struct head_memo *memo = &memos->slots[(unsigned int)event->cpu % HEAD_MEMO_COUNT];
	size_t start = out->length;

	if (memo->length && memo->tid == event->tid && memo->cpu == event->cpu &&
	    strcmp(memo->comm, event->comm) == 0) {
		memcpy(buffer_reserve(out, HEAD_MEMO_SIZE), memo->text, HEAD_MEMO_SIZE);
		out->length += memo->length;
		return;
	}
	write(out, event);
	if (out->length - start > HEAD_MEMO_SIZE || strlen(event->comm) > COMM_LENGTH_MAX)
		return;
	memo->tid = event->tid;
	memo->cpu = event->cpu;
	memo->length = out->length - start;
	memcpy(memo->comm, event->comm, strlen(event->comm) + 1);
	memcpy(memo->text, out->data + start, memo->length);
}

static inline __attribute__((always_inline)) void
task_write(struct buffer *out, const struct event *event, bool is_coloured)
{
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

static void task_add(struct buffer *out, const struct event *event)
{
	task_write(out, event, false);
}

static __attribute__((cold)) void coloured_task_add(struct buffer *out, const struct event *event)
{
	task_write(out, event, true);
}

void text_head_add(struct buffer *out, struct head_memos *memos, const struct event *event)
{
	uint64_t microseconds = event->ts / 1000 + (event->ts % 1000 >= 500);

	if (event->instance) {
		escape_terminal(out, event->instance, strlen(event->instance));
		buffer_add(out, ": ", 2);
	}
	head_memo_add(out, memos, event, memos->is_coloured ? coloured_task_add : task_add);
	if (!event->lacks_flags)
		flags_add(out, event);
	buffer_add_padded(out, microseconds / 1000000, 5, ' ');
	buffer_add_char(out, '.');
	buffer_add_padded(out, microseconds % 1000000, 6, '0');
	buffer_add(out, ": ", 2);
}

const char *duration_text(struct arena *arena, uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double amount = (double)ns;
	size_t unit = 0;

	for (; amount >= 999.5 && unit + 1 < ARRAY_COUNT(units); unit++)
		amount /= 1000;
	return arena_printf(arena, "%.*f%s",
			    !unit || amount >= 99.95 ? 0
			    : amount >= 9.995	     ? 1
						     : 2,
			    amount, units[unit]);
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

void text_value_add(struct buffer *out, struct kallsyms *kallsyms, const struct value *value)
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
		buffer_add_text(out, value->cut ? "..." : "");
		break;
	default:
		buffer_add_text(out, value->kind == VALUE_FAULT ? "(fault)" : "(unavailable)");
	}
	if (value->name) {
		buffer_add_char(out, '(');
		escape_terminal(out, value->name, strlen(value->name));
		buffer_add_char(out, ')');
	}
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
		buffer_add(out, ",", i > 0);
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
