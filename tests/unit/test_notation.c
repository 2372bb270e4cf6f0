#include "ftctl/event/filter.h"
#include "ftctl/output/line.h"
#include "support.h"

static const char format[] =
	"name: sample\nID: 7\nformat:\n"
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
	"\tfield:enum drop_reason reason;\toffset:8;\tsize:4;\tsigned:0;\n"
	"\tfield:int state;\toffset:12;\tsize:4;\tsigned:1;\n"
	"\tfield:void * result;\toffset:16;\tsize:8;\tsigned:0;\n"
	"\tfield:__u8 four[4];\toffset:24;\tsize:4;\tsigned:0;\n"
	"\tfield:__be16 port;\toffset:28;\tsize:2;\tsigned:0;\n"
	"\tfield:u16 bits;\toffset:30;\tsize:2;\tsigned:0;\n"
	"\tfield:__u8 six[16];\toffset:32;\tsize:16;\tsigned:0;\n"
	"\tfield:int wide;\toffset:48;\tsize:4;\tsigned:1;\n"
	"\tfield:__u8 peer[28];\toffset:52;\tsize:28;\tsigned:0;\n\n"
	"print fmt: \"%s %s %*d%% %pI4 %s %pI6c %s %pISpc\", "
	"__print_symbolic(REC->reason, { 2, \"OTHERHOST\" }, { 3, \"TCP_CSUM\" }, "
	"{ 4, \"UDP_CSUM\" }, { DROP_REASON_LATE, \"LATE\" }), "
	"__print_symbolic(REC->state, { -1, \"TCP_BAD\" }, { 7, \"TCP_CLOSE\" }), 3, REC->port, "
	"REC->four, REC->bits ? __print_flags(REC->bits, \"|\", { 3, \"AB\" }, { 1, \"A\" }, "
	"{ 4, \"C\" }, { 8 << BIT_D, \"D\" }) : \"none\", REC->six, "
	"REC->state ? __print_symbolic(REC->wide, { 1, \"ONE\" }) : \"\", REC->peer\n";

struct sample {
	uint64_t common;
	uint32_t reason;
	int32_t state;
	uint64_t result;
	uint8_t four[4];
	uint16_t port, bits;
	uint8_t six[16];
	int32_t wide;
	uint8_t peer[28];
};

static struct event event_make(struct arena *arena, const struct sample *sample)
{
	struct event event = { .data = (const char *)sample, .size = sizeof(*sample) };

	assert_ok(event_type_parse(arena, event_parser_new(arena), "test", format, false, NULL,
				   &event.type));
	return event;
}

static struct error *filter_make(struct arena *arena, const struct event *event, const char *text,
				 struct filter **filter)
{
	struct map bound = { 0 };
	struct filter *parsed;

	TRY(filter_parse(arena, text, 0, &parsed));
	*filter = filter_bind(arena, parsed, event->type, &bound);
	TRY(filter_binding_check(parsed, &bound, &(string_list){ 0 }));
	/* As a recording keeps it. */
	TRY(filter_text_parse(arena, filter_text(arena, *filter), &parsed));
	*filter = filter_bind(arena, parsed, event->type, &bound);
	return NULL;
}

static const struct sample usual = { 0,
				     3,
				     -1,
				     (uint64_t)-2,
				     { 10, 1, 2, 3 },
				     0x901f,
				     0x17,
				     { 0xfe, 0x80, [15] = 1 },
				     1,
				     { 2, 0, 0, 80, 10, 0, 0, 9 } };

static void test_text_has_names_and_json_numbers(void **state)
{
	struct event event = event_make(*state, &usual);
	auto_buffer struct buffer text = { 0 }, json = { 0 };

	text_fields_add(&text, NULL, &event.type->shown, &event);
	assert_string_equal(
		buffer_text(&text),
		" reason=3(TCP_CSUM) state=-1(TCP_BAD) result=0xfffffffffffffffe "
		"four=10.1.2.3 port=8080 bits=23(AB|C|0x10) six=fe80::1 wide=1 peer=10.0.0.9:80");
	json_fields_add(&json, NULL, &event.type->shown, &event);
	assert_non_null(
		strstr(buffer_text(&json),
		       "{\"reason\":3,\"state\":-1,\"result\":\"0xfffffffffffffffe\","
		       "\"four\":[10,1,2,3],\"port\":36895,\"bits\":23,\"six\":[254,128,0,"));
}

