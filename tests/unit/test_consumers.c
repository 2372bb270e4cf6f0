/* Orders of events that a workload cannot bring about at will, through the consumers. */
#include "ftctl/objtrace/objtrace.h"
#include "ftctl/output/calls.h"
#include "ftctl/stacks/stacks.h"
#include "support.h"

#define FIELD_COUNT_MAX 9

/* An event whose fields are 64-bit numbers with those names. */
static struct event_type *type_make(struct arena *arena, struct event_name name, const char *fields)
{
	string_list names = text_split(arena, fields, " "), lines = { 0 };
	struct event_type *type;

	strings_printf(arena, &lines, "name: %s\nID: 1\nformat:", name.name);
	strings_printf(arena, &lines, "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n");
	vector_each(field, &names)
		strings_printf(arena, &lines, "\tfield:u64 %s;\toffset:%td;\tsize:8;\tsigned:0;",
			       *field, EVENT_HEADER_SIZE + 8 * (field - names.items));
	strings_printf(arena, &lines, "\nprint fmt: \"\"\n");
	assert_ok(event_type_parse(arena, event_parser_new(arena), name.system,
				   text_join(arena, &lines, "\n"), true, NULL, &type));
	return type;
}

struct numbers {
	char header[EVENT_HEADER_SIZE];
	uint64_t fields[FIELD_COUNT_MAX];
};

static void event_pass(struct consumer *consumer, struct event_type *type, int tid,
		       struct numbers record)
{
	struct event event = { .tid = tid,
			       .comm = "app",
			       .type = type,
			       .data = record.header,
			       .size = sizeof(record) };

	assert_ok(consumer->event(consumer, &event));
}

static void printer_connect(struct arena *arena, struct printer *printer)
{
	printer->format = FORMAT_JSON;
	printer->kallsyms = context_make(arena)->kallsyms;
	assert_ok(sink_open(arena, NULL, &printer->sink));
}

static void test_an_address_with_another_birth_is_another_object(void **state)
{
	struct printer *printer = objtrace_printer_new(*state, NULL, VIEW_STEPS, NULL);
	struct event_type *step =
		type_make(*state, (struct event_name){ "ftctl", "objtrace_0123abcd_value" },
			  "object asked birth site fn caller depth");
	struct buffer *out;

	printer_connect(*state, printer);
	out = &printer->sink->buffer;
	printer->consumer.prepare(&printer->consumer, step);
	/* The first object's end was lost. */
	for (uint64_t birth = 100; birth <= 200; birth += 100) {
		out->length = 0;
		event_pass(&printer->consumer, step, 1,
			   (struct numbers){ "", { 0xa0, 0xa0, birth } });
		assert_contains(buffer_text(out), birth == 100 ? "\"id\":1," : "\"id\":2,");
	}
}

/* No Debian kernel has this type of entry. */
static void test_an_entry_with_its_caller_and_arguments(void **state)
{
	static const char notes[] = "signature\0"
				    "10 a:1:s32 mode:2:u32,0=OFF,1=ON p:6:x64 q:7:u64";
	struct printer *printer = line_printer_new(*state);
	struct consumer *calls = calls_stage_new(printer, 0, 0);
	struct event_type *entry =
		type_make(*state, (struct event_name){ "ftrace", "fgraph_retaddr_entry" },
			  "func depth retaddr args");
	struct event_type *exit =
		type_make(*state, (struct event_name){ "ftrace", "funcgraph_exit" }, "func depth");

	printer_connect(*state, printer);
	printer->format = FORMAT_TEXT;
	printer->signatures = signatures_from_notes(*state, cursor_over(notes, sizeof(notes)));
	entry->fields.items[3].storage = STORAGE_REST;
	calls->prepare(calls, entry);
	calls->prepare(calls, exit);
	for (uint64_t function = 0x10; function <= 0x20; function += 0x10) {
		event_pass(
			calls, entry, 1,
			(struct numbers){
				"", { function, 0, 0x99, UINT32_MAX, 0xbad00000001, 3, 4, 5, 6 } });
		event_pass(calls, exit, 1, (struct numbers){ "", { function } });
	}
	assert_contains(buffer_text(&printer->sink->buffer),
			"| 0x10(a=-1, mode=1(ON), p=0x6, q=(unavailable));\n");
	assert_contains(buffer_text(&printer->sink->buffer), "| 0x20();\n");
}

static void test_an_event_never_gets_the_stack_of_another_task(void **state)
{
	struct event_type *plain = type_make(*state, (struct event_name){ "sys", "plain" }, "n");
	struct event_type *stack =
		type_make(*state, (struct event_name){ "ftrace", "kernel_stack" }, "caller");
	struct printer *printer = line_printer_new(*state);
	struct consumer *consumer = &printer->consumer;
	struct stacks stacks = { *state, .kernel = true };

	printer_connect(*state, printer);
	stacks.kallsyms = printer->kallsyms;
	stacks_join(&stacks, &consumer);
	consumer->prepare(consumer, plain);
	consumer->prepare(consumer, stack);
	/* The first event's stack, and the event of task 2, were not recorded. */
	for (int tid = 2; tid >= 1; tid--) {
		event_pass(consumer, plain, 1, (struct numbers){ "", { tid } });
		event_pass(consumer, stack, tid, (struct numbers){ "", { 0xffffffff81000104 } });
	}
	assert_contains(buffer_text(&printer->sink->buffer), "{\"n\":2},\"kstack\":[]}");
	assert_contains(buffer_text(&printer->sink->buffer),
			"{\"n\":1},\"kstack\":[\"vfs_read\"]}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_an_address_with_another_birth_is_another_object),
		TEST(test_an_entry_with_its_caller_and_arguments),
		TEST(test_an_event_never_gets_the_stack_of_another_task)
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
