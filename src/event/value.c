#include "ftctl/event/value.h"

#include "ftctl/base/errno_names.h"
#include "ftctl/base/ip_address.h"
#include "ftctl/base/number.h"

#define NULL_PAGE_SIZE UINT64_C(4096)

struct descriptor {
	uint32_t offset, length;
};

static struct cursor record_bytes(const struct event *event, uint32_t offset, uint32_t size)
{
	if (offset > event->size || size > event->size - offset)
		return (struct cursor){ .failed = true };
	return cursor_over(event->data + offset, size);
}

static struct descriptor descriptor_at(const struct event *event, uint32_t offset)
{
	struct cursor bytes = record_bytes(event, offset, 4);
	uint64_t word = cursor_number(&bytes, 4);

	return (struct descriptor){ word & 0xffff, word >> 16 };
}

struct cursor field_bytes(const struct event_field *field, const struct event *event)
{
	struct descriptor place;

	if (field->storage == STORAGE_FIXED)
		return record_bytes(event, field->offset, field->size);
	if (field->storage == STORAGE_REST)
		return record_bytes(event, field->offset, event->size - field->offset);
	place = descriptor_at(event, field->offset);
	if (field->storage == STORAGE_RELATIVE)
		place.offset += field->offset + field->size;
	return record_bytes(event, place.offset, place.length);
}

/* The format gives the frames a fixed count, but the record is as long as the stack. */
struct cursor stack_addresses(const struct event *record)
{
	const struct event_field *field = event_field_find(record->type, "caller");
	struct cursor addresses = cursor_over(record->data, record->size);

	cursor_take(&addresses, field ? field->offset : record->size);
	return addresses;
}

uint64_t stack_address_take(const struct event *record, struct cursor *addresses)
{
	unsigned int size = record->type->model.word_size;
	uint64_t address = cursor_number(addresses, size);

	/* Older kernels end a stack with a word of ones. */
	return number_extend(address, 8 * size, true) == UINT64_MAX ? 0 : address;
}

/* A pointer on the way to the string was bad: it has a length, but no room of its own. */
static bool string_abandoned(const struct event_field *field, const struct event *event)
{
	struct descriptor place = descriptor_at(event, field->offset);

	return field->next_string && place.length &&
	       place.offset == descriptor_at(event, field->next_string->offset).offset;
}

static bool is_guarded(const struct event_field *field)
{
	return field->guard || field->pointer;
}

static bool guard_tripped(const struct event_field *field, const struct event *event)
{
	struct cursor bytes = field_bytes(field, event);

	/* No address is within a page of 0, on either side. */
	for (const struct event_field *pointer = field->pointer; pointer;
	     pointer = pointer->pointer)
		if (number_extend(field_number(pointer, event), pointer->bits, true) +
			    NULL_PAGE_SIZE <
		    2 * NULL_PAGE_SIZE)
			return true;
	if (field->guard_is_array)
		return !descriptor_at(event, field->guard->offset).length;

	if (!field->guard || !string_abandoned(field->guard, event))
		return false;
	while (field->guards_zero_only && !field->is_array && bytes.left)
		if (cursor_number(&bytes, 1))
			return false;
	return true;
}

static struct value text_value(struct cursor bytes, uint32_t array_length, bool is_window)
{
	struct value value = { VALUE_TEXT, .text = bytes.at };
	size_t limit = array_length ? MIN(array_length, bytes.left) : bytes.left;

	value.length = strnlen(bytes.at, limit);
	value.cut = is_window && value.length == bytes.left && value.length != array_length;
	return value;
}

/* The pointer of an empty string leads nowhere, so its length is looked at first. */
static struct value counted_text_value(const struct event_field *field, const struct event *event,
				       struct cursor bytes)
{
	uint64_t length = field_number(field->length, event);
	bool was_read = field->guards_zero_only && bytes.left && *bytes.at;

