/* Prints a tracepoint by its print format, through libtraceevent. */
#include <event-parse.h>
#include <stdlib.h>

#include "ftctl/base/escape.h"
#include "style.h"

struct tracepoint_printer {
	struct trace_seq text;
	bool has_constants;
};

static char *function_resolve(void *kallsyms, unsigned long long *address, char **module)
{
	uint64_t size;
	const struct kernel_symbol *symbol = kallsyms_at(kallsyms, *address, &size);

	if (!symbol)
		return NULL;
	*address = symbol->address;
	*module = (char *)symbol->module;
	return (char *)symbol->name;
}

static void printer_release(void *tracepoints)
{
	trace_seq_destroy(&((struct tracepoint_printer *)tracepoints)->text);
}

static void library_print(const struct style *style, struct printer *printer, struct buffer *out,
			  const struct event *event)
{
	struct trace_seq *text = &printer->tracepoints->text;
	struct tep_record record = { .ts = event->ts,
				     .size = (int)event->size,
				     .data = (void *)event->data,
				     .cpu = event->cpu };

	trace_seq_reset(text);
	tep_print_event(event->type->parsed->tep, text, &record, "%s", TEP_PRINT_INFO);
	while (text->len && text->buffer[text->len - 1] == '\n')
		text->len--;
	buffer_add_text(out, style->opening);
	buffer_add_char(out, ' ');
	escape_terminal(out, text->buffer, text->len);
}

bool style_follow_format(struct printer *printer, struct event_type *type, struct style *style)
{
	struct tep_handle *parser = type->parsed->tep;

	if (type->parsed->flags & TEP_EVENT_FL_FAILED)
		return false;
	if (!printer->tracepoints) {
		printer->tracepoints = arena_make(printer->arena, struct tracepoint_printer);
		trace_seq_init(&printer->tracepoints->text);
		arena_defer(printer->arena, printer_release, printer->tracepoints);
		tep_set_function_resolver(parser, function_resolve, printer->kallsyms);
	}
	vector_each(field, &type->fields) {
		if (field->kind == VALUE_HEX && strstr(field->c_type, "char") &&
		    !printer->tracepoints->has_constants && printer->constants_read) {
			printer->tracepoints->has_constants = true;
			tep_parse_printk_formats(parser, printer->constants_read(printer));
		}
	}
	style->print = library_print;
	return true;
}
