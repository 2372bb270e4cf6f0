/*
 * Makes the pages and records of a big-endian kernel little-endian, as they are read. So nothing
 * after that knows of byte order, and other files pay nothing for it. Each number is reversed, and
 * text stays:
 *
 *   id     flags  pid           name (length, offset)   text
 *   01 3c  00 01  00 00 00 5f   00 03 00 0c             's' 'h' 0
 *   3c 01  00 01  5f 00 00 00   0c 00 03 00             's' 'h' 0
 *
 * A field that is reversed has `is_reordered`, for whoever wants its bytes as they were in memory.
 * The arguments of a trace_printk() are left alone, since only its format tells them apart.
 */
#pragma once

#include "ftctl/event/event.h"

/* Its head, and those of its entries. */
void page_reorder(char *page, size_t size, unsigned int word_size);
/* Once for a type, before its records: marks the fields, and mends their notations. */
void type_reorder(struct event_type *type);
/* The header that all records have, which has the id of the type. */
void record_header_reorder(char *data);
/* The rest. */
void record_fields_reorder(const struct event_type *type, char *data, uint32_t size);
