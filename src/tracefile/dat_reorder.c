#include "dat_reorder.h"

#include <kbuffer.h>

#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/event/merge.h"
#include "ftctl/event/value.h"

#define KIND_BITS 5
#define DELTA_BITS 27
#define DESCRIPTOR_SIZE 4

/* Returns the number. */
static uint64_t number_reorder(char *at, size_t size)
{
	uint64_t number = number_swap(bytes_number(at, size), 8 * size);

	memcpy(at, &number, size);
	return number;
}

/* Returns its size. The kind is in the top bits of its first word, and belongs in the lowest. */
static uint64_t entry_reorder(char *entry, size_t room)
{
	uint32_t head = number_reorder(entry, 4), kind = head >> DELTA_BITS;
	uint64_t second;

	head = head << KIND_BITS | kind;
	memcpy(entry, &head, sizeof(head));
	if (kind && kind < KBUFFER_TYPE_PADDING)
		return 4 + 4 * kind;
	second = room >= 8 ? number_reorder(entry + 4, 4) : room;
	return kind > KBUFFER_TYPE_PADDING ? 8 : 4 + second;
}

void page_reorder(char *page, size_t size, unsigned int word_size)
{
	uint64_t commit = number_reorder(page + PAGE_COMMIT_OFFSET, word_size);
	size_t at = page_data_offset(word_size), end = at + (commit & COMMIT_LENGTH_MASK);

	number_reorder(page, PAGE_COMMIT_OFFSET);
	if (end > size)
		return;
	if ((commit & COMMIT_LOST_COUNTED) && size - end >= word_size)
		number_reorder(page + end, word_size);
	while (end - at >= 4) {
		uint64_t entry_size = entry_reorder(page + at, end - at);

		at += MIN(entry_size, end - at);
	}
}

static bool is_tracers(const struct event_type *type, const struct event_field *field,
		       const char *name)
{
	return text_equal(field->name, name) && text_equal(type->system, "ftrace");
}

void type_reorder(struct event_type *type)
{
	vector_each(field, &type->fields) {
		field->is_reordered = field->element_size > 1 && field->kind != VALUE_TEXT &&
				      !notation_is_address(field->notation) &&
				      !is_tracers(type, field, "buf");
		/*
		 * The network's order is this kernel's own, so such a number is like any other. A
		 * socket's address has its family in that order, which only its print format
		 * undoes.
		 */
		if (field->notation.kind == NOTATION_BIG_ENDIAN ||
		    field->notation.kind == NOTATION_SOCKET)
			field->notation = (struct notation){ 0 };
	}
}

void record_header_reorder(char *data)
{
	number_reorder(data, 2);
	number_reorder(data + 4, 4);
}

static void numbers_reorder(char *at, size_t length, size_t size)
{
	for (; length >= size; length -= size, at += size)
		number_reorder(at, size);
}

void record_fields_reorder(const struct event_type *type, char *data, uint32_t size)
{
	const struct event record = { .type = (struct event_type *)type,
				      .data = data,
				      .size = size };

	vector_each(field, &type->fields) {
		bool has_descriptors =
			field->storage == STORAGE_DYNAMIC || field->storage == STORAGE_RELATIVE;
		struct cursor bytes;

		if (has_descriptors && field->offset + field->size <= size)
			numbers_reorder(data + field->offset, field->size, DESCRIPTOR_SIZE);
		bytes = field_bytes(field, &record);
		if (field->is_array && is_tracers(type, field, "caller"))
			bytes = stack_addresses(&record);
		if (field->is_reordered && !bytes.failed)
			numbers_reorder((char *)bytes.at, bytes.left, field->element_size);
	}
}
