/* Events from several records, and the guards of older kernels, on records that are made here. */
#include "ftctl/event/counter.h"
#include "ftctl/event/decoder.h"
#include "ftctl/event/value.h"
#include "support.h"

#define POINTER 0xffff8000000000a0

/* An event's id is its place here, from 1. Each field has 8 bytes. */
static const char *const fields_by_id[] = {
	"skbaddr len",
	"__probe_ip _ftsame_skbaddr size _ftevent",
	"__probe_ip pid _ftn1_0",
	"__probe_ip pid _ftn1_0",
	"__probe_ip value _ftpa_value _ftpb_value",
};

struct bench {
	struct kernel_files files;
	struct consumer consumer;
	struct decoder decoder;
	struct catalog *catalog;
	const char *shown; /* the values of the events since the last look */
};

/* The event "test:N" has the id N. */
static struct error *format_read(struct kernel_files *self, struct arena *arena, const char *path,
				 char **text)
{
	const char *name = text_after(path, "events/test/");
	string_list names;

	if (!name)
		return error_new("there is no %s", path);
	names = text_split(arena, fields_by_id[*name - '1'], " ");
	*text = arena_printf(arena,
			     "name: e%c\nID: %c\nformat:\n\tfield:short "
			     "common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n",
			     *name, *name);
	for (size_t i = 0; i < names.count; i++)
		*text = arena_printf(arena, "%s\tfield:u64 %s;\toffset:%zu;\tsize:8;\tsigned:0;\n",
				     *text, names.items[i], 8 + 8 * i);
	*text = arena_printf(arena, "%s\nprint fmt: \"\"\n", *text);
	return NULL;
}

static struct error *event_show(struct consumer *consumer, const struct event *event)
{
	struct bench *bench = container_of(consumer, struct bench, consumer);
	struct arena *arena = bench->catalog->arena;

	vector_each(field, &event->type->shown) {
		struct value value = field_value(*field, event);

		bench->shown = arena_printf(
			arena, "%s%s ", bench->shown,
			value_is_missing(&value) ? "?"
						 : arena_printf(arena, "%" PRIu64, value.number));
	}
	return NULL;
}

static const char *comm_find(struct decoder *decoder, int tid)
{
	return "task";
}

static struct bench *bench_new(struct arena *arena, const char *name, const struct event_view *view)
{
	struct bench *bench = arena_init(arena, struct bench, { format_read }, .shown = "");
	struct event_type *type;

	counter_start(&bench->consumer);
	bench->consumer.event = event_show;
	bench->decoder = (struct decoder){ &bench->consumer, .comm_find = comm_find };
	bench->catalog = catalog_new(arena, &bench->files);
	decoder_start(arena, &bench->decoder);
	assert_ok(catalog_type(bench->catalog, (struct event_name){ "test", name }, view, &type));
	decoder_type_add(&bench->decoder, type);
	return bench;
}

struct made {
	uint16_t id;
	uint8_t flags, depth;
	int tid;
	uint64_t values[4];
};

static const char *pass(struct bench *bench, int cpu, int64_t lost, struct made made)
{
	bench->shown = "";
	assert_ok(decoder_pass(&bench->decoder,
			       &(struct record){ .data = (char *)&made, sizeof(made), lost }, cpu));
	return bench->shown;
}

static void test_companion_is_joined_only_to_its_own_event(void **state)
{
	struct event_parts parts = { { "test", "1" }, { "test", "2" } };
	struct event_view view = { .selects = true, .parts = &parts };
	const struct made main = { 1, .tid = 7, { POINTER, 100 } },
			  companion = { 2, .tid = 7, { 0, POINTER, 200 } };
	struct bench *bench;

	vector_push(*state, &view.fields, (struct field_view){ "len", "len" });
	vector_push(*state, &view.fields, (struct field_view){ "size", "size" });
	bench = bench_new(*state, "2", &view);
	assert_string_equal(pass(bench, 0, 0, companion), "");
	/* Another task, and an interrupt, come between. Then the task has moved. */
	assert_string_equal(pass(bench, 0, 0, (struct made){ 1, .tid = 7 + 4096, { POINTER, 1 } }),
			    "1 ? ");
	assert_string_equal(
		pass(bench, 0, 0, (struct made){ 2, EVENT_FLAG_HARDIRQ, 0, 7, { 0, POINTER, 3 } }),
		"");
	assert_string_equal(
		pass(bench, 0, 0, (struct made){ 1, EVENT_FLAG_HARDIRQ, 0, 7, { POINTER, 2 } }),
		"2 3 ");
	assert_string_equal(pass(bench, 1, 0, main), "100 200 ");

	/* It serves once, not across a loss, and not for another pointer. */
	assert_string_equal(pass(bench, 0, 0, main), "100 ? ");
	pass(bench, 0, 0, companion);
	assert_string_equal(pass(bench, 0, 5, main), "100 ? ");
	pass(bench, 0, 0, companion);
	assert_string_equal(pass(bench, 0, 0, (struct made){ 1, .tid = 7, { POINTER + 8, 100 } }),
			    "100 ? ");
	assert_int_equal(bench->decoder.unreadable, 0);
}

static void test_each_cpu_has_its_block(void **state)
{
	struct event_view view = { 0 };
	struct bench *bench;

	vector_push(*state, &view.copies, (struct event_name){ "test", "4" });
	bench = bench_new(*state, "3", &view);
	assert_string_equal(pass(bench, 0, 0, (struct made){ 3, .values = { 0, 10, 11 } }), "10 ");
	assert_string_equal(pass(bench, 1, 0, (struct made){ 3, .values = { 0, 10, 11 } }), "11 ");
	assert_string_equal(pass(bench, 2, 0, (struct made){ 4, .values = { 0, 12, 13 } }), "12 ");
	assert_string_equal(pass(bench, 3, 0, (struct made){ 4, .values = { 0, 12, 13 } }), "13 ");
}

static void test_null_pointers_on_the_way(void **state)
{
	struct bench *bench = bench_new(*state, "5", NULL);

	assert_string_equal(
		pass(bench, 0, 0, (struct made){ 5, .values = { 0, 9, POINTER, 4096 } }), "9 ");
	assert_string_equal(
		pass(bench, 0, 0, (struct made){ 5, .values = { 0, 9, POINTER, 4095 } }), "? ");
	assert_string_equal(
		pass(bench, 0, 0, (struct made){ 5, .values = { 0, 9, -ENOENT, POINTER } }), "? ");
}

static void test_arrays_of_strings_are_parsed(void **state)
{
	static const char format[] = "name: e\nID: 1\nformat:\n\tfield:short "
				     "common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
				     "\tfield:__data_loc char[][2] "
				     "words;\toffset:8;\tsize:8;\tsigned:1;\n\nprint fmt: \"\"\n";
	struct event_type *type;

	assert_ok(event_type_parse(*state, event_parser_new(*state), "test", format, true, NULL,
				   &type));
	assert_int_equal(type->shown.count, 1);
	assert_true(type->shown.items[0]->is_array && type->shown.items[0]->kind == VALUE_TEXT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_companion_is_joined_only_to_its_own_event),
		TEST(test_each_cpu_has_its_block),
		TEST(test_null_pointers_on_the_way),
		TEST(test_arrays_of_strings_are_parsed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
