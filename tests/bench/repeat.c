/*
 * Makes a larger recording from one that is given: repeat IN OUT TIMES CPUS PAGES
 * Each of CPUS CPUs gets the first PAGES pages of one of the real ones, TIMES times over.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../../src/tracefile/dat_private.h"
#include "ftctl/base/number.h"
#include "ftctl/tracefile/recording.h"

#define PASS_NS (1000 * NS_PER_SECOND)

/* Returns the size of one pass. With `out`, it also writes it, later by `shift`. */
static uint64_t pass_copy(const struct recording *in, size_t ring, uint64_t page_limit,
			  uint64_t shift, FILE *out)
{
	auto_arena struct arena *arena = arena_new();
	struct dat_pages pages;
	uint64_t count = 0, *page;

	dat_pages_open(arena, in->fd, &in->header, &pages);
	page = arena_alloc(arena, pages.page_size);
	for (; count < page_limit && pages.source.read(&pages.source, ring, page); count++) {
		page[0] += shift;
		if (out)
			fwrite(page, pages.page_size, 1, out);
	}
	return count * pages.page_size;
}

int main(int count, char **words)
{
	auto_arena struct arena *arena = arena_new();
	auto_buffer struct buffer start = { 0 };
	uint64_t times, cpus, page_limit;
	struct dat_header header;
	struct recording *in;
	FILE *out;

	if (count != 6 || !number_parse(words[3], &times) || !number_parse(words[4], &cpus) ||
	    !number_parse(words[5], &page_limit) ||
	    error_drop(recording_open(arena, words[1], &in)) || !in->header.rings.count || !cpus ||
	    !(out = fopen(words[2], "w")))
		return EXIT_FAILURE;
	header = in->header;
	header.compression = DAT_PLAIN;
	header.rings = (typeof(header.rings)){ 0 };
	for (uint64_t cpu = 0; cpu < cpus; cpu++)
		vector_push(arena, &header.rings,
			    (struct dat_ring){ "", (int)cpu,
					       .size = times *
						       pass_copy(in, cpu % in->header.rings.count,
								 page_limit, 0, NULL) });
	dat_header_write(arena, &header, &start);
	fwrite(start.data, start.length, 1, out);
	for (uint64_t cpu = 0; cpu < cpus; cpu++)
		for (uint64_t pass = 0; pass < times; pass++)
			pass_copy(in, cpu % in->header.rings.count, page_limit,
				  pass * PASS_NS + cpu * 97, out);
	return ferror(out) || fclose(out) != 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
