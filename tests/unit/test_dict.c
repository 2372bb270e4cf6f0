#include "ftctl/base/dict.h"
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

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_it_acts_as_an_array),
					    TEST(test_it_can_be_used_after_clearing) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
