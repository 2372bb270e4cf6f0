/* Made-up steps of objtrace, for what a guest cannot be made to do at will. */
#include "../../src/objtrace/step.h"
#include "support.h"

#define FUNCTION_SIZE 0x100

static struct event_type *step_type_make(struct arena *arena, struct event_name name)
{
	const char *format = arena_printf(
		arena,
		"name: %s\nID: 1\nformat:\n"
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n",
		name.name);
	struct event_type *type;

	for (int i = 0; i < STEP_FIELD_COUNT; i++)
		format = arena_printf(arena, "%s\tfield:u64 f%d;\toffset:%d;\tsize:8;\tsigned:0;\n",
				      format, i, 8 + i * 8);
	format = arena_printf(arena, "%s\nprint fmt: \"\"\n", format);
	assert_ok(event_type_parse(arena, event_parser_new(arena), name.system, format, true, NULL,
				   &type));
	return type;
}

/* A step in `callee`, as JSON. The kernel has the functions first, second and callee, at `text`. */
static const char *step_print(struct arena *arena, uint64_t text, uint64_t caller)
{
	struct objtrace *objtrace =
		arena_init(arena, struct objtrace, .step_event = { "test", "step" });
	struct printer *printer = objtrace_printer_new(arena, objtrace, VIEW_STEPS, NULL);
	struct event_type *type = step_type_make(arena, objtrace->step_event);
	uint64_t second = text + FUNCTION_SIZE, callee = second + FUNCTION_SIZE;
	uint64_t record[1 + STEP_FIELD_COUNT] = { 1, [1 + STEP_FUNCTION] = callee,
						  [1 + STEP_CALLER] = caller };
	struct event event = { 1000, .comm = "task", type, (const char *)record, sizeof(record) };

	printer->format = FORMAT_JSON;
	printer->sink = arena_make(arena, struct sink);
	buffer_defer(arena, &printer->sink->buffer);
	printer->kallsyms = kallsyms_from_text(
		arena, arena_printf(arena,
				    "%" PRIx64 " T first\n%" PRIx64 " T second\n%" PRIx64
				    " T callee\n%" PRIx64 " T _etext\n",
				    text, second, callee, callee + FUNCTION_SIZE));
	printer->consumer.prepare(&printer->consumer, type);
	assert_ok(printer->consumer.event(&printer->consumer, &event));
	return buffer_text(&printer->sink->buffer);
}

static void test_a_last_call_is_its_own_functions(void **state)
{
	static const uint64_t texts[] = { 0xffffffff81000000, 0xc0100000 };

	for (const uint64_t *text = texts; text < texts + ARRAY_COUNT(texts); text++) {
		assert_contains(step_print(*state, *text, *text + FUNCTION_SIZE),
				"\"func\":\"callee\",\"caller\":\"first\"");
		assert_contains(step_print(*state, *text, *text + FUNCTION_SIZE + 4),
				"\"caller\":\"second\"");
		assert_contains(step_print(*state, *text, 0x10400), "\"caller\":\"0x10400\"");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_a_last_call_is_its_own_functions) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
