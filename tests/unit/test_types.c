/* BTF that no compiler writes. */
#include <linux/btf.h>

#include "ftctl/base/buffer.h"
#include "ftctl/base/text.h"
#include "ftctl/types/abi.h"
#include "ftctl/types/btf.h"
#include "support.h"

#define STRINGS "\0a\0b"
#define NAME_A 1
#define NAME_B 3
#define NEWER_KIND 40
#define KIND(kind, count) ((uint32_t)BTF_KIND_##kind << 24 | (count))

#define words_add(out, ...)                                                                        \
	buffer_add(out, (uint32_t[]){ __VA_ARGS__ }, sizeof((uint32_t[]){ __VA_ARGS__ }))

/* With `layouts`, the header is the longer one that says where they are. */
static struct error *laid_out_types_open(struct arena *arena, struct buffer *records,
					 const uint32_t *layouts, uint32_t size,
					 struct type_source **source)
{
	uint32_t length = records->length;
	auto_buffer struct buffer file = { 0 };

	words_add(&file, BTF_MAGIC | BTF_VERSION << 16, layouts ? 32 : 24, 0, length, length + size,
		  sizeof(STRINGS));
	if (layouts)
		words_add(&file, length, size);
	buffer_add(&file, buffer_text(records), length);
	if (layouts)
		buffer_add(&file, layouts, size);
	buffer_add(&file, STRINGS, sizeof(STRINGS));
	return btf_open(arena, arena_copy(arena, file.data, file.length), file.length, NULL,
			source);
}

static struct error *types_open(struct arena *arena, struct buffer *records,
				struct type_source **source)
{
	return laid_out_types_open(arena, records, NULL, 0, source);
}

/* void a(int, NEW, int); then NEW, which has 4 + 2 * 8 bytes more; then struct b. */
static void newer_records_add(struct buffer *records)
{
	words_add(records, 0, KIND(INT, 0), 4, 32);
	words_add(records, 0, KIND(FUNC_PROTO, 3), 0, NAME_A, 1, NAME_A, 4, NAME_B, 1);
	words_add(records, NAME_A, KIND(FUNC, 0), 2);
	words_add(records, 0, NEWER_KIND << 24 | 2, 0, ~0, ~0, ~0, ~0, ~0);
	words_add(records, NAME_B, KIND(STRUCT, 0), 24);
}

static void newer_parameter_check(struct arena *arena, struct type_source *source)
{
	struct function function;
	struct abi_slot *slots;

	assert_true(source->function_find(source, NULL, "a", &function));
	slots = abi_slots(arena, arch_host(), &function);
	assert_int_equal(slots[0].number, 1);
	assert_non_null(slots[1].unavailable);
	assert_non_null(slots[2].unavailable);
}

static void test_an_unknown_kind_is_stepped_over(void **state)
{
	const uint32_t layouts[NEWER_KIND + 1] = { [NEWER_KIND] = 4 | 8 << 8 };
	auto_buffer struct buffer records = { 0 };
	struct type_source *source;

	newer_records_add(&records);
	assert_ok(laid_out_types_open(*state, &records, layouts, sizeof(layouts), &source));
	newer_parameter_check(*state, source);
	assert_int_equal(source->type_find(source, TAG_STRUCT, "b")->size, 24);
}

static void test_an_unknown_size_costs_the_later_types(void **state)
{
	auto_buffer struct buffer records = { 0 };
	struct type_source *source;

	newer_records_add(&records);
	assert_ok(types_open(*state, &records, &source));
	newer_parameter_check(*state, source);
	assert_null(source->type_find(source, TAG_STRUCT, "b"));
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
	assert_non_null(abi_return_value(*state, type).unavailable);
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

	assert_non_null(abi_return_value(*state, &holder).unavailable);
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
	assert_int_equal(stacked_slot(*state, 9).number, arch_host()->arguments.count + 2);
}

/* The numbers of the arguments of a function whose types are i, l, d and s: 4, 8 and 8 bytes,
 * and 24. */
static const char *slots_text(struct arena *arena, const struct arch *arch, const char *prototype)
{
	struct type *large = arena_init(arena, struct type, TYPE_STRUCT, "large", 24);
	const struct type *types[] = { type_integer(arena, 4, true), type_integer(arena, 8, true),
				       arena_init(arena, struct type, TYPE_FLOAT, "double", 8),
				       large };
	struct function function = { 0 };
	const struct abi_slot *slots;
	string_list numbers = { 0 };

	vector_push(arena, &large->members,
		    (struct member){ "all", type_array(arena, types[0], 6) });
	function.returns = types[strcspn("ilds", arena_strndup(arena, prototype, 1))];
	for (const char *at = prototype + strlen("i("); *at != ')'; at++)
		vector_push(arena, &function.parameters,
			    (struct parameter){
				    "", types[strcspn("ilds", arena_strndup(arena, at, 1))] });
	slots = abi_slots(arena, arch, &function);
	for (size_t i = 0; i < function.parameters.count; i++)
		strings_printf(arena, &numbers, "%s%u", slots[i].is_indirect ? "*" : "",
			       slots[i].number);
	return text_join(arena, &numbers, " ");
}

static void test_the_conventions_of_boards(void **state)
{
	assert_string_equal(slots_text(*state, &arch_armhf, "l(ildi)"), "1 3 0 5");
	assert_string_equal(slots_text(*state, &arch_armhf, "i(iiilil)"), "1 2 3 5 7 9");
	assert_string_equal(slots_text(*state, &arch_armhf, "s(isi)"), "2 3 9");
	assert_string_equal(slots_text(*state, &arch_riscv64, "s(lsdi)"), "2 *3 0 4");
	assert_string_equal(slots_text(*state, &arch_riscv64, "i(dddddddddi)"),
			    "0 0 0 0 0 0 0 0 1 2");
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_a_struct_that_holds_itself_many_times),
					    TEST(test_a_long_chain_is_spelt_short),
					    TEST(test_a_size_that_wraps),
					    TEST(test_the_first_of_a_name_is_found),
					    TEST(test_too_many_parameters),
					    TEST(test_an_unknown_kind_is_stepped_over),
					    TEST(test_an_unknown_size_costs_the_later_types),
					    TEST(test_the_ninth_float_moves_what_is_on_the_stack),
					    TEST(test_the_conventions_of_boards) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
