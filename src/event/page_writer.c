/*
 * An entry starts with a word of 5 bits for its kind and 27 for the time since the one before.
 *
 *   1 to 28    a record of that many words follows
 *   0          a word with the record's length plus 4 follows, and then the record
 *   30         a word with the upper bits of a longer time follows
 */
#include "ftctl/event/page_writer.h"

#include <sys/param.h>

#define WORD 4
#define KIND_BITS 5
#define DELTA_BITS 27
#define SHORT_RECORD_MAX (28 * WORD)
#define KIND_TIME_EXTEND 30
#define EXTEND_SIZE (2 * WORD)

struct written_page {
	struct written_page *next;
	uint64_t last_ts;
	size_t end, records; /* `end` is where the next entry goes */
	int64_t lost;
	char data[];
};

static void oldest_remove(struct page_writer *writer)
{
	struct written_page *page = writer->oldest;

	writer->oldest = page->next;
	if (!writer->oldest)
		writer->newest = NULL;
	writer->page_count--;
	writer->waiting -= page->records;
	free(page);
}

static struct written_page *page_start(struct page_writer *writer, uint64_t ts)
{
	struct written_page *page = memory_new(sizeof(*page) + writer->page_size);

	if (writer->page_limit && writer->page_count == writer->page_limit) {
		writer->dropped += writer->oldest->records;
		oldest_remove(writer);
	}
	memcpy(page->data, &ts, sizeof(ts));
	page->last_ts = ts;
	page->end = page_data_offset(writer->word_size);
	page->lost = writer->lost;
	writer->lost = 0;
	if (writer->newest)
		writer->newest->next = page;
	else
		writer->oldest = page;
	writer->page_count++;
	return writer->newest = page;
}

static void word_add(struct written_page *page, uint32_t word)
{
	memcpy(page->data + page->end, &word, WORD);
	page->end += WORD;
}

void page_writer_add(struct page_writer *writer, uint64_t ts, const char *data, uint32_t size)
{
	uint32_t padded = roundup(size, WORD);
	size_t needed = padded + (padded > SHORT_RECORD_MAX ? 2 * WORD : WORD);
	struct written_page *page = writer->newest;
	uint64_t delta;

	assert(size && page_data_offset(writer->word_size) + needed <= writer->page_size);
	/* The end of a page is kept free for the count of a loss. */
	if (!page || writer->lost || ts < page->last_ts ||
	    page->end + EXTEND_SIZE + needed + writer->word_size > writer->page_size)
		page = page_start(writer, ts);
	delta = ts - page->last_ts;
	page->last_ts = ts;
	if (delta >> DELTA_BITS) {
		word_add(page, (uint32_t)delta << KIND_BITS | KIND_TIME_EXTEND);
		word_add(page, delta >> DELTA_BITS);
		delta = 0;
	}
	word_add(page,
		 (uint32_t)delta << KIND_BITS | (padded > SHORT_RECORD_MAX ? 0 : padded / WORD));
	if (padded > SHORT_RECORD_MAX)
		word_add(page, padded + WORD);
	memcpy(page->data + page->end, data, size);
	page->end += padded;
	page->records++;
	writer->waiting++;
}

void page_writer_lose(struct page_writer *writer, int64_t count)
{
	writer->lost = count < 0 || writer->lost < 0 ? LOST_UNCOUNTED : writer->lost + count;
}

bool page_writer_take(struct page_writer *writer, bool takes_tail, void *out)
{
	struct written_page *page = writer->oldest;
	uint64_t commit;

	if (!page || (page == writer->newest && !takes_tail))
		return false;
	commit = (page->end - page_data_offset(writer->word_size)) | (page->lost ? COMMIT_LOST : 0);
	if (page->lost > 0 && page->lost <= INT32_MAX &&
	    page->end + writer->word_size <= writer->page_size) {
		commit |= COMMIT_LOST_COUNTED;
		memcpy(page->data + page->end, &page->lost, writer->word_size);
	}
	memcpy(page->data + PAGE_COMMIT_OFFSET, &commit, writer->word_size);
	memcpy(out, page->data, writer->page_size);
	writer->taken += page->records;
	oldest_remove(writer);
	return true;
}

void page_writer_release(struct page_writer *writer)
{
	while (writer->oldest)
		oldest_remove(writer);
}
