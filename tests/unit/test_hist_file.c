#include <inttypes.h>

#include "ftctl/base/file.h"
#include "ftctl/kernel/hist_file.h"
#include "support.h"

static const char *rows_text(struct arena *arena, const char *file, struct hist_layout layout)
{
	string_list rows = { 0 };
	struct hist_row row;

	for (const char *at = file; (at = hist_row_find(at));) {
		if (!hist_row_parse(&at, layout, &row))
			return "damaged";
		vector_push(arena, &rows,
			    arena_printf(arena,
					 "%" PRIu64 " %" PRIu64 " '%.*s' %" PRIu64 " %" PRIu64,
					 row.numbers[0], row.numbers[1], (int)row.text.left,
					 row.text.at ?: "", row.count, row.sum));
	}
	return text_join(arena, &rows, "|");
}

static void test_saved_table(void **state)
{
	char *file;

	assert_ok(file_read(*state, DATA_FOLDER "/hist", &file, NULL));
	assert_string_equal(
		rows_text(*state, file, (struct hist_layout){ 1, true, true }),
		"218 0 'worker' 1 120|32 0 'kworker/u8:1' 1 120|18 0 'ksoftirqd/0' 2 240");
	assert_int_equal(hist_total(file, "Hits"), 189);
	assert_int_equal(hist_total(arena_printf(*state, "%s%s", file, file), "Entries"), 28);
}

static void test_keys(void **state)
{
	assert_string_equal(rows_text(*state, "\n{ a: ~ 2^12, b: ~ 120-129 } hitcount: 3",
				      (struct hist_layout){ 2 }),
			    "12 120 '' 3 0");
	assert_string_equal(rows_text(*state, "\n{ a: 18446744073709551615, b: 7 } hitcount: 3",
				      (struct hist_layout){ 1 }),
			    "18446744073709551615 0 '' 3 0");
	assert_string_equal(rows_text(*state,
				      "\n{ s:     } hitcount: 1\n{ s: a: 5, b } hitcount: 2",
				      (struct hist_layout){ 0, true }),
			    "0 0 '' 1 0|0 0 'a: 5, b' 2 0");
}

static void test_cut_rows_are_refused(void **state)
{
	static const char row[] = "\n{ a: 1, s: text } hitcount: 2  v: 3";

	for (size_t length = 3; length < strlen(row); length++)
		assert_string_equal(rows_text(*state, arena_strndup(*state, row, length),
					      (struct hist_layout){ 1, true, true }),
				    "damaged");
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_saved_table), TEST(test_keys),
					    TEST(test_cut_rows_are_refused) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
