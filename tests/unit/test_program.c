/* Compiled print formats against C itself, where the kernel's printf agrees with C's. */
#include <inttypes.h>

#include "../../src/event/brackets.h"
#include "../../src/tracefile/dat_reorder.h"
#include "ftctl/base/file.h"
#include "ftctl/output/printer.h"
#include "support.h"

/* As in data/test.e. */
static const struct record {
	uint16_t type;
	char header[6];
	int a, b;
	unsigned int u;
	char name[4];
	uint64_t big;
	uint8_t bytes[8];
	uint8_t id[16];
	uint32_t text_place;
	char text[4];
} record = { 7,
	     "",
	     -7,
	     3,
	     0x80000005,
	     "abcd",
	     0xffffffff81000104,
	     { 10, 0, 0, 1, 0xfe, 0xff },
	     "\0\1\2\3\4\5\6\7\x8\x9\xa\xb\xc\xd\xe\xf",
	     4 << 16 | 60,
	     "x\nyz" };

static const struct record *const REC = &record;

static const char *printk_formats_read(struct constants *self)
{
	return "0x10 : \"%c %hd %*d %s %llx %pS %pI4 100%% \\\"%.2s\\\"\\n\"\n"
	       "0x20 : \"%ld %s %p %llx\"\n";
}

/* What follows the event's name. */
static const char *model_print(struct arena *arena, struct data_model model, const char *system,
			       const char *format, const void *data, uint32_t size)
{
	struct probe_context *context = context_make(arena);
	struct printer printer = { .arena = arena,
				   .kallsyms = context->kallsyms,
				   .constants = &(struct constants){ printk_formats_read } };
	struct event event = { .comm = "", .data = arena_copy(arena, data, size), size };

	assert_ok(sink_open(arena, NULL, &printer.sink));
	event_parser_model_set(context->catalog->parser, model);
	assert_ok(event_type_parse(arena, context->catalog->parser, system, format, false, NULL,
				   &event.type));
	if (model.is_big_endian) {
		type_reorder(event.type);
		record_fields_reorder(event.type, (char *)event.data, size);
	}
	printer_start(&printer);
	printer.consumer.prepare(&printer.consumer, event.type);
	assert_ok(printer.consumer.event(&printer.consumer, &event));
	return text_before(arena,
			   strstr(strstr(buffer_text(&printer.sink->buffer), ": ") + 1, ": ") + 2,
			   "\n");
}

static const char *event_print(struct arena *arena, const char *system, const char *format,
			       const void *data, uint32_t size)
{
	return model_print(arena, DATA_MODEL_DEFAULT, system, format, data, size);
}

static const char *print(struct arena *arena, const char *format)
{
	char *fields;

	assert_ok(file_read(arena, DATA_FOLDER "/test.e", &fields, NULL));
	return event_print(
		arena, "test",
		arena_printf(arena, "%s%s\n", text_before(arena, fields, "\"\"\n"), format),
		&record, sizeof(record));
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
	assert_as_c("[%*d|%*d|%0*x|%.*d]", REC->b, 1, REC->a, REC->b, 9, REC->u, REC->b, 2);
	assert_as_c("[%.*s|%*.2s|%*c]", REC->b, REC->name, REC->a, REC->name, REC->b, 'x');
	assert_as_c("%d %d", (int)REC->bytes[4], (char)REC->bytes[4]);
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
		  "bytes={10,0,0,1,254,255,0,0} id={0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15} "
		  "text=\"x\\nyz\"" },
		{ "\"%pU %pUL\", REC->id, REC->id",
		  "00010203-0405-0607-0809-0a0b0c0d0e0f 03020100-0504-0706-0809-0A0B0C0D0E0F" },
		{ "\"%pm %pMR %pI6\", REC->bytes, REC->bytes, REC->id",
		  "0a000001feff ff:fe:01:00:00:0a 0001:0203:0405:0607:0809:0a0b:0c0d:0e0f" },
		{ "\"%*phD %2ph\", REC->b, REC->bytes, REC->bytes", "0a-00-00 0a 00" },
		{ "\"%.*s\", REC->b, __get_str(text)", "x\\ny" },
		{ "\"%x\", ((u8 *)__get_dynamic_array(text))[2]", "79" },
	};

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
		assert_string_equal(print(*state, cases[i][0]), cases[i][1]);
}

/* Each would have libtraceevent's printer read outside the record, or print without end. */
static void test_damaged_formats_stay_in_the_record(void **state)
{
	static const char *const cases[][2] = {
		{ "\"%.*s %d\", 0x7fffffff, REC->name, REC->bytes[100000000]", "abcd 0" },
		{ "\"%*ph\", 0x7fffffff, REC->bytes", "0a 00 00 01 fe ff 00 00" },
		{ "\"%s\", __print_flags(REC->b, \"|\", { NAME, \"A\" })", "0x3" },
		{ "\"%pU\", REC->name", "(fault)" },
		{ "\"%*d %d\", 1, 2, REC->a % (REC->b - 3)", "2 0" },
	};

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
		assert_string_equal(print(*state, cases[i][0]), cases[i][1]);
	assert_int_equal(strlen(print(*state, "\"%*d\", 0x7fffffff, 1")), 256);
	assert_contains(print(*state, "\"%pV %s\", REC->big, REC->big"), "a=-7 b=3");
}

