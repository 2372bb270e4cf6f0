/*
 * How a kernel stores its numbers. It says so in events/header_page, of which a recording has a
 * copy. Neither ftctl's own build nor the program that wrote a recording has a say:
 *
 *   field: local_t commit;  offset:8;  size:4;  signed:1;      a long and a pointer have 4 bytes
 *
 * The records that a consumer gets are always little-endian: tracefile/dat_reorder.h sees to that.
 */
#pragma once

#include "ftctl/base/error.h"

struct data_model {
	unsigned int word_size; /* 4 or 8 */
	bool is_big_endian;
};

/* For when there is no kernel to ask. */
#define DATA_MODEL_DEFAULT ((struct data_model){ 8 })

/* Leaves `word_size` alone if the text has no `commit`, and fails if its pages cannot be read. */
struct error *word_size_parse(const char *header_page, unsigned int *word_size);