static void test_filters_take_names(void **state)
{
	static const char *const cases[][2] = {
		{ "reason == TCP_CSUM", "reason == UDP_CSUM" },
		{ "reason == DROP_REASON_TCP_CSUM", "reason != \"TCP_CSUM\"" },
		{ "reason ~ \"*_CSUM\"", "reason ~ \"!TCP*\"" },
		{ "state == BAD", "state == CLOSE" },
		{ "bits & ( A | C )", "bits == none" },
		{ "bits == AB|C|0x10||wide == 2", "bits == AB|C" },
		{ "result == -ENOENT", "result == -EPERM" },
		{ "result:errno < 0", "result:errno < -ENOENT" },
		{ "result:errno <= -2", "result:errno >= 0" },
		{ "four == 10.1.2.3", "four == 3.2.1.10" },
		{ "four == 10.0.0.0/15", "four == 10.0.0.0/16" },
		{ "six == fe80::/10", "six != [fe80::1]" },
		{ "peer == 10.0.0.9", "peer == ::1" },
		{ "wide:be16 == 256", "wide:be32 == 256" },
		{ "wide == AF_UNIX", "wide == AF_INET" },
	};
	struct event event = event_make(*state, &usual);
	struct filter *filter = NULL;

	for (size_t i = 0; i < 2 * ARRAY_COUNT(cases); i++) {
		assert_ok(filter_make(*state, &event, cases[i / 2][i % 2], &filter));
		if (filter_accepts(filter, &event) == i % 2)
			fail_msg("%s", cases[i / 2][i % 2]);
	}
}

static void test_bad_terms_are_refused(void **state)
{
	static const char *const cases[][2] = {
		{ "reason == DROP_REASON_NDISC_OTHERHOST", "no value named" },
		{ "reason == 3 || reason == AF_INET", "no value named AF_INET" },
		{ "reason == LATE", "but not its value" },
		{ "bits & D", "no value named D" },
		{ "bits & none", "no bit to test" },
		{ "wide == ONE", "not a number" },
		{ "result == -ENOENTT", "no error code ENOENTT" },
		{ "result:errno == ENOENT", "is below 0" },
		{ "port == 65536", "does not fit the 16 bits" },
		{ "four == ::1", "::1 is one of IPv6" },
		{ "six == 10.0.0.1", "10.0.0.1 is one of IPv4" },
		{ "four == 10.0.0.256", "is none" },
		{ "four == 10.0.0.0/33", "is none" },
		{ "four > 10.0.0.1", "takes == or !=" },
		{ "wide == 10.0.0.1", "not known to be an address" },
		{ "four:ipv6 == ::1", "has 4 bytes" },
		{ "result:path == \"/\"", "not recorded as a path" },
	};
	struct event event = event_make(*state, &usual);
	struct filter *filter = NULL;

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
		assert_refused(filter_make(*state, &event, cases[i][0], &filter), cases[i][1]);
}