static void test_endless_nesting_gives_fields(void **state)
{
	static const char *const steps[] = { "1 - ", "(int)-", "1 ? 1 : " };

	for (size_t i = 0; i < ARRAY_COUNT(steps); i++) {
		auto_buffer struct buffer format = { 0 }, out = { 0 };

		buffer_add_text(&format, "\"%d\", ");
		while (format.length < 3000)
			buffer_add_text(&format, steps[i]);
		buffer_add_char(&format, '1');
		assert_false(brackets_add(&out, buffer_text(&format)));
		assert_contains(print(*state, buffer_text(&format)), "a=-7 b=3");
	}
}

static void test_trace_printk(void **state)
{
	static const struct __attribute__((packed)) {
		uint64_t header, ip, format;
		char character, gap;
		int16_t narrow;
		int32_t width, number;
		char text[4];
		uint64_t wide, symbol;
		char address[8], last[4];
	} packed = { 0,		 0xffffffff81000100, 0x10,	'c',  0, -2, 3, 7, "a",
		     1ULL << 40, 0xffffffff81000104, "1.2.3.4", "xyz" };
	char *format;

	assert_ok(file_read(*state, DATA_FOLDER "/ftrace.bprint", &format, NULL));
	assert_string_equal(
		event_print(*state, "ftrace", format, &packed, sizeof(packed)),
		"vfs_read: c -2   7 a 10000000000 vfs_read+0x4/0x100 1.2.3.4 100% \"xy\"");
	for (size_t size = 24; size < sizeof(packed); size++)
		assert_contains(event_print(*state, "ftrace", format, &packed, size), "fmt=0x10");
}

#define COMMON_FIELD                                                                               \
	"format:\n\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
#define BYTES(text) text, sizeof(text) - 1

/* The same values from a 32-bit kernel of each byte order. */
static void test_other_machines(void **state)
{
	static const char format[] =
		"name: e\nID: 7\n" COMMON_FIELD "\tfield:long l;\toffset:8;\tsize:4;\tsigned:1;\n"
		"\tfield:__be32 ip;\toffset:12;\tsize:4;\tsigned:0;\n"
		"\tfield:u8 raw[4];\toffset:16;\tsize:4;\tsigned:0;\n"
		"\tfield:__data_loc unsigned long[] mask;\toffset:20;\tsize:4;\tsigned:0;\n\n"
		"print fmt: \"%ld %lx %p %llx %d %s %pI4 %s %s\", REC->l, REC->l, (void *)REC->l, "
		"(unsigned long)REC->l, REC->l == ~1UL, __print_symbolic(REC->l, { -2, \"two\" }), "
		"REC->ip, "
		"__print_array(REC->raw, 2, 2), __get_bitmask(mask)\n";
	static const char wanted[] =
		"-2 fffffffe fffffffe fffffffe 1 two 10.0.0.1 {0x102,0x304} 00000002,00000001";

	assert_string_equal(model_print(*state, (struct data_model){ 4 }, "test", format,
					BYTES("12345678"
					      "\xfe\xff\xff\xff"
					      "\xa\0\0\1"
					      "\2\1\4\3"
					      "\x18\0\x8\0"
					      "\1\0\0\0\2\0\0\0")),
			    wanted);
	assert_string_equal(model_print(*state, (struct data_model){ 4, true }, "test", format,
					BYTES("12345678"
					      "\xff\xff\xff\xfe"
					      "\xa\0\0\1"
					      "\1\2\3\4"
					      "\0\x8\0\x18"
					      "\0\0\0\1\0\0\0\2")),
			    wanted);
}

static void test_trace_printk_of_other_machines(void **state)
{
	static const char format[] = "name: bprint\nID: 6\n" COMMON_FIELD
				     "\tfield:unsigned long ip;\toffset:8;\tsize:4;\tsigned:0;\n"
				     "\tfield:const char * fmt;\toffset:12;\tsize:4;\tsigned:0;\n"
				     "\tfield:u32 buf[];\toffset:16;\tsize:0;\tsigned:0;\n\n"
				     "print fmt: \"%ps: %s\", (void *)REC->ip, REC->fmt\n";
	static const char wanted[] = "0x1: -2 abcd 00000102 100000002";

	assert_string_equal(model_print(*state, (struct data_model){ 4 }, "ftrace", format,
					BYTES("12345678"
					      "\1\0\0\0"
					      "\x20\0\0\0"
					      "\xfe\xff\xff\xff"
					      "abcd\0\0\0\0"
					      "\2\1\0\0"
					      "\2\0\0\0\1\0\0\0")),
			    wanted);
	assert_string_equal(model_print(*state, (struct data_model){ 4, true }, "ftrace", format,
					BYTES("12345678"
					      "\0\0\0\1"
					      "\0\0\0\x20"
					      "\xff\xff\xff\xfe"
					      "abcd\0\0\0\0"
					      "\0\0\1\2"
					      "\0\0\0\1\0\0\0\2")),
			    wanted);
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_operators_group_as_in_c),
					    TEST(test_types_are_as_in_c),
					    TEST(test_conversions),
					    TEST(test_the_kernels_own),
					    TEST(test_damaged_formats_stay_in_the_record),
					    TEST(test_endless_nesting_gives_fields),
					    TEST(test_trace_printk),
					    TEST(test_other_machines),
					    TEST(test_trace_printk_of_other_machines) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
