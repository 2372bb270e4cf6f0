/* Prints a tracepoint by its print format: compiled, or if it is rare, through libtraceevent. */
#include <event-parse.h>
#include <stdlib.h>

#include "ftctl/base/escape.h"
#include "ftctl/base/text.h"
#include "program.h"
#include "style.h"

struct tracepoint_printer {
	struct trace_seq text;
	bool has_constants;
	struct map constants;
	bool library_has_constants;
};

/* A line is: 0xffffffff81234567 : "text" */
const char *printer_constant(struct printer *printer, uint64_t address)
{
	struct tracepoint_printer *tracepoints = printer->tracepoints;
	char *text = NULL;

	if (!tracepoints->has_constants && printer->constants)
		text = arena_strdup(printer->arena, printer->constants->read(printer->constants));
	tracepoints->has_constants = true;
	for (char *line; (line = strsep(&text, "\n"));) {
		uint64_t key = strtoull(line, &line, 16);
		const char *quoted = text_after(line, " : \"");
		auto_buffer struct buffer out = { 0 };

		if (!quoted || !*quoted)
			continue;
		escape_terminal(&out, quoted, strlen(quoted) - 1);
		map_put_number(printer->arena, &tracepoints->constants, key,
			       arena_strdup(printer->arena, buffer_text(&out)));
	}
	return map_get_number(&tracepoints->constants, address);
}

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

/* The library trusts a record's offsets and its strings' ends. */
static bool record_is_sound(const struct event *event)
{
	vector_each(field, &event->type->fields) {
		struct cursor bytes = field_bytes(field, event);

		if (bytes.failed || (field->kind == VALUE_TEXT && field->storage != STORAGE_FIXED &&
				     !memchr(bytes.at, 0, bytes.left)))
			return false;
	}
	return true;
}

static void library_print(const struct style *style, struct printer *printer, struct buffer *out,
			  const struct event *event)
{
	struct trace_seq *text = &printer->tracepoints->text;
	struct tep_record record = { .ts = event->ts,
				     .size = (int)event->size,
				     .data = (void *)event->data,
				     .cpu = event->cpu };

	if (!record_is_sound(event)) {
		style_fields_print(style, printer, out, event);
		return;
	}
	trace_seq_reset(text);
	tep_print_event(event->type->parsed->tep, text, &record, "%s", TEP_PRINT_INFO);
	while (text->len && text->buffer[text->len - 1] == '\n')
		text->len--;
	buffer_add_text(out, style->opening);
	buffer_add_char(out, ' ');
	escape_terminal(out, text->buffer, text->len);
}

static void compiled_print(const struct style *style, struct printer *printer, struct buffer *out,
			   const struct event *event)
{
	if (event->size < event->type->fixed_size)
		style_fields_print(style, printer, out, event);
	else
		program_run(style->program, printer, out, event);
}

void style_follow_format(struct printer *printer, struct event_type *type, struct style *style)
{
	struct tep_handle *parser = type->parsed->tep;

	if (type->parsed->flags & TEP_EVENT_FL_FAILED)
		return;
	if (!printer->tracepoints) {
		printer->tracepoints = arena_make(printer->arena, struct tracepoint_printer);
		trace_seq_init(&printer->tracepoints->text);
		arena_defer(printer->arena, printer_release, printer->tracepoints);
	}
	/* trace_printk()'s own format is in the record. */
	if (!(type->parsed->flags & TEP_EVENT_FL_ISBPRINT))
		style->program = program_compile(
			printer->arena, type, arena_printf(printer->arena, "%s ", style->opening));
	style->print = style->program ? compiled_print : library_print;
	if (style->program || printer->tracepoints->library_has_constants)
		return;
	printer->tracepoints->library_has_constants = true;
	tep_set_function_resolver(parser, function_resolve, printer->kallsyms);
	if (printer->constants)
		tep_parse_printk_formats(parser, printer->constants->read(printer->constants));
}
