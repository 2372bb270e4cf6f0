/* Random events are written as a trace.dat, read, printed as text, and read again. */
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ftctl/base/file.h"
#include "ftctl/event/counter.h"
#include "ftctl/event/merge.h"
#include "ftctl/event/value.h"
#include "ftctl/output/printer.h"
#include "ftctl/tracefile/recording.h"
#include "support.h"

#define PAGE_SIZE 256
#define TIME_EXTENSION 30

/* What data/test.e describes. */
struct sample {
	uint16_t id, flags;
	int32_t tid, a, b;
	uint32_t rest[11];
};

struct expected {
	uint64_t ts;
	int cpu, a;
};

typedef VECTOR(struct expected) expected_list;

struct checker {
	struct consumer consumer;
	const expected_list *wanted;
};

static int expected_compare(const void *left, const void *right)
{
	const struct expected *a = left, *b = right;

	return (a->ts > b->ts) - (a->ts < b->ts) ?: a->cpu - b->cpu ?: a->a - b->a;
}

/* Gaps are whole microseconds, as text has no more. Some are none, and some need an extension. */
static void page_add(struct arena *arena, struct buffer *out, int cpu, uint64_t *ts,
		     expected_list *all)
{
	static const uint64_t gaps[] = { 0, 1000, 5000, 200000000 };
	size_t start = out->length;
	uint64_t length;

	buffer_add(out, (uint64_t[]){ *ts, 0 }, page_data_offset(8));
	for (uint64_t count = 1 + random_below(3); count--;) {
		uint64_t gap = random_among(gaps);
		struct sample sample = { 7, 0, 95, (int)all->count - 20 };

		vector_push(arena, all, (struct expected){ *ts += gap, cpu, sample.a });
		if (gap >> 27) {
			buffer_add(out, (uint32_t[]){ TIME_EXTENSION | gap << 5, gap >> 27 }, 8);
			gap = 0;
		}
		buffer_add(out, &(uint32_t){ sizeof(sample) / 4 | gap << 5 }, 4);
		buffer_add(out, &sample, sizeof(sample));
	}
	length = out->length - start - page_data_offset(8);
	memcpy(out->data + start + PAGE_COMMIT_OFFSET, &length, sizeof(length));
	buffer_add_repeated(out, '\0', start + PAGE_SIZE - out->length);
}

static void file_make(struct arena *arena, const char *print, size_t cpu_count, struct buffer *out,
		      expected_list *all)
{
	struct dat_header header = {
		PAGE_SIZE, "", "", "mono", "", "", "95 my task\n", .model = DATA_MODEL_DEFAULT
	};
	auto_buffer struct buffer pages = { 0 };
	char *format;

	assert_ok(file_read(arena, DATA_FOLDER "/test.e", &format, NULL));
	vector_push(arena, &header.formats,
		    (struct dat_format){ "test", arena_printf(arena, "%s%s\n",
							      text_before(arena, format, "\"\"\n"),
							      print) });
	for (int cpu = 0; header.rings.count < cpu_count; cpu += 1 + (int)random_below(3)) {
		size_t count = 1 + random_below(20);
		uint64_t ts = 1000 * (1 + random_below(5));

		vector_push(arena, &header.rings,
			    (struct dat_ring){ "", cpu, .size = count * PAGE_SIZE });
		while (count--)
			page_add(arena, &pages, cpu, &ts, all);
	}
	dat_header_write(arena, &header, out);
	buffer_add(out, buffer_text(&pages), pages.length);
	vector_sort(all, expected_compare);
}

static const char *file_save(struct arena *arena, const struct buffer *contents)
{
	int fd = memfd_create("recording", 0);

	assert_int_equal(write(fd, contents->data, contents->length), contents->length);
	arena_defer_close(arena, fd);
	return arena_printf(arena, "/proc/self/fd/%d", fd);
}

static struct error *play(struct arena *arena, const char *path, struct consumer *consumer)
{
	struct recording *recording;

	return recording_open(arena, path, &recording)
		       ?: recording_play(recording, consumer, 0, &(struct losses){ 0 });
}

static struct error *event_check(struct consumer *self, const struct event *event)
{
	const expected_list *all = container_of(self, struct checker, consumer)->wanted;
	const struct expected *wanted = &all->items[self->shown];

	assert_true(self->shown++ < all->count);
	assert_int_equal(event->ts, wanted->ts);
	assert_int_equal(event->cpu, wanted->cpu);
	assert_int_equal(event->tid, 95);
	assert_string_equal(event->comm, "my task");
	assert_int_equal(field_value(event_field_find(event->type, "a"), event).number, wanted->a);
	return NULL;
}

static struct error *check(struct arena *arena, const char *path, const expected_list *all)
{
	struct checker checker = { .wanted = all };
	struct error *error;

	counter_start(&checker.consumer);
	checker.consumer.event = event_check;
	error = play(arena, path, &checker.consumer);
	assert_int_equal(checker.consumer.shown, all->count);
	return error;
}

static void test_written_then_read_then_printed_then_read(void **state)
{
	for (int round = 0; round < 15; round++) {
		auto_buffer struct buffer file = { 0 };
		struct printer printer = { .arena = *state };
		const char *text = file_save(*state, &(struct buffer){ "" }), *dat;
		expected_list all = { 0 };

		file_make(*state, "\"a=%d b=%d\", REC->a, REC->b", 1 + random_below(12), &file,
			  &all);
		dat = file_save(*state, &file);
		assert_ok(check(*state, dat, &all));
		assert_ok(sink_open(*state, text, &printer.sink));
		printer_start(&printer);
		assert_ok(play(*state, dat, &printer.consumer));
		assert_ok(check(*state, text, &all));
	}
}

static void test_a_wrong_size_repeats_no_event(void **state)
{
	auto_buffer struct buffer file = { 0 };
	expected_list all = { 0 };
	char *table;

	file_make(*state, "\"\"", 3, &file, &all);
	table = memmem(file.data, file.length, "flyrecord", sizeof("flyrecord"));
	table[sizeof("flyrecord") + 8 + 3] = 1;
	assert_refused(check(*state, file_save(*state, &file), &all), "CPU 0 are cut short");
}

/* libtraceevent divides by zero as it works out the table. */
static void test_fields_outlast_a_fatal_print_format(void **state)
{
	auto_buffer struct buffer file = { 0 };
	expected_list all = { 0 };

	file_make(*state, "\"%s\", __print_symbolic(REC->a, { 1 / 0, \"A\" })", 1, &file, &all);
	assert_ok(check(*state, file_save(*state, &file), &all));
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_written_then_read_then_printed_then_read),
					    TEST(test_a_wrong_size_repeats_no_event),
					    TEST(test_fields_outlast_a_fatal_print_format) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
