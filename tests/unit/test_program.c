/* Compiled print formats against C itself, where the kernel's printf agrees with C's. */
#include <inttypes.h>

#include "ftctl/output/printer.h"
#include "support.h"

static const struct record {
	uint16_t id;
	char header[6];
	int a, b;
	unsigned int u;
	char name[4];
	uint64_t big;
	uint8_t bytes[8];
} record = { 7, "", -7, 3, 0x80000005, "abcd", 0xffffffff81000104, { 10, 0, 0, 1, 0xfe, 0xff } };

static const struct record *const REC = &record;

static const char *print(struct arena *arena, const char *format)
{
	struct probe_context *context = context_make(arena);
	struct printer printer = { .arena = arena, .kallsyms = context->kallsyms };
	struct event event = { .comm = "", .data = (const char *)&record, sizeof(record) };

	assert_ok(sink_open(arena, NULL, &printer.sink));
	assert_ok(event_type_parse(
		arena, context->catalog->parser, "test",
		arena_printf(
			arena,
			"name: e\nID: 7\nformat:\n"
			"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
			"\tfield:int a;\toffset:8;\tsize:4;\tsigned:1;\n"
			"\tfield:int b;\toffset:12;\tsize:4;\tsigned:1;\n"
			"\tfield:unsigned int u;\toffset:16;\tsize:4;\tsigned:0;\n"
			"\tfield:char name[4];\toffset:20;\tsize:4;\tsigned:1;\n"
			"\tfield:u64 big;\toffset:24;\tsize:8;\tsigned:0;\n"
			"\tfield:u8 bytes[8];\toffset:32;\tsize:8;\tsigned:0;\n\nprint fmt: %s\n",
			format),
		false, NULL, &event.type));
	printer_start(&printer);
	printer.consumer.prepare(&printer.consumer, event.type);
	assert_ok(printer.consumer.event(&printer.consumer, &event));
	return text_before(
		arena, strstr(buffer_text(&printer.sink->buffer), ": e: ") + strlen(": e: "), "\n");
}

#define assert_as_c(...)                                                                           \
	assert_string_equal(print(*state, #__VA_ARGS__), arena_printf(*state, __VA_ARGS__))

static void test_operators_group_as_in_c(void **state)
{
	assert_as_c("%d %d %d", REC->a - REC->b - 1, REC->a * REC->b / 2, -REC->a + REC->b);
	assert_as_c("%d %d %d", REC->b & (4 | 8), !(REC->b & 4), ~(REC->b | 8));
	assert_as_c("%d %d", REC->b < (REC->a < 0 ? 9 : 10), REC->b * (REC->a + 1));
	assert_as_c("%s", REC->a == 1 && REC->b == 3 ? "yes" : REC->b > 2 ? "perhaps" : "no");
	assert_as_c("%c%c", REC->a < 0 ? '0' : 'x', REC->name[1]);
}

static void test_types_are_as_in_c(void **state)
{
	assert_as_c("%d %d %d %u", REC->a < 0, REC->a / 2, REC->a >> 1, REC->u >> 1);
	assert_as_c("%d", __builtin_expect(
				  !!((unsigned long)(void *)(REC->big) >= (unsigned long)-4095), 0)
				  ? 0
				  : REC->b);
	assert_as_c("%u %ld %d", REC->u * 2, (long)REC->a * 2, (unsigned char)REC->a);
	assert_as_c("%lu %lx %d", (unsigned long)REC->a, (unsigned long)REC->u << 4,
		    REC->bytes[4] + 1);
}

static void test_conversions(void **state)
{
	assert_as_c("[%5d|%-5d|%05d|%+d|%.3d|%3u]", REC->a, REC->a, REC->a, REC->b, REC->b, REC->u);
	assert_as_c("[%#x|%#012x|%X|%o|%#o|%hhx|%%]", REC->u, REC->u, REC->a, REC->u, REC->b,
		    REC->bytes[4]);
	assert_as_c("[%.2s|%6.4s|%-6.4s]", REC->name, REC->name, REC->name);
}

static void test_the_kernels_own(void **state)
{
	static const char *const cases[][2] = {
		{ "\"%p %pS %ps %#x\", REC->b, REC->big, REC->big, 0",
		  "0000000000000003 vfs_read+0x4/0x100 vfs_read 0x0" },
		{ "\"%s\", __print_flags(REC->u, \"|\", { 1, \"A\" }, { (1 << 1), \"B\" }, { 4, "
		  "\"C\" }, { 0, ((void *)0) })",
		  "A|C|0x80000000" },
		{ "\"%s %s\", __print_symbolic(REC->a, { -7, \"E\" }), __print_symbolic(REC->b, { "
		  "THREE, \"T\" })",
		  "E 0x3" },
		{ "\"%pI4 %pM %s\", REC->bytes, REC->bytes, __print_hex(REC->bytes, 2)",
		  "10.0.0.1 0a:00:00:01:fe:ff 0a 00" },
		{ "\"age=%lu b=%d\", jiffies - REC->big, REC->b", "age=(unknown) b=3" },
		{ "\"%d\", REC->a / (REC->b - 3)", "0" },
		{ "\"%*d\", 4, REC->b", "   3" },
		{ "\"%d\", no_such_helper(REC->a)",
		  "a=-7 b=3 u=2147483653 name=\"abcd\" big=18446744071578845444 "
		  "bytes={10,0,0,1,254,255,0,0}" },
	};

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
		assert_string_equal(print(*state, cases[i][0]), cases[i][1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_operators_group_as_in_c),
					    TEST(test_types_are_as_in_c), TEST(test_conversions),
					    TEST(test_the_kernels_own) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
