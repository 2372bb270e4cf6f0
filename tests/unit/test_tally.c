/* Buckets, sums by key, and the histograms that are drawn from them. */
#include "../../src/aggregate/view.h"
#include "support.h"

static void sample_add(struct tally *tally, const char *name, uint64_t number)
{
	struct value value = { tally->is_signed ? VALUE_SIGNED : VALUE_UNSIGNED, number },
		     text = text_as_value(name);
	auto_buffer struct buffer key = { 0 };

	key_value_add(&key, &text);
	tally_add(tally, cursor_over(key.data, key.length), bucket_of(tally, &value),
		  (struct tally_cell){ 1, number });
}

/* So the buckets tile the numbers, with no gap and no overlap. */
static void bucket_check(const struct tally *tally, enum value_kind kind, uint64_t bits)
{
	struct wide number = wide_of(bits, kind == VALUE_SIGNED), edges[2];
	struct bucket bucket = bucket_of(tally, &(struct value){ kind, bits });

	bucket_edges(tally, bucket, &edges[0], &edges[1]);
	assert_true(wide_compare(edges[0], number) <= 0 && wide_compare(number, edges[1]) <= 0);
	for (int i = 0; i < 2; i++) {
		struct bucket again = bucket_of(
			tally, &(struct value){ edges[i].high < 0 ? VALUE_SIGNED : VALUE_UNSIGNED,
						edges[i].low });

		assert_memory_equal(&again, &bucket, sizeof(bucket));
	}
}

static void test_a_bucket_holds_its_value_and_its_edges(void **state)
{
	static const uint64_t steps[] = { 0, 1, 7, 1000, INT64_MAX };

	for (size_t i = 0; i < ARRAY_COUNT(steps); i++) {
		struct tally tally = { .step = steps[i] };

		for (int power = 0; power < 64; power++) {
			uint64_t edge = UINT64_C(1) << power;
			const uint64_t numbers[] = { edge, edge - 1, -edge, ~edge,
						     random_bits() >> power };

			for (size_t k = 0; k < ARRAY_COUNT(numbers); k++) {
				bucket_check(&tally, VALUE_SIGNED, numbers[k]);
				bucket_check(&tally, VALUE_UNSIGNED, numbers[k]);
			}
		}
	}
}

static void test_keys_come_back(void **state)
{
	auto_buffer struct buffer key = { 0 };
	struct cursor packed;
	struct value value;

	key_value_add(&key, &(struct value){ VALUE_TEXT, .text = "a\0b", 3, true });
	key_value_add(&key, &(struct value){ VALUE_SIGNED, -5, .name = "EIO" });
	key_value_add(&key, &(struct value){ VALUE_FLOAT, .real = 1.5, true });
	packed = cursor_over(key.data, key.length);
	value = key_value_take(&packed);
	assert_true(value.length == 3 && value.cut && memcmp(value.text, "a\0b", 3) == 0);
	value = key_value_take(&packed);
	assert_true((int64_t)value.number == -5 && text_equal(value.name, "EIO"));
	value = key_value_take(&packed);
	assert_true(value.real == 1.5 && value.is_single && !packed.left);
}

static void test_rows_and_a_full_table(void **state)
{
	struct tally tally = { { sizeof(struct tally_cell) }, .limit = 3, .is_signed = true };
	row_list rows;

	sample_add(&tally, "often", 1);
	sample_add(&tally, "often", -100);
	sample_add(&tally, "large", 50);
	sample_add(&tally, "late", 1);
	sample_add(&tally, "often", 1);
	assert_int_equal(tally.dropped, 1);
	rows = tally_rows(&tally, *state, false);
	assert_int_equal(rows.count, 2);
	assert_int_equal(rows.items->total.count, 3);
	assert_true(rows.items->buckets.items[0].bucket.is_negative);
	assert_int_equal(rows.items->buckets.items[1].count, 2);
	rows = tally_rows(&tally, *state, true);
	assert_true(wide_real(rows.items[0].weight) == 50 &&
		    wide_real(rows.items[1].weight) == -98);
	dict_clear(&tally.cells);
}

static const char *drawn(struct arena *arena, void (*draw)(const struct view *, const struct row *),
			 struct tally tally, size_t count, const uint64_t *samples)
{
	struct aggregate aggregate = { .request = &(struct aggregate_request){ AGGREGATE_HIST },
				       .tally = tally };
	auto_buffer struct buffer out = { 0 };

	aggregate.tally.cells.value_size = sizeof(struct tally_cell);
	aggregate.tally.limit = count;
	while (count--)
		sample_add(&aggregate.tally, "", samples[count]);
	draw(&(struct view){ &aggregate, &out, .arena = arena },
	     tally_rows(&aggregate.tally, arena, false).items);
	dict_clear(&aggregate.tally.cells);
	return arena_strdup(arena, buffer_text(&out));
}

static void test_histogram_of_extremes(void **state)
{
	const char *text = drawn(*state, histogram_json_add, (struct tally){ .is_signed = true }, 2,
				 (uint64_t[]){ INT64_MIN, INT64_MAX });

	assert_contains(text,
			"{\"min\":-9223372036854775808,\"max\":-9223372036854775808,\"count\":1}");
	assert_contains(text, "\"mean\":-0.5,");
	/* The sum has wrapped. For three samples the buckets no longer say how often. */
	assert_contains(drawn(*state, histogram_json_add, (struct tally){ 0 }, 2,
			      (uint64_t[]){ UINT64_MAX, UINT64_MAX }),
			"\"mean\":1.84467440737096e+19,");
	assert_contains(drawn(*state, histogram_json_add, (struct tally){ 0 }, 3,
			      (uint64_t[]){ UINT64_MAX, UINT64_MAX, UINT64_MAX }),
			"\"mean\":null,");
}

static void test_histogram_across_zero(void **state)
{
	const char *text =
		drawn(*state, histogram_text_add, (struct tally){ .step = 10, .is_signed = true },
		      4, (uint64_t[]){ -11, 10, 19, 1000000 });

	assert_non_null(text = strstr(text, "[-20, -11]"));
	assert_non_null(text = strstr(text, "[-10, -1]"));
	assert_non_null(text = strstr(text, "[0, 9]"));
	assert_non_null(text = strstr(text, "..."));
	assert_contains(text, "p50 in [10, 19], p90 in [1000000, 1000009]");
}

static void test_half_of_the_samples_make_the_median(void **state)
{
	assert_contains(
		drawn(*state, histogram_text_add, (struct tally){ 0 }, 2, (uint64_t[]){ 1, 100 }),
		"p50 in [1], p90 in [64, 127]");
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_a_bucket_holds_its_value_and_its_edges),
					    TEST(test_keys_come_back),
					    TEST(test_rows_and_a_full_table),
					    TEST(test_histogram_of_extremes),
					    TEST(test_histogram_across_zero),
					    TEST(test_half_of_the_samples_make_the_median) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
