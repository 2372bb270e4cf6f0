#include "ftctl/output/printer.h"

#include "ftctl/base/colour.h"
#include "ftctl/base/escape.h"
#include "style.h"

static void printer_prepare(struct consumer *consumer, struct event_type *type)
{
	struct printer *printer = container_of(consumer, struct printer, consumer);
	struct style *style;

	if (type->output_program)
		return;
	style = arena_init(printer->arena, struct style, printer->arena, printer->kallsyms,
			   printer->constants, printer->format == FORMAT_JSON);
	style_choose(style, type);
	type->output_program = style;
}

/* In JSON they go inside the line, which has just been ended. */
static void stacks_append(const struct printer *printer, struct buffer *out,
			  const struct event *event)
{
	const char *end = printer->format == FORMAT_JSON ? "}\n" : "";

	out->length -= strlen(end);
	event_stacks_add(out, printer->format, event);
	buffer_add_text(out, end);
}

struct error *printer_event(struct consumer *consumer, const struct event *event)
{
	struct printer *printer = container_of(consumer, struct printer, consumer);
	const struct style *style = event->type->output_program;
	struct buffer *out = &printer->sink->buffer;

	if (printer->format == FORMAT_JSON)
		json_head_add(out, &printer->heads, "event", event);
	else
		text_head_add(out, &printer->heads, event);
	style->print(style, out, event);
	buffer_add_char(out, '\n');
	if (event->kstack || event->ustack)
		stacks_append(printer, out, event);
	consumer->shown++;
	return sink_offer(printer->sink);
}

static void call_json_add(struct printer *printer, const struct call *call)
{
	struct buffer *out = &printer->sink->buffer;
	auto_buffer struct buffer name = { 0 };
	struct event entry = call->event, arguments = call_arguments(call_own(call));

	entry.ts = call_own(call)->start;
	entry.cpu = call_own(call)->cpu;
	json_head_add(out, &printer->heads, "call", &entry);
	symbol_add(&name, printer->kallsyms, call_own(call)->function, SYMBOL_NAME);
	json_key_add(out, "func");
	escape_json(out, name.data, name.length);
	buffer_printf(out, ",\"depth\":%zu,\"duration\":", call->depth);
	if (call->stage == CALL_UNFINISHED)
		buffer_add_text(out, "null");
	else
		buffer_add_unsigned(out, call->duration);
	if (call_own(call)->parameters)
		json_fields_add(out, printer->kallsyms, call_own(call)->parameters, &arguments);
	buffer_add_text(out, "}\n");
}

/* "(file=0xffff8881, count=8)" */
static void arguments_text_add(struct printer *printer, const struct open_call *call)
{
	const field_list *parameters = call->parameters ?: &(field_list){ 0 };
	struct buffer *out = &printer->sink->buffer;
	struct event arguments = call_arguments(call);

	buffer_add_char(out, '(');
	vector_each(field, parameters) {
		buffer_add_if(out, field > parameters->items, ", ");
		escape_terminal_text(out, (*field)->label);
		buffer_add_char(out, '=');
		text_field_add(out, printer->kallsyms, *field, &arguments);
	}
	buffer_add_char(out, ')');
}

static void call_text_add(struct printer *printer, const struct call *call)
{
	static const char *const around[][2] = {
		[CALL_OPENS] = { "", " {\n" },
		[CALL_CLOSES] = { "} /* ", " */\n" },
		[CALL_IS_LEAF] = { "", ";\n" },
		[CALL_UNFINISHED] = { "} /* ", ": its end was not seen */\n" },
	};
	struct buffer *out = &printer->sink->buffer;
	struct event head = call->event;

	if (call->stage == CALL_UNFINISHED)
		head.ts = call->end;
	text_head_add(out, &printer->heads, &head);
	if (call->stage == CALL_CLOSES || call->stage == CALL_IS_LEAF) {
		buffer_add_padded(out, call->duration / 1000, 8, ' ');
		buffer_add_char(out, '.');
		buffer_add_padded(out, call->duration % 1000, 3, '0');
		buffer_add_text(out, " us");
	} else {
		buffer_add_repeated(out, ' ', 15);
	}
	buffer_add_text(out, " | ");
	buffer_add_repeated(out, ' ', 2 * call->depth);
	buffer_add_text(out, around[call->stage][0]);
	symbol_add(out, printer->kallsyms, call_own(call)->function, SYMBOL_MODULE);
	if (call->stage == CALL_OPENS || call->stage == CALL_IS_LEAF)
		arguments_text_add(printer, call_own(call));
	buffer_add_text(out, around[call->stage][1]);
}

static void printer_call(struct printer *printer, const struct call *call)
{
	if (printer->format == FORMAT_TEXT)
		call_text_add(printer, call);
	else if (call->stage != CALL_OPENS)
		call_json_add(printer, call);
}

struct error *printer_lost(struct consumer *consumer, int cpu, int64_t count)
{
	struct printer *printer = container_of(consumer, struct printer, consumer);
	const char *start = colour_start(COLOUR_LOSS), *end = colour_end(COLOUR_LOSS);
	struct buffer *out = &printer->sink->buffer;

	if (printer->format == FORMAT_JSON && count < 0)
		buffer_printf(out, "{\"type\":\"lost\",\"cpu\":%d,\"count\":null}\n", cpu);
	else if (printer->format == FORMAT_JSON)
		buffer_printf(out, "{\"type\":\"lost\",\"cpu\":%d,\"count\":%" PRId64 "}\n", cpu,
			      count);
	else if (count < 0)
		buffer_printf(out, "%sCPU:%d [LOST EVENTS]%s\n", start, cpu, end);
	else
		buffer_printf(out, "%sCPU:%d [LOST %" PRId64 " EVENTS]%s\n", start, cpu, count,
			      end);
	return sink_offer(printer->sink);
}

static struct error *printer_flush(struct consumer *consumer)
{
	return sink_flush(container_of(consumer, struct printer, consumer)->sink);
}

struct error *printer_finish(struct consumer *consumer, struct losses *losses)
{
	struct printer *printer = container_of(consumer, struct printer, consumer);
	struct buffer *out = &printer->sink->buffer;

	if (printer->format == FORMAT_JSON) {
		buffer_printf(out, "{\"type\":\"summary\",\"events\":%" PRIu64, consumer->shown);
		losses_json_add(out, losses);
		buffer_add_text(out, "}\n");
	}
	return sink_flush(printer->sink);
}

void printer_start(struct printer *printer)
{
	printer->call = printer_call;
	printer->consumer = (struct consumer){ printer_prepare, printer_event, printer_lost,
					       printer_flush, printer_finish };
}

struct printer *line_printer_new(struct arena *arena)
{
	struct printer *printer = arena_init(arena, struct printer, .arena = arena);

	printer_start(printer);
	return printer;
}
