#include "btf_blob.h"

#include "ftctl/base/cursor.h"

#define PARAMETER_LIMIT 255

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

static struct error *records_index(struct arena *arena, struct btf_blob *blob, struct cursor types)
{
	while (types.left) {
		const struct btf_type *record = cursor_take(&types, sizeof(*record));
		unsigned int kind = btf_kind(record);

		if (kind >= ARRAY_COUNT(tails))
			return error_new(
				"its BTF has records of kind %u, which ftctl does not know", kind);
		if (!record ||
		    !cursor_take(&types,
				 tails[kind].once +
					 tails[kind].each * (size_t)BTF_INFO_VLEN(record->info)))
			return error_new("its BTF is cut short");
		if (kind == BTF_KIND_FUNC_PROTO && BTF_INFO_VLEN(record->info) > PARAMETER_LIMIT)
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

struct error *btf_blob_parse(struct arena *arena, const void *data, size_t size,
			     struct btf_blob *base, struct btf_blob **out)
{
	struct btf_blob *blob = arena_make(arena, struct btf_blob);
	struct btf_header header = { 0 };
	struct cursor types, strings;

	if (size >= sizeof(header))
		memcpy(&header, data, sizeof(header));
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
	blob->base = base;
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
