/* Version 7 with zlib, which Debian's trace-cmd cannot write, so the file is made here. */
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "ftctl/base/file.h"
#include "ftctl/tracefile/recording.h"
#include "support.h"

#define PAGE_SIZE 4096

struct collector {
	struct consumer consumer;
	struct buffer seen;
};

static void number_add(struct buffer *out, uint64_t value, size_t size)
{
	buffer_add(out, &value, size);
}

static void packed_add(struct buffer *out, const void *data, size_t size)
{
	Bytef packed[2 * PAGE_SIZE];
	uLongf length = sizeof(packed);

	assert_int_equal(compress(packed, &length, data, size), Z_OK);
	number_add(out, length, 4);
	number_add(out, size, 4);
	buffer_add(out, packed, length);
}

static void section_add(struct buffer *out, int id, bool is_compressed, struct buffer *body)
{
	number_add(out, id | is_compressed << 16, 8);
	number_add(out, body->length, 8);
	buffer_add(out, body->data, body->length);
	body->length = 0;
}

/* One event, at 5 microseconds, on CPU 3. */
static void file_make(struct arena *arena, struct buffer *out)
{
	auto_buffer struct buffer plain = { 0 };
	auto_buffer struct buffer body = { 0 };
	uint32_t page[PAGE_SIZE / 4] = { 5000, 0, 68, 0, 16, 0, 95 };
	uint64_t data_section;
	char *format;

	assert_ok(file_read(arena, DATA_FOLDER "/sched.sched_switch", &format, NULL));
	page[5] = number_after(format, "ID: ");
	buffer_add(out, DAT_MAGIC "7\0\0\x08\0\x10\0\0zlib\0\0\0\0\0\0\0\0\0\0",
		   DAT_MAGIC_LENGTH + 22);
	buffer_add(&plain, "\1\0\0\0sched\0\1\0\0\0", 14);
	number_add(&plain, strlen(format), 8);
	buffer_add_text(&plain, format);
	packed_add(&body, plain.data, plain.length);
	section_add(out, 18, true, &body);

	data_section = out->length;
	buffer_add_repeated(&body, '\0', PAGE_SIZE - data_section - 16);
	number_add(&body, 1, 4);
	packed_add(&body, page, sizeof(page));
	section_add(out, 3, true, &body);

	buffer_add(&body, "\3\0\x2a\0\0\0", 6);
	number_add(&body, data_section, 8);
	buffer_add(&body, "\0mono\0\0\x10\0\0\1\0\0\0\3\0\0\0", 18);
	number_add(&body, PAGE_SIZE, 8);
	number_add(&body, out->length - PAGE_SIZE, 8);
	buffer_add(&body, "\0\0\x08\0\0\0\0\0\0\0\0\0\0\0", 14);
	section_add(out, 0, false, &body);
}

static void type_ignore(struct consumer *self, struct event_type *type)
{
}

static struct error *event_collect(struct consumer *self, const struct event *event)
{
	buffer_printf(&container_of(self, struct collector, consumer)->seen, "%s %d %d %d",
		      event->type->label, (int)event->ts, event->cpu, event->tid);
	return NULL;
}

static struct error *end_ignore(struct consumer *self, struct losses *losses)
{
	return NULL;
}

static struct error *play(struct arena *arena, size_t cut, const char **seen)
{
	struct collector collector = { { type_ignore, event_collect, .finish = end_ignore } };
	auto_close int fd = memfd_create("trace.dat", 0);
	auto_buffer struct buffer file = { 0 };
	struct recording *recording;
	struct error *error;

	file_make(arena, &file);
	assert_int_equal(write(fd, file.data, file.length - cut), file.length - cut);
	assert_ok(recording_open(arena, arena_printf(arena, "/proc/self/fd/%d", fd), &recording));
	error = recording_play(recording, &collector.consumer, 0, &(struct losses){ 0 });
	*seen = arena_strdup(arena, buffer_text(&collector.seen));
	buffer_release(&collector.seen);
	return error;
}

static void test_zlib(void **state)
{
	const char *seen;

	assert_ok(play(*state, 0, &seen));
	assert_string_equal(seen, "sched:sched_switch 5000 3 95");
}

static void test_lost_list_of_cpus(void **state)
{
	const char *seen;

	assert_refused(play(*state, 20, &seen), "numbers are inferred");
	assert_string_equal(seen, "sched:sched_switch 5000 0 95");
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_zlib), TEST(test_lost_list_of_cpus) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