	if (is_guarded(field->length) && guard_tripped(field->length, event))
		return (struct value){ .kind = VALUE_FAULT };
	if (length && !was_read && is_guarded(field) && guard_tripped(field, event))
		return (struct value){ .kind = VALUE_FAULT };
	return (struct value){ VALUE_TEXT, .text = bytes.at, .length = MIN(length, bytes.left),
			       .cut = length > bytes.left };
}

static struct value string_value(const struct event_field *field, const struct event *event,
				 size_t index, uint32_t array_length)
{
	struct descriptor place = descriptor_at(event, field->offset + 4 * index);
	struct cursor bytes = record_bytes(event, place.offset, place.length);

	if (!place.length && field->first_byte && is_guarded(field) &&
	    !guard_tripped(field, event) && !field_number(field->first_byte, event))
		return (struct value){ VALUE_TEXT, .text = "" };
	if (bytes.failed || !place.length || (!field->is_array && string_abandoned(field, event)))
		return (struct value){ .kind = VALUE_FAULT };
	/* A symstr keeps the length that it was offered and has no NUL: the next string ends it. */
	if (!field->is_array && field->next_string)
		bytes.left =
			MIN(bytes.left,
			    descriptor_at(event, field->next_string->offset).offset - place.offset);
	return text_value(bytes, array_length, false);
}

static struct value number_value(const struct event_field *field, enum value_kind kind,
				 uint64_t raw, unsigned int bits)
{
	struct value value = { kind, .number = number_extend(raw, bits, kind == VALUE_SIGNED) };
	uint32_t narrow = (uint32_t)raw;
	float single;

	if (kind == VALUE_FLOAT) {
		memcpy(&single, &narrow, sizeof(single));
		memcpy(&value.real, &raw, sizeof(value.real));
		value.is_single = bits == 32;
		value.real = value.is_single ? single : value.real;
	} else {
		value.bits = bits;
		value.notation = field->notation;
	}
	return value;
}

/* Without types, an int that is returned is taken for a pointer. */
static int errno_of(const struct value *value)
{
	if (value->kind == VALUE_HEX && value->number <= UINT32_MAX)
		return errno_of_result(value->number, 32);
	return errno_of_result(value->number, value->bits);
}

struct value value_meant(struct value value)
{
	if (value.kind > VALUE_HEX)
		return value;
	if (notation_is_swapped(value.notation)) {
		value.number = number_swap(value.number, value.bits);
		value.notation = (struct notation){ 0 };
	} else if (value.notation.kind == NOTATION_ERRNO && errno_of(&value)) {
		value.number = (uint64_t)-errno_of(&value);
		value.kind = VALUE_SIGNED;
	}
	return value;
}

void value_name_add(struct buffer *out, const struct value *value)
{
	const struct value_names *names = value->notation.names;

	if (value->name)
		buffer_add_text(out, value->name);
	else if (value->notation.kind == NOTATION_ERRNO)
		buffer_add_text(out, errno_name(errno_of(value)) ?: "");
	else if (names && value->notation.kind == NOTATION_FLAGS)
		flag_names_add(out, names, value->number);
	else if (names)
		buffer_add_text(out, value_name_find(names, value->number) ?: "");
}

struct cursor value_address(const struct value *value)
{
	if (value->kind == VALUE_ADDRESS)
		return cursor_over(value->text, value->length);
	return cursor_over(&value->number, IPV4_SIZE);
}

static struct value address_value(const struct event_field *field, struct cursor bytes)
{
	if (field->notation.kind == NOTATION_IPV4)
		return number_value(field, VALUE_UNSIGNED, cursor_number(&bytes, IPV4_SIZE), 32);
	return (struct value){ VALUE_ADDRESS, .text = bytes.at, .length = bytes.left,
			       .notation = field->notation };
}

/* A failed read of its base or its index has left a stale address. */
static bool address_is_stale(const struct event_field *field, const struct event *event)
{
	for (field = field->operand; field; field = field->operand)
		if (guard_tripped(field, event))
			return true;
	return false;
}