/* The walk up has one name, and does not reach the root: ".../passwd". */
static void test_a_cut_path_passes_if_any_start_would(void **state)
{
	static const char walk[] =
		"name: walk\nID: 8\nformat:\n"
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
		"\tfield:u64 file;\toffset:8;\tsize:8;\tsigned:0;\n"
		"\tfield:u64 _ftwm1;\toffset:16;\tsize:8;\tsigned:0;\n"
		"\tfield:u64 _ftwr2;\toffset:24;\tsize:8;\tsigned:0;\n"
		"\tfield:char _ftwn3[8];\toffset:32;\tsize:8;\tsigned:0;\n"
		"\tfield:u64 _ftwd4;\toffset:40;\tsize:8;\tsigned:0;\n\n"
		"print fmt: \"\"\n";
	static const char *const cases[][2] = {
		{ "file == \"/etc/passwd\"", "file == \"/etc/group\"" },
		{ "!(file == \"/etc/passwd\")", "!(file != \"/etc/group\")" },
		{ "file != \"/etc/passwd\"", "file ~ \"/etc/*.conf\"" },
		{ "file ~ \"/proc/*\"", "file ~ \"/proc/*\" && cpu == 9" },
		{ "file ~ \"!/proc/*\"", "file ~ \"!*/passwd\"" },
		{ "file !~ \"/proc/*\"", "file !~ \"*/passwd\"" },
		{ "!(file ~ \"/proc/*\" || cpu == 9)", "!(file ~ \"/proc/*\" || cpu == 0)" },
	};
	uint64_t record[] = { 0, 0x1000, 0x2000, 0x3000, 0, 0x4000 };
	struct event event = { .data = (const char *)record, .size = sizeof(record) };
	struct event_field *file;
	struct filter *filter = NULL;

	memcpy(&record[4], "passwd", sizeof("passwd"));
	assert_ok(event_type_parse(*state, event_parser_new(*state), "test", walk, false, NULL,
				   &event.type));
	file = (struct event_field *)event_field_find(event.type, "file");
	for (size_t i = 1; i <= 4; i++)
		path_step_add(*state, file, file + i);
	assert_true(field_value(file, &event).cut);
	for (size_t i = 0; i < 2 * ARRAY_COUNT(cases); i++) {
		assert_ok(filter_make(*state, &event, cases[i / 2][i % 2], &filter));
		if (filter_accepts(filter, &event) == i % 2)
			fail_msg("%s", cases[i / 2][i % 2]);
	}
}

static bool c_compares(enum comparison comparison, int64_t a, int64_t b)
{
	bool results[] = { a == b, a != b, a <= b, a >= b, (a < b), (a > b), a & b };

	return results[comparison];
}

static void test_big_endian_compares_as_its_number(void **state)
{
	static const int limits[] = {
		0, 1, 255, 256, 1023, 1024, 8080, 0x5555, 0x8000, 65534, 65535
	};
	struct sample sample = usual;
	struct event event = event_make(*state, &sample);
	struct filter *filter = NULL;

	for (size_t i = 0; i < ARRAY_COUNT(limits) * COMPARE_GLOB; i++) {
		enum comparison comparison = i % COMPARE_GLOB;
		int limit = limits[i / COMPARE_GLOB];
		const char *text =
			arena_printf(*state, "port %s %d", comparison_symbol(comparison), limit);

		assert_ok(filter_make(*state, &event, text, &filter));
		for (int port = 0; port <= UINT16_MAX; port += abs(port - limit) < 300 ? 1 : 97) {
			sample.port = __builtin_bswap16(port);
			if (filter_accepts(filter, &event) != c_compares(comparison, port, limit))
				fail_msg("%s, for %d", text, port);
		}
	}
}

static void test_only_errors_are_below_zero(void **state)
{
	/* The bits, and the number that they are to a filter. */
	static const int64_t values[][2] = {
		{ 0, 0 },	  { 5, 5 },	      { -1, -1 },	    { -2, -2 },
		{ -4095, -4095 }, { 0xfffffffe, -2 }, { -4096, INT64_MAX }, { INT64_MIN, INT64_MAX }
	};
	static const int limits[] = { -4095, -3, -2, -1, 0, 1, 5 };
	struct sample sample = usual;
	struct event event = event_make(*state, &sample);
	struct filter *filter = NULL;

	for (size_t i = 0; i < ARRAY_COUNT(limits) * COMPARE_ANY_BITS; i++) {
		enum comparison comparison = i % COMPARE_ANY_BITS;
		int limit = limits[i / COMPARE_ANY_BITS];
		const char *text = arena_printf(*state, "result:errno %s %d",
						comparison_symbol(comparison), limit);

		assert_ok(filter_make(*state, &event, text, &filter));
		for (size_t k = 0; k < ARRAY_COUNT(values); k++) {
			sample.result = values[k][0];
			if (filter_accepts(filter, &event) !=
			    c_compares(comparison, values[k][1], limit))
				fail_msg("%s, for %#" PRIx64, text, sample.result);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_text_has_names_and_json_numbers),
					    TEST(test_filters_take_names),
					    TEST(test_bad_terms_are_refused),
					    TEST(test_a_cut_path_passes_if_any_start_would),
					    TEST(test_big_endian_compares_as_its_number),
					    TEST(test_only_errors_are_below_zero) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
