/* BTF that no compiler writes. */
#include <linux/btf.h>

#include "ftctl/base/buffer.h"
#include "ftctl/types/abi.h"
#include "ftctl/types/btf.h"
#include "support.h"

#define STRINGS "\0a\0b"
#define NAME_A 1
#define NAME_B 3
#define KIND(kind, count) ((uint32_t)BTF_KIND_##kind << 24 | (count))

#define words_add(out, ...)                                                                        \
	buffer_add(out, (uint32_t[]){ __VA_ARGS__ }, sizeof((uint32_t[]){ __VA_ARGS__ }))

static struct error *types_open(struct arena *arena, struct buffer *records,
				struct type_source **source)
{
	struct btf_header header = {
		BTF_MAGIC,	 BTF_VERSION,	 0, sizeof(header), 0, records->length,
		records->length, sizeof(STRINGS)
	};
	auto_buffer struct buffer file = { 0 };

	buffer_add(&file, &header, sizeof(header));
	buffer_add(&file, buffer_text(records), records->length);
	buffer_add(&file, STRINGS, sizeof(STRINGS));
	return btf_open(arena, arena_copy(arena, file.data, file.length), file.length, NULL,
			source);
}

static void test_a_struct_that_holds_itself_many_times(void **state)
{
	auto_buffer struct buffer records = { 0 };
	struct type_source *source;
	const struct type *type;
	struct member member;

	words_add(&records, NAME_A, KIND(STRUCT, 10), 8);
	for (int i = 0; i < 10; i++)
		words_add(&records, 0, 1, 0);
	assert_ok(types_open(*state, &records, &source));
	type = source->type_find(source, TAG_STRUCT, "a");
	assert_refused(type_member_find(*state, type, "b", &member), "over 100000 members");
	assert_int_equal(type_member_names(*state, type).count, 0);
	assert_non_null(abi_return_value(type).unavailable);
}

/* Each member points to the one before, so no single step is deep. */
static void test_a_long_chain_is_spelt_short(void **state)
{
	auto_buffer struct buffer records = { 0 };
	struct type_source *source;
	const member_list *members;

	words_add(&records, NAME_A, KIND(STRUCT, 5000), 8);
	for (uint32_t id = 2; id <= 5001; id++)
		words_add(&records, NAME_B, id, 0);
	for (uint32_t id = 2; id <= 5001; id++)
		words_add(&records, 0, KIND(PTR, 0), id - 1);
	assert_ok(types_open(*state, &records, &source));
	members = type_members(source->type_find(source, TAG_STRUCT, "a"));
	assert_in_range(strlen(type_spelling(*state, members->items[4999].type)), 64, 80);
}

/* The member has 2^61 bytes, and so no bits, counted in 64. */
static void test_a_size_that_wraps(void **state)
{
	struct type huge = { TYPE_INTEGER, "", UINT64_C(1) << 61 };
	struct type holder = { TYPE_STRUCT, "", 8,
			       .members = { &(struct member){ "b", &huge, 8 }, 1 } };

	assert_non_null(abi_return_value(&holder).unavailable);
}

static void test_the_first_of_a_name_is_found(void **state)
{
	auto_buffer struct buffer records = { 0 };
	struct type_source *source;
	int64_t value;

	words_add(&records, NAME_A, KIND(ENUM, 1), 4, NAME_B, 5, NAME_A, KIND(ENUM, 1), 2, NAME_B,
		  6);
	assert_ok(types_open(*state, &records, &source));
	assert_int_equal(source->type_find(source, TAG_ENUM, "a")->size, 4);
	assert_null(source->type_find(source, TAG_STRUCT, "a"));
	assert_true(source->enumerator_find(source, "b", &value));
	assert_int_equal(value, 5);
	assert_false(source->enumerator_find(source, "a", &value));
}

static void test_too_many_parameters(void **state)
{
	auto_buffer struct buffer records = { 0 };
	struct type_source *source;

	words_add(&records, 0, KIND(FUNC_PROTO, 256), 0);
	buffer_add_repeated(&records, '\0', 256 * sizeof(struct btf_param));
	assert_refused(types_open(*state, &records, &source), "over 255 parameters");
}

/* The slot of an integer that comes after that many floats, when the registers are used up. */
static struct abi_slot stacked_slot(struct arena *arena, size_t floats)
{
	const struct type *real = arena_init(arena, struct type, TYPE_FLOAT, "double", 8);
	struct function function = { .returns = type_void() };

	for (size_t i = 0; i <= floats + arch_host()->arguments.count; i++)
		vector_push(arena, &function.parameters,
			    (struct parameter){
				    .type = i < floats ? real : type_integer(arena, 8, true) });
	return abi_slots(arena, arch_host(), &function)[function.parameters.count - 1];
}

static void test_the_ninth_float_moves_what_is_on_the_stack(void **state)
{
	assert_int_equal(stacked_slot(*state, 8).number, arch_host()->arguments.count + 1);
	assert_non_null(stacked_slot(*state, 9).unavailable);
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_a_struct_that_holds_itself_many_times),
					    TEST(test_a_long_chain_is_spelt_short),
					    TEST(test_a_size_that_wraps),
					    TEST(test_the_first_of_a_name_is_found),
					    TEST(test_too_many_parameters),
					    TEST(test_the_ninth_float_moves_what_is_on_the_stack) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
