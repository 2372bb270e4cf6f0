/* Records of saved formats, through the printer. */
#include "ftctl/output/printer.h"
#include "support.h"

struct __attribute__((packed)) switch_record {
	char header[EVENT_HEADER_SIZE];
	char prev_comm[16];
	int32_t prev_pid, prev_prio;
	int64_t prev_state;
	char next_comm[16];
	int32_t next_pid, next_prio;
};

static const struct switch_record record = { "", "sixteen-letters!", 95, 120, 1, "a\nb", -1, 99 };

static const char *line_print(struct arena *arena, enum output_format format, uint32_t size)
{
	struct probe_context *context = context_make(arena);
	struct printer printer = { .arena = arena,
				   .format = format,
				   .kallsyms = context->kallsyms };
	char *data = arena_copy(arena, &record, size);
	struct event event = { 1412065500, 1, 95, 0x0d, 0x12, "cat", .data = data, size };

	assert_ok(sink_open(arena, NULL, &printer.sink));
	assert_ok(catalog_type(context->catalog, (struct event_name){ "sched", "sched_switch" },
			       NULL, &event.type));
	memcpy(data, &event.type->id, 2);
	printer_start(&printer);
	printer.consumer.prepare(&printer.consumer, event.type);
	assert_ok(printer.consumer.event(&printer.consumer, &event));
	return buffer_text(&printer.sink->buffer);
}

static void test_text_is_the_kernels(void **state)
{
	assert_string_equal(line_print(*state, FORMAT_TEXT, sizeof(record)),
			    "             cat-95      [001] dnh21     1.412066: sched_switch: "
			    "prev_comm=sixteen-letters! "
			    "prev_pid=95 prev_prio=120 prev_state=S ==> next_comm=a\\nb "
			    "next_pid=-1 next_prio=99\n");
}

static void test_json(void **state)
{
	assert_string_equal(
		line_print(*state, FORMAT_JSON, sizeof(record)),
		"{\"type\":\"event\",\"ts\":1412065500,\"cpu\":1,\"tid\":95,\"comm\":\"cat\","
		"\"event\":\"sched:sched_switch\",\"fields\":{\"prev_comm\":\"sixteen-letters!\","
		"\"prev_pid\":95,\"prev_prio\":120,\"prev_state\":1,\"next_comm\":\"a\\nb\","
		"\"next_pid\":-1,\"next_prio\":99}}\n");
}

static void test_short_record_gives_no_values(void **state)
{
	assert_contains(line_print(*state, FORMAT_JSON, sizeof(record) - 6),
			"\"next_pid\":null,\"next_prio\":null");
}

static void test_symbols(void **state)
{
	struct kallsyms *kallsyms = context_make(*state)->kallsyms;
	auto_buffer struct buffer out = { 0 };

	symbol_add(&out, kallsyms, 0xffffffff81000104, SYMBOL_OFFSET);
	symbol_add(&out, kallsyms, 0xffffffffc0000010, SYMBOL_MODULE);
	symbol_add(&out, kallsyms, 0x401000, SYMBOL_NAME);
	assert_string_equal(buffer_text(&out), "vfs_read+0x4/0x100ext4_sync_file [ext4]0x401000");
}

static void test_a_module_ends_with_its_last_page(void **state)
{
	struct kallsyms *kallsyms = kallsyms_from_text(
		*state, arena_strdup(*state, "ffffffffc0000010 t last\t[one]\n"
					     "ffffffffc0009000 t first\t[two]\n"));
	uint64_t size;

	assert_string_equal(kallsyms_at(kallsyms, 0xffffffffc0000fff, &size)->name, "last");
	assert_null(kallsyms_at(kallsyms, 0xffffffffc0001000, &size));
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_text_is_the_kernels), TEST(test_json),
					    TEST(test_short_record_gives_no_values),
					    TEST(test_symbols),
					    TEST(test_a_module_ends_with_its_last_page) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
