#include <unistd.h>

#include "replay.h"

static bool page_read(struct page_source *self, size_t index, void *page)
{
	struct replay *replay = container_of(self, struct replay, source);
	uint64_t *offset = &replay->offsets[index];
	size_t size = replay->header->page_size;

	*offset += size;
	return *offset <= replay->header->rings.items[index].size &&
	       pread(replay->spool->fds.items[index], page, size, (off_t)(*offset - size)) ==
		       (ssize_t)size;
}

static const char *comm_find(struct decoder *decoder, int tid)
{
	return "";
}

void replay_start(struct arena *arena, struct replay *replay, struct consumer *consumer,
		  const event_type_list *types)
{
	*replay = (struct replay){ { consumer, .comm_find = comm_find }, { page_read } };
	decoder_start(arena, &replay->decoder);
	vector_each(type, types)
		decoder_type_add(&replay->decoder, *type);
}

struct error *replay_run(struct replay *replay, const struct spool *spool,
			 const struct dat_header *header, uint64_t *records)
{
	auto_arena struct arena *arena = arena_new();
	struct merge *merge =
		merge_new(arena, &replay->source, header->rings.count, header->page_size);
	struct consumer *consumer = replay->decoder.consumer;
	struct record record;

	replay->spool = spool;
	replay->header = header;
	replay->offsets = arena_alloc(arena, header->rings.count * sizeof(uint64_t));
	*records = 0;
	for (merge_refill(merge); merge_next(merge, UINT64_MAX, &record); ++*records)
		TRY(decoder_pass(&replay->decoder, &record, header->rings.items[record.ring].cpu));
	return consumer->finish(consumer, &(struct losses){ 0 });
}
