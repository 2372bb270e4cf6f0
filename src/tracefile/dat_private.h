#pragma once

#include "file_window.h"
#include "ftctl/base/number.h"
#include "ftctl/event/merge.h"
#include "ftctl/tracefile/dat.h"

#define DAT_PAGE_SIZE_MAX (1 << 20)
#define SECTION_HEAD_SIZE 16
#define SECTION_COMPRESSED 1
/* Plain notes are bounded by the file's size, and compressed ones by this. */
#define PACKED_NOTES_SIZE_MAX (8 << 20)

enum dat_option {
	OPTION_DONE = 0,
	OPTION_DATE = 1,
	OPTION_STATISTICS = 2,
	OPTION_BUFFER = 3,
	OPTION_CLOCK = 4,
	OPTION_OFFSET = 7,
	OPTION_CPU_COUNT = 8,
	OPTION_TIME_SHIFT = 12,
	OPTION_TICKS = 14,
	SECTION_STRINGS = 15,
	SECTION_HEADERS = 16,
	SECTION_TRACER_FORMATS = 17,
	SECTION_FORMATS = 18,
	SECTION_SYMBOLS = 19,
	SECTION_CONSTANTS = 20,
	SECTION_TASK_NAMES = 21,
	OPTION_TEXT_BUFFER = 22,
	OPTION_FTCTL_NOTES = 0x4654,
};

/* A number in the file's byte order. */
static inline uint64_t dat_number_take(const struct dat_header *header, struct cursor *in,
				       size_t size)
{
	uint64_t number = cursor_number(in, size);

	return header->model.is_big_endian ? number_swap(number, 8 * size) : number;
}

/* Skips a size from the file, which may be more than a size_t holds. */
static inline const char *dat_bytes_take(struct cursor *in, uint64_t size)
{
	return cursor_take(in, MIN(size, SIZE_MAX));
}

/* Fills all of `out`, or returns false. */
bool dat_decompress(enum dat_compression compression, struct cursor in, void *out, size_t size);

/* Adds the size of the bytes when compressed with zstd, their plain size, and then the former. */
#define CHUNK_HEAD_SIZE 8
void dat_chunk_add(struct buffer *out, const char *plain, size_t size);

/* The largest of any ring. */
size_t dat_page_size(const struct dat_header *header);

/* The pages of a file's rings, read a few at a time. */
struct dat_pages {
	struct page_source source;
	const struct dat_header *header;
	int fd;
	size_t page_size;   /* the largest */
	const char *damage; /* the first that was met; or NULL */
	struct arena *arena;
	struct ring_window *windows;
	size_t pages_per_read, chunks_size;
};

void dat_pages_open(struct arena *arena, int fd, const struct dat_header *header,
		    struct dat_pages *pages);

/* The pages of one instance in version 7. The list of its CPUs may come after it. */
struct data_section {
	uint64_t start, end;
	bool is_compressed;
	size_t rings_before;
};

/* Finds the rings in the data section of a file whose end, which lists them, is gone. */
void dat_rings_recover(struct arena *arena, struct file_window *file,
		       const struct data_section *data, struct dat_header *header);
