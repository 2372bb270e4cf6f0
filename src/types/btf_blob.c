#include "btf_blob.h"

#include "ftctl/base/cursor.h"

#define PARAMETER_LIMIT 255
/* Up to and with str_len. */
#define FIRST_HEADER_SIZE 24

struct kind_layout {
	uint8_t once, each, flags[2];
};

/* What follows a record of each kind: once, and for each of its `vlen` entries. */
static const struct {
	uint8_t once, each;
} tails[] = {
	[BTF_KIND_INT] = { 4, 0 },
	[BTF_KIND_ARRAY] = { sizeof(struct btf_array), 0 },
	[BTF_KIND_STRUCT] = { 0, sizeof(struct btf_member) },
	[BTF_KIND_UNION] = { 0, sizeof(struct btf_member) },
	[BTF_KIND_ENUM] = { 0, sizeof(struct btf_enum) },
	[BTF_KIND_FUNC_PROTO] = { 0, sizeof(struct btf_param) },
	[BTF_KIND_VAR] = { sizeof(struct btf_var), 0 },
	[BTF_KIND_DATASEC] = { 0, sizeof(struct btf_var_secinfo) },
	[BTF_KIND_DECL_TAG] = { sizeof(struct btf_decl_tag), 0 },
	[BTF_KIND_ENUM64] = { 0, sizeof(struct btf_enum64) },
};

/* Returns false for a kind that neither ftctl nor the file's own table of layouts describes. */
static bool tail_size_find(const struct btf_type *record, struct cursor layouts, size_t *size)
{
	unsigned int kind = btf_kind(record);
	const struct kind_layout *layout;

	if (btf_kind_is_known(record)) {
		*size = tails[kind].once + tails[kind].each * btf_vlen(record);
		return true;
	}
	cursor_take(&layouts, kind * sizeof(*layout));
	layout = cursor_take(&layouts, sizeof(*layout));
	if (layouts.failed)
		return false;
	*size = layout->once + layout->each * btf_vlen(record);
	return *size % 4 == 0;
}

static struct error *records_index(struct arena *arena, struct btf_blob *blob, struct cursor types)
{
	while (types.left) {
		const struct btf_type *record = cursor_take(&types, sizeof(*record));
		size_t tail = 0;

		/* Where the next record starts is not known, so the rest is lost. */
		if (record && !tail_size_find(record, blob->layouts, &tail)) {
			blob->is_partial = true;
			return NULL;
		}
		if (!record || !cursor_take(&types, tail))
			return error_new("its BTF is cut short");
		if (btf_kind(record) == BTF_KIND_FUNC_PROTO && btf_vlen(record) > PARAMETER_LIMIT)
			return error_new("its BTF has a function of over %d parameters",
					 PARAMETER_LIMIT);
		vector_push(arena, &blob->records, record);
	}
	return NULL;
}

static struct cursor section_find(const void *data, size_t size, uint64_t start, uint32_t length)
{
	if (start > size || length > size - start)
		return (struct cursor){ .failed = true };
	return cursor_over((const char *)data + start, length);
}

/* A longer header goes on with the place of a table that has a struct kind_layout for each kind. */
static struct cursor layouts_find(const void *data, size_t size, const struct btf_header *header)
{
	struct cursor rest = cursor_over(data, MIN(size, header->hdr_len));
	uint64_t offset, length;

	cursor_take(&rest, FIRST_HEADER_SIZE);
	offset = cursor_number(&rest, 4);
	length = cursor_number(&rest, 4);
	return section_find(data, size, header->hdr_len + offset, length);
}

struct error *btf_blob_parse(struct arena *arena, const void *data, size_t size,
			     struct btf_blob *base, struct btf_blob **out)
{
	struct btf_blob *blob = arena_make(arena, struct btf_blob);
	struct btf_header header = { 0 };
	struct cursor types, strings;

	if (size >= FIRST_HEADER_SIZE)
		memcpy(&header, data, FIRST_HEADER_SIZE);
	if (header.magic != BTF_MAGIC || header.version != BTF_VERSION)
		return error_new("it is not BTF");
	types = section_find(data, size, (uint64_t)header.hdr_len + header.type_off,
			     header.type_len);
	strings =
		section_find(data, size, (uint64_t)header.hdr_len + header.str_off, header.str_len);
	if (types.failed || strings.failed)
		return error_new("its BTF is cut short");
	if ((uintptr_t)types.at % 4 || (strings.left && strings.at[strings.left - 1]))
		return error_new("its BTF is damaged");
	if (base && base->is_partial)
		return error_new("its BTF continues one that was read only in part");
	blob->base = base;
	blob->layouts = layouts_find(data, size, &header);
	if (base && !blob->layouts.left)
		blob->layouts = base->layouts;
	blob->first_id = base ? base->first_id + base->records.count : 1;
	blob->first_string = base ? base->strings_size : 0;
	blob->strings = strings.at;
	blob->strings_size = header.str_len;
	TRY(records_index(arena, blob, types));
	*out = blob;
	return NULL;
}

const struct btf_type *btf_record(const struct btf_blob *blob, uint32_t id)
{
	if (id < blob->first_id)
		return blob->base ? btf_record(blob->base, id) : NULL;
	id -= blob->first_id;
	return id < blob->records.count ? blob->records.items[id] : NULL;
}

const char *btf_string(const struct btf_blob *blob, uint32_t offset)
{
	if (offset < blob->first_string)
		return btf_string(blob->base, offset);
	offset -= blob->first_string;
	return offset < blob->strings_size ? blob->strings + offset : "";
}
