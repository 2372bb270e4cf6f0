/* Ring pages, dealt to three CPUs, merged and printed. */
#include <sys/param.h>

#include "ftctl/event/decoder.h"
#include "harness.h"

#define PAGE_SIZE 512
#define RING_COUNT 3

struct input {
	struct page_source source;
	const char *data;
	size_t size, pages_read[RING_COUNT];
};

static bool page_read(struct page_source *self, size_t index, void *page)
{
	struct input *input = container_of(self, struct input, source);
	size_t start = (input->pages_read[index]++ * RING_COUNT + index) * PAGE_SIZE;

	if (start >= input->size)
		return false;
	memcpy(page, input->data + start, MIN(input->size - start, PAGE_SIZE));
	return true;
}

static struct event_type *type_find(struct decoder *decoder, unsigned int id)
{
	static const struct event_name names[] = { { "sched", "sched_switch" },
						   { "syscalls", "sys_enter_openat" } };
	struct printer *printer = container_of(decoder->consumer, struct printer, consumer);
	struct event_type *type;

	if (error_drop(catalog_type(fuzz_context(printer->arena)->catalog, names[id % 2], NULL,
				    &type)))
		return NULL;
	type->id = id;
	return type;
}

static const char *comm_find(struct decoder *decoder, int tid)
{
	return "task";
}

struct error *fuzz_one(struct arena *arena, const char *data, size_t size)
{
	struct input input = { { page_read }, data, size };
	struct merge *merge = merge_new(arena, &input.source, RING_COUNT, PAGE_SIZE);
	struct printer printer = { .arena = arena, .kallsyms = fuzz_context(arena)->kallsyms };
	struct decoder decoder = { &printer.consumer, type_find, comm_find };
	size_t total = 0;
	struct record record;

	printer_start(&printer);
	fuzz_printer_connect(&printer, size % 2 ? FORMAT_JSON : FORMAT_TEXT);
	decoder_start(arena, &decoder);
	for (merge_refill(merge); merge_next(merge, UINT64_MAX, &record);) {
		/* No byte is given twice. The copy lets the sanitizer see a read past the record.
		 */
		total += record.size + 4;
		assert(total <= roundup(size, PAGE_SIZE));
		record.data = arena_copy(arena, record.data, record.size);
		TRY(decoder_pass(&decoder, &record, (int)record.ring));
	}
	return NULL;
}
