/* The records and strings of one BTF file, checked once so that they can be used freely. */
#pragma once

#include <linux/btf.h>

#include "ftctl/base/cursor.h"
#include "ftctl/base/error.h"
#include "ftctl/base/map.h"
#include "ftctl/base/vector.h"
#include "ftctl/types/type.h"

/* A module's BTF continues the ids and the string offsets of the kernel's, its base. */
struct btf_blob {
	struct btf_blob *base;
	const char *module;
	uint32_t first_id;
	VECTOR(const struct btf_type *) records;
	const char *strings;
	uint32_t first_string, strings_size;
	struct cursor layouts; /* the sizes of the records of each kind, if the file gives them */
	bool is_partial;       /* it has more records, from one of an unknown size on */

	/* These belong to btf.c. */
	size_t index; /* among the files that it has read */
	struct map types;
	struct map functions;
	struct map named[TAG_ENUM + 1]; /* places in `records`, by tag and name */
	bool is_indexed;
};

struct error *btf_blob_parse(struct arena *arena, const void *data, size_t size,
			     struct btf_blob *base, struct btf_blob **blob);

/* NULL for void, and for an id that does not exist. */
const struct btf_type *btf_record(const struct btf_blob *blob, uint32_t id);
/* "" for an offset that does not exist. */
const char *btf_string(const struct btf_blob *blob, uint32_t offset);

/* Newer files give the kind and the count bits that older ones leave at zero. */
static inline unsigned int btf_kind(const struct btf_type *record)
{
	return record ? record->info >> 24 & 0x7f : BTF_KIND_UNKN;
}

static inline size_t btf_vlen(const struct btf_type *record)
{
	return record->info & 0xffffff;
}

static inline bool btf_kind_is_known(const struct btf_type *record)
{
	return btf_kind(record) <= BTF_KIND_ENUM64;
}
