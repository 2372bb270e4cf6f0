/* An event's format, a NUL, and a record to be printed by it. */
#include "../../src/tracefile/format_sandbox.h"
#include "harness.h"

struct saved_constants {
	struct constants constants;
	const char *text;
};

static const char *constants_read(struct constants *self)
{
	return container_of(self, struct saved_constants, constants)->text;
}

/* The lines of the format also serve as the kernel's constant strings. */
static struct error *event_print(struct arena *arena, struct event event, const char *text,
				 enum output_format format)
{
	struct saved_constants saved = { { constants_read }, text };
	struct printer printer = { .arena = arena,
				   .kallsyms = fuzz_context(arena)->kallsyms,
				   .constants = &saved.constants };

	printer_start(&printer);
	fuzz_printer_connect(&printer, format);
	event.type->output_program = NULL;
	printer.consumer.prepare(&printer.consumer, event.type);
	return printer.consumer.event(&printer.consumer, &event);
}

struct error *fuzz_one(struct arena *arena, const char *data, size_t size)
{
	struct dat_format format = { text_after(data, "name: sys_") ? "syscalls"
				     : strstr(data, " ip;")	    ? "ftrace"
								    : "test",
				     data };
	bool is_dynamic = format_is_of_probe(format.system, data);
	size_t length = strlen(data) + 1;
	struct event event = { .comm = "task" };

	if (size < length + EVENT_HEADER_SIZE ||
	    !format_sandbox_survives(format_sandbox_new(arena), &format, is_dynamic))
		return NULL;
	event.size = size - length;
	event.data = arena_copy(arena, data + length, event.size);
	TRY(event_type_parse(arena, event_parser_new(arena), format.system, data, is_dynamic, NULL,
			     &event.type));
	TRY(event_print(arena, event, data, FORMAT_TEXT));
	return event_print(arena, event, data, FORMAT_JSON);
}
