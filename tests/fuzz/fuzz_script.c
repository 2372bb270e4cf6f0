/* A script: compiled, and then planned, or run if it needs no kernel. */
#include "ftctl/script/script.h"
#include "harness.h"

struct error *fuzz_one(struct arena *arena, const char *data, size_t size)
{
	struct script_request request = { "input", data, size, .child = 1 };
	struct probe_context *context = fuzz_context(arena);
	struct stacks stacks = { arena, .kallsyms = context->kallsyms };
	const char *stacks_instance = NULL;
	struct consumer *consumer;
	struct printer *printer;
	struct script *script;

	vector_push(arena, &request.parameters, "12");
	vector_push(arena, &request.parameters, "word");
	request.reporter = context->reporter;
	request.dialect = size & 2 ? DIALECT_NEW : DIALECT_0_17;
	/* That would open a file of the input's choice. */
	if (strstr(data, "import"))
		return NULL;
	TRY(script_compile(context, &request, &script));
	if (script_needs_kernel(script))
		return script_plan(script, plan_new_capture(arena, "1"), &stacks, &stacks_instance);
	/* cat() would open a file of the input's choice. system() is refused as unsafe. */
	if (strstr(data, "cat"))
		return NULL;
	printer = script_printer(script);
	printer->kallsyms = context->kallsyms;
	fuzz_printer_connect(printer, size % 2 ? FORMAT_JSON : FORMAT_TEXT);
	consumer = &printer->consumer;
	TRY(consumer->begin(consumer, 0));
	TRY(consumer->halt(consumer));
	return consumer->finish(consumer, &(struct losses){ 0 });
}
