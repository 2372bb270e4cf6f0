#include "ftctl/output/printer.h"

#include <inttypes.h>

#include "ftctl/base/colour.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/text.h"
#include "style.h"

static void lost_line_add(struct buffer *out, enum output_format format, int cpu, int64_t count)
{
	const char *start = colour_start(COLOUR_LOSS), *end = colour_end(COLOUR_LOSS);

	if (format == FORMAT_JSON && count < 0)
		buffer_printf(out, "{\"type\":\"lost\",\"cpu\":%d,\"count\":null}\n", cpu);
	else if (format == FORMAT_JSON)
		buffer_printf(out, "{\"type\":\"lost\",\"cpu\":%d,\"count\":%" PRId64 "}\n", cpu,
			      count);
	else if (count < 0)
		buffer_printf(out, "%sCPU:%d [LOST EVENTS]%s\n", start, cpu, end);
	else
		buffer_printf(out, "%sCPU:%d [LOST %" PRId64 " EVENTS]%s\n", start, cpu, count,
			      end);
}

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

static void printer_call(struct printer *printer, const struct call *call)
{
	call_line_add(&printer->sink->buffer, printer->format, &printer->heads, printer->kallsyms,
		      call);
}

static struct error *printer_lost(struct consumer *consumer, int cpu, int64_t count)
{
	struct printer *printer = container_of(consumer, struct printer, consumer);

	lost_line_add(&printer->sink->buffer, printer->format, cpu, count);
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
