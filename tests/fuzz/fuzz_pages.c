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

struct reader {
	struct decoder decoder;
	struct event_type *types[2];
};

/* Every id but 0 stands for one of the two types. */
static struct event_type *type_find(struct decoder *decoder, unsigned int id)
{
	struct event_type *type = container_of(decoder, struct reader, decoder)->types[id % 2];

	type->id = id;
	return id ? type : NULL;
}

static const char *comm_find(struct decoder *decoder, int tid)
{
	return "task";
}

struct error *fuzz_one(struct arena *arena, const char *data, size_t size)
{
	struct input input = { { page_read, size % 4 < 2 ? 8 : 4 }, data, size };
	struct merge *merge = merge_new(arena, &input.source, RING_COUNT, PAGE_SIZE);
	struct probe_context *context = fuzz_context(arena);
	struct printer printer = { .arena = arena, .kallsyms = context->kallsyms };
	struct reader reader = { { &printer.consumer, type_find, comm_find } };
	size_t total = 0;
	struct record record;

	TRY(catalog_type(context->catalog, (struct event_name){ "sched", "sched_switch" }, NULL,
			 &reader.types[0]));
	TRY(catalog_type(context->catalog, (struct event_name){ "test", "e" }, NULL,
			 &reader.types[1]));
	printer_start(&printer);
	fuzz_printer_connect(&printer, size % 2 ? FORMAT_JSON : FORMAT_TEXT);
	decoder_start(arena, &reader.decoder);
	for (merge_refill(merge); merge_next(merge, UINT64_MAX, &record);) {
		/* No byte is given twice. The copy lets the sanitizer see a read past the record.
		 */
		total += record.size + 4;
		assert(total <= roundup(size, PAGE_SIZE));
		record.data = arena_copy(arena, record.data, record.size);
		TRY(decoder_pass(&reader.decoder, &record, (int)record.ring));
	}
	return NULL;
}
