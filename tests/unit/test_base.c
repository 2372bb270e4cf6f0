#include "ftctl/base/errno_names.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/wide.h"
#include "support.h"

static void test_sizes_and_times(void **state)
{
	uint64_t value;

	assert_ok(number_parse_size("1.5M", 1024, &value));
	assert_int_equal(value, 1572864);
	assert_ok(number_parse_size("64", 1024, &value));
	assert_int_equal(value, 65536);
	assert_ok(number_parse_duration(" 100ms ", &value));
	assert_int_equal(value, 100000000);
	assert_refused(number_parse_duration("5 parsecs", &value), "5 parsecs");
	assert_false(number_parse("18446744073709551616", &value));
	assert_int_equal(number_extend(0x1d, 5, true), -3);
}

static void test_errno_names(void **state)
{
	int code;

	assert_string_equal(errno_name(2), "ENOENT");
	assert_string_equal(errno_name(11), "EAGAIN");
	assert_string_equal(errno_name(512), "ERESTARTSYS");
	assert_null(errno_name(0));
	assert_null(errno_name(520));
	assert_int_equal(errno_find("EWOULDBLOCK"), 11);
	assert_int_equal(errno_find("ENOTSUPP"), 524);
	assert_ok(errno_parse("EINVAL", &code));
	assert_int_equal(code, 22);
	assert_refused(errno_parse("ENOENTT", &code), "no error code ENOENTT");
	assert_int_equal(errno_of_result(0xfffffffe, 32), 2);
	assert_int_equal(errno_of_result(0xfffffffe, 64), 0);
	assert_int_equal(errno_of_result(-4096, 64), 0);
}

static void test_cpu_lists(void **state)
{
	int_list cpus;

	assert_ok(number_parse_cpus(*state, "3,0,2-3", &cpus));
	assert_int_equal(cpus.count, 3);
	assert_memory_equal(cpus.items, ((int[]){ 0, 2, 3 }), 3 * sizeof(int));
	assert_refused(number_parse_cpus(*state, "3-1", &cpus), "3-1");
}

static void test_text_stays_text(void **state)
{
	static const char hostile[] = "a\n\033[1m\"\xff\xc3\xa9";
	auto_buffer struct buffer out = { 0 };

	escape_terminal(&out, hostile, strlen(hostile));
	escape_json_text(&out, hostile);
	escape_shell(&out, "it's $x");
	assert_string_equal(buffer_text(&out), "a\\n\\x1b[1m\"\\xff\xc3\xa9"
					       "\"a\\n\\u001b[1m\\\"\\ufffd\xc3\xa9\""
					       "'it'\\''s $x'");
}

static void test_map_grows(void **state)
{
	struct map map = { 0 };

	for (uint64_t i = 0; i < 5000; i++)
		map_put_number(*state, &map, i << 12, arena_copy(*state, &i, sizeof(i)));
	for (uint64_t i = 0; i < 5000; i++)
		assert_int_equal(*(uint64_t *)map_get_number(&map, i << 12), i);
	assert_null(map_get_number(&map, 1));
}

static void test_nearest_name_is_suggested(void **state)
{
	struct suggestions suggestions = { .wanted = "vfs_raed" };

	suggest_offer(&suggestions, "vfs_write");
	suggest_offer(&suggestions, "vfs_read");
	assert_refused(suggest_hint(error_new("no"), &suggestions), "did you mean vfs_read?");
}

static void test_text_cannot_turn_its_line_round(void **state)
{
	static const uint8_t isolates[] = {
		0xe2, 0x81, 0xa6, 0xe2, 0x81, 0xa9, 0xe2, 0x80, 0xae, 0
	};

	assert_string_equal(escape_terminal_copy(*state, (const char *)isolates),
			    "\\xe2\\x81\\xa6\\xe2\\x81\\xa9\\xe2\\x80\\xae");
}

static void test_wide_numbers(void **state)
{
	struct wide product = wide_multiply(wide_of(UINT64_MAX, false), UINT64_MAX - 1);
	struct wide below = wide_multiply(wide_of(-3, true), UINT64_C(1) << 63);

	assert_true(product.low == 2 && product.high == -3);
	assert_true(below.low == UINT64_C(1) << 63 && below.high == -2);
	assert_true(wide_real(below) == -0x3p63);
	assert_int_equal(wide_divide(wide_negate(below), 6), UINT64_C(1) << 62);
	assert_int_equal(wide_divide((struct wide){ 5, INT64_MAX }, UINT64_MAX), INT64_MAX);
	assert_true(wide_compare(below, wide_subtract(below, wide_of(1, true))) > 0);
	assert_true(wide_compare(wide_of(-1, true), wide_of(-1, false)) < 0);
}

static void test_bisect(void **state)
{
	static const int sorted[] = { 2, 4, 4, 4, 9 };

	(void)state;
	assert_int_equal(bisect(i, 0, sorted[i] < 4), 0);
	assert_int_equal(bisect(i, ARRAY_COUNT(sorted), sorted[i] < 2), 0);
	assert_int_equal(bisect(i, ARRAY_COUNT(sorted), sorted[i] < 4), 1);
	assert_int_equal(bisect(i, ARRAY_COUNT(sorted), sorted[i] <= 4), 4);
	assert_int_equal(bisect(i, ARRAY_COUNT(sorted), sorted[i] <= 9), 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_wide_numbers),
					    TEST(test_sizes_and_times),
					    TEST(test_errno_names),
					    TEST(test_cpu_lists),
					    TEST(test_text_stays_text),
					    TEST(test_map_grows),
					    TEST(test_bisect),
					    TEST(test_nearest_name_is_suggested),
					    TEST(test_text_cannot_turn_its_line_round) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
