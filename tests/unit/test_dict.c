#include "ftctl/base/dict.h"
#include "ftctl/base/map.h"
#include "support.h"

#define KEY_COUNT 600

/* Keys of 0 to 19 bytes, many of which differ only in their length or in their last byte. */
static struct cursor key_make(struct arena *arena, size_t number)
{
	size_t size = number ? 1 + number % 19 : 0;
	char *key = arena_alloc(arena, size);

	if (size)
		key[size - 1] = (char)(number / 19);
	return cursor_over(key, size);
}

static void test_it_acts_as_an_array(void **state)
{
	struct dict dict = { sizeof(uint64_t) };
	uint64_t *places[KEY_COUNT] = { 0 };
	size_t count = 0;

	for (int round = 0; round < 20000; round++) {
		size_t number = random_below(KEY_COUNT);
		struct cursor key = key_make(*state, number);

		assert_ptr_equal(dict_find(&dict, key.at, key.left), places[number]);
		if (!places[number]) {
			places[number] = dict_add(&dict, key.at, key.left);
			assert_int_equal(*places[number], 0);
			*places[number] = number;
			count++;
		} else if (random_below(3)) {
			assert_ptr_equal(dict_add(&dict, key.at, key.left), places[number]);
			assert_int_equal(dict_key(places[number]).left, key.left);
			assert_memory_equal(dict_key(places[number]).at, key.at, key.left);
		} else {
			dict_remove(&dict, places[number]);
			places[number] = NULL;
			count--;
		}
		assert_int_equal(dict.count, count);
	}
	pointer_list values = dict_values(&dict, *state);

	assert_int_equal(values.count, count);
	vector_each(value, &values) {
		assert_ptr_equal(places[*(uint64_t *)*value], *value);
		dict_remove(&dict, *value);
	}
	assert_int_equal(dict.bytes, 0);
	dict_clear(&dict);
}

static void test_it_can_be_used_after_clearing(void **state)
{
	struct dict dict = { sizeof(int) };

	*(int *)dict_add(&dict, "a", 1) = 5;
	dict_clear(&dict);
	assert_null(dict_find(&dict, "a", 1));
	assert_int_equal(*(int *)dict_add(&dict, "a", 1), 0);
	dict_clear(&dict);
}

#define SPREAD_BITS 12
#define SPREAD_COUNT (1 << SPREAD_BITS)

/* The key has `size` bytes, and a counter at some bit. Random keys would fill 63% of the buckets.
 */
static size_t buckets_used(size_t size, size_t bit)
{
	struct dict dict = { 0 };
	size_t used = 0;

	for (uint32_t i = 0; i < SPREAD_COUNT; i++) {
		uint32_t shifted = i << bit % 8;
		char key[32] = "";

		memcpy(key + bit / 8, &shifted, sizeof(shifted));
		dict_add(&dict, key, size);
	}
	assert_int_equal(dict.count, SPREAD_COUNT);
	for (size_t i = 0; i < dict.bucket_count; i++)
		used += dict.buckets[i] != NULL;
	dict_clear(&dict);
	return used;
}

static void test_any_bits_of_a_key_spread_over_a_dict(void **state)
{
	static const size_t sizes[] = { 8, 9, 24 };

	for (size_t i = 0; i < ARRAY_COUNT(sizes); i++)
		for (size_t bit = 0; bit + SPREAD_BITS <= 8 * sizes[i]; bit++)
			assert_in_range(buckets_used(sizes[i], bit), SPREAD_COUNT / 2,
					SPREAD_COUNT);
}

/* The slots that a search for a missing key looks at, on average. Random keys would give 2.5. */
static size_t probes_mean(const struct map *map)
{
	size_t run = 0, total = 0;

	for (size_t i = 0; i < map->capacity; i++) {
		run = map->slots[i].value ? run + 1 : 0;
		total += run + 1;
	}
	assert(map->capacity);
	return total / map->capacity;
}

static void test_any_bits_of_a_key_spread_over_a_map(void **state)
{
	for (size_t bit = 0; bit + SPREAD_BITS <= 64; bit++) {
		auto_arena struct arena *arena = arena_new();
		struct map numbers = { 0 }, texts = { 0 };

		for (uint64_t i = 0; i < SPREAD_COUNT; i++) {
			map_put_number(arena, &numbers, i << bit, arena);
			map_add(arena, &texts, arena_printf(arena, "%016" PRIx64, i << bit));
		}
		assert_in_range(probes_mean(&numbers), 1, 3);
		assert_in_range(probes_mean(&texts), 1, 3);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_it_acts_as_an_array),
					    TEST(test_it_can_be_used_after_clearing),
					    TEST(test_any_bits_of_a_key_spread_over_a_dict),
					    TEST(test_any_bits_of_a_key_spread_over_a_map) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
