#include "datum.h"

#include "script/model/operators.h"

void datum_pack(struct buffer *out, const struct value_type *type, struct datum datum)
{
	uint32_t length = datum.length;

	if (kind_is_number(type->kind)) {
		buffer_add(out, &datum.number, sizeof(datum.number));
	} else {
		buffer_add(out, &length, sizeof(length));
		buffer_add(out, datum.bytes ?: "", length);
	}
}

struct datum datum_unpack(struct cursor *packed, const struct value_type *type)
{
	struct datum datum = { 0 };

	if (kind_is_number(type->kind))
		return datum_number(cursor_number(packed, 8));
	datum.length = cursor_number(packed, 4);
	datum.bytes = cursor_take(packed, datum.length);
	return datum.bytes ? datum : (struct datum){ 0 };
}

size_t zero_size(const struct value_type *type)
{
	size_t size = type->kind == KIND_ARRAY ? type->size : 0;

	for (size_t i = 0; type->kind == KIND_TUPLE && i < type->count; i++) {
		if (kind_is_number(type->elements[i].kind))
			size += sizeof(uint64_t);
		else
			size += sizeof(uint32_t) + zero_size(&type->elements[i]);
	}
	return size;
}

void zero_add(struct buffer *out, const struct value_type *type)
{
	if (type->kind == KIND_ARRAY)
		buffer_add_repeated(out, 0, type->size);
	for (size_t i = 0; type->kind == KIND_TUPLE && i < type->count; i++) {
		auto_buffer struct buffer element = { 0 };

		zero_add(&element, &type->elements[i]);
		datum_pack(out, &type->elements[i],
			   (struct datum){ 0, element.data, element.length });
	}
}

int datum_compare(const struct value_type *type, struct datum a, struct datum b)
{
	struct cursor left = datum_bytes(a), right = datum_bytes(b);
	int order = 0;

	if (type->kind >= KIND_COUNT || kind_is_number(type->kind))
		return (int)binary_apply(OP_GREATER, type->is_signed, a.number, b.number) -
		       (int)binary_apply(OP_LESS, type->is_signed, a.number, b.number);
	if (type->kind != KIND_TUPLE) {
		order = memcmp(left.at, right.at, MIN(a.length, b.length));
		return order ?: THREE_WAY(a.length, b.length);
	}
	for (const struct value_type *element = type->elements;
	     !order && element < type->elements + type->count; element++)
		order = datum_compare(element, datum_unpack(&left, element),
				      datum_unpack(&right, element));
	return order;
}