struct value field_value_of(const struct event_field *field, uint64_t bits)
{
	return number_value(field, field->kind, bits, field->bits);
}

static uint64_t mark_read(const struct event_field *field, const struct event *event)
{
	return field->mark ? field_number(field->mark, event) : MARK_NONE;
}

bool field_is_list(const struct event_field *field, const struct event *event, size_t *count)
{
	struct cursor bytes;

	if (!field->is_array || mark_read(field, event) != MARK_NONE ||
	    notation_is_address(field->notation) || address_is_stale(field, event))
		return false;
	bytes = field_bytes(field, event);
	*count = field->kind == VALUE_TEXT ? field->size / 4 : bytes.left / field->element_size;
	return field->kind == VALUE_TEXT || (!bytes.failed && !guard_tripped(field, event));
}

struct value field_element(const struct event_field *field, const struct event *event, size_t index)
{
	struct cursor bytes = field_bytes(field, event);

	if (field->kind == VALUE_TEXT)
		return string_value(field, event, index, 0);
	cursor_take(&bytes, index * field->element_size);
	return number_value(field, field->kind, cursor_number(&bytes, field->element_size),
			    field->bits);
}

enum value_kind mark_value_kind(enum mark_kind kind)
{
	static const enum value_kind kinds[] = { [MARK_SIGNED] = VALUE_SIGNED,
						 [MARK_UNSIGNED] = VALUE_UNSIGNED,
						 [MARK_HEX] = VALUE_HEX,
						 [MARK_FLOAT] = VALUE_FLOAT };

	return kinds[kind];
}

static struct value task_field_value(const struct event_field *field, const struct event *event)
{
	const struct task_facts *task = &event->task;

	if (!(task->known & field->offset))
		return (struct value){ .kind = VALUE_UNAVAILABLE };
	if (field->offset == TASK_PID)
		return (struct value){ VALUE_SIGNED, .number = task->pid };
	if (field->offset == TASK_UID)
		return (struct value){ VALUE_UNSIGNED, .number = task->uid };
	return (struct value){ VALUE_TEXT, .text = task->cgroup, .length = strlen(task->cgroup) };
}

struct value field_value(const struct event_field *field, const struct event *event)
{
	uint64_t mark = mark_read(field, event);
	struct cursor bytes = field_bytes(field, event);

	if (field->storage == STORAGE_TASK)
		return task_field_value(field, event);
	if (mark_kind(mark) >= MARK_UNAVAILABLE /* or a kind from a later ftctl */)
		return (struct value){ .kind = VALUE_UNAVAILABLE };
	if (field->operand && address_is_stale(field, event))
		return (struct value){ .kind = VALUE_FAULT };
	if (field->fetched && field->storage == STORAGE_DYNAMIC)
		return string_value(field, event, 0, mark_amount(mark));
	if (bytes.failed)
		return (struct value){ .kind = VALUE_FAULT };
	if (mark_kind(mark) == MARK_TEXT && field->length)
		return counted_text_value(field, event, bytes);
	/* Text that starts in the last bytes of a mapping trips its guard, but was read. */
	if (mark_kind(mark) == MARK_TEXT && field->guards_zero_only && bytes.left && *bytes.at)
		return text_value(bytes, mark_amount(mark), true);
	if (is_guarded(field) && guard_tripped(field, event))
		return (struct value){ .kind = VALUE_FAULT };
	if (field->path)
		return path_value(field, event);
	if (field->is_array && notation_is_address(field->notation))
		return address_value(field, bytes);
	if (mark_kind(mark) == MARK_TEXT || field->kind == VALUE_TEXT)
		return text_value(bytes, mark_amount(mark), mark_kind(mark) == MARK_TEXT);
	if (mark_kind(mark) != MARK_NONE)
		return number_value(field, mark_value_kind(mark_kind(mark)),
				    field_number(field, event), mark_amount(mark));
	return number_value(field, field->kind, field_number(field, event), field->bits);
}
