/*
 * Builds the type model from the BTF of a kernel and its modules. BTF is an array of records that
 * name each other by index, and a kernel has over 100,000. So a type is built only when it is asked
 * for, and a struct's members only when a path goes through it. For the parameter of
 *
 *   void f(const struct path *p)
 *
 *   FUNC "f" -> FUNC_PROTO -> parameter "p" -> PTR -> CONST -> STRUCT "path"
 *
 * the result is a pointer to a struct: qualifiers and typedefs leave no trace. The struct's `key`
 * holds its file and its id, with which members_read() finds the record again.
 */
#include "ftctl/types/btf.h"

#include "btf_blob.h"
#include "ftctl/base/file.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/arch.h"

/* Real chains of typedefs, pointers and arrays are far shorter; damaged ones can be circles. */
#define CHAIN_LIMIT 32
/* The index of functions costs about as much as this many searches, and 6 MB. */
#define SEARCHES_WITHOUT_INDEX 8

struct btf {
	struct type_source source;
	struct arena *arena;
	const char *module_folder;
	VECTOR(struct btf_blob *) blobs; /* the kernel's, then the modules read so far */
	bool all_modules_read;
	unsigned int word_size;
	struct map enumerators; /* by name, of the first `enumerated` blobs */
	size_t enumerated, function_searches;
};

static const struct type *type_build(struct btf *btf, struct btf_blob *blob, uint32_t id,
				     int depth);

/* It has no value and no members, and as with a class, nobody can tell how it is passed. */
static const struct type unknown_type = { TYPE_STRUCT, "(of a newer BTF kind)",
					  .passing = PASSING_UNKNOWN };

/* NULL if the module has no usable BTF. */
static struct btf_blob *module_blob(struct btf *btf, const char *module)
{
	struct btf_blob *blob;
	size_t size;
	char *data;

	if (!module)
		return btf->blobs.items[0];
	vector_each(known, &btf->blobs)
		if ((*known)->module && text_equal((*known)->module, module))
			return *known;
	if (!btf->module_folder ||
	    error_drop(file_read(btf->arena,
				 arena_printf(btf->arena, "%s/%s", btf->module_folder, module),
				 &data, &size)) ||
	    error_drop(btf_blob_parse(btf->arena, data, size, btf->blobs.items[0], &blob)))
		return NULL;
	blob->module = arena_strdup(btf->arena, module);
	blob->index = btf->blobs.count;
	return *vector_push(btf->arena, &btf->blobs, blob);
}

static void modules_read(struct btf *btf)
{
	string_list names = { 0 };

	if (btf->module_folder && !btf->all_modules_read)
		error_drop(file_list(btf->arena, btf->module_folder, &names));
	btf->all_modules_read = true;
	vector_each(name, &names)
		if (!text_equal(*name, "vmlinux"))
			module_blob(btf, *name);
}

static bool is_alias(const struct btf_type *record)
{
	unsigned int kind = btf_kind(record);

	return kind == BTF_KIND_TYPEDEF || kind == BTF_KIND_CONST || kind == BTF_KIND_VOLATILE ||
	       kind == BTF_KIND_RESTRICT || kind == BTF_KIND_TYPE_TAG;
}

static void enumerators_read(struct btf *btf, const struct btf_blob *blob,
			     const struct btf_type *record, struct type *type)
{
	const struct btf_enum *narrow = (const void *)(record + 1);
	const struct btf_enum64 *wide = (const void *)(record + 1);

	type->is_signed = BTF_INFO_KFLAG(record->info);
	for (size_t i = 0; i < btf_vlen(record); i++) {
		struct enumerator entry;

		if (btf_kind(record) == BTF_KIND_ENUM64) {
			entry.name = btf_string(blob, wide[i].name_off);
			entry.value =
				(int64_t)((uint64_t)wide[i].val_hi32 << 32 | wide[i].val_lo32);
		} else {
			entry.name = btf_string(blob, narrow[i].name_off);
			entry.value = (int64_t)number_extend(narrow[i].val, 32, type->is_signed);
		}
		vector_push(btf->arena, &type->enumerators, entry);
	}
}

static const struct type *alias_build(struct btf *btf, struct btf_blob *blob,
				      const struct btf_type *record, int depth)
{
	const struct type *target = type_build(btf, blob, record->type, depth + 1);
	bool plain = btf_kind(btf_record(blob, record->type)) == BTF_KIND_INT;
	struct type *copy;

	if (btf_kind(record) == BTF_KIND_CONST && plain &&
	    text_equal(target->name, "unsigned char")) {
		copy = arena_copy(btf->arena, target, sizeof(*target));
		copy->is_character = true;
		return copy;
	}
	if (target->kind == TYPE_INTEGER &&
	    typedef_is_big_endian(btf_string(blob, record->name_off))) {
		copy = arena_copy(btf->arena, target, sizeof(*target));
		copy->is_big_endian = true;
		return copy;
	}
	return target;
}

static bool is_union(const struct btf_type *record)
{
	if (btf_kind(record) == BTF_KIND_FWD)
		return BTF_INFO_KFLAG(record->info);
	return btf_kind(record) == BTF_KIND_UNION;
}

static const struct type *record_build(struct btf *btf, struct btf_blob *blob, uint32_t id,
				       int depth)
{
	const struct btf_type *record = btf_record(blob, id);
	const struct btf_array *array = (const void *)(record + 1);
	struct type type = { .name = btf_string(blob, record->name_off), .size = record->size };

	switch (btf_kind(record)) {
	case BTF_KIND_PTR:
		return type_pointer_of_size(
			btf->arena, type_build(btf, blob, record->type, depth + 1), btf->word_size);
	case BTF_KIND_ARRAY:
		return type_array(btf->arena, type_build(btf, blob, array->type, depth + 1),
				  array->nelems);
	case BTF_KIND_INT:
		type.kind = TYPE_INTEGER;
		type.is_signed = BTF_INT_ENCODING(*(const uint32_t *)(record + 1)) & BTF_INT_SIGNED;
		type.is_character = text_equal(type.name, "char");
		break;
	case BTF_KIND_FLOAT:
		type.kind = TYPE_FLOAT;
		break;
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		type.kind = TYPE_ENUM;
		enumerators_read(btf, blob, record, &type);
		break;
	case BTF_KIND_FWD:
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		type.kind = is_union(record) ? TYPE_UNION : TYPE_STRUCT;
		type.is_declaration = btf_kind(record) == BTF_KIND_FWD;
		type.source = &btf->source;
		type.key = (uint64_t)blob->index << 32 | id;
		break;
	case BTF_KIND_FUNC_PROTO:
		type = (struct type){ .kind = TYPE_FUNCTION, .name = "" };
		break;
	default:
		return is_alias(record) ? alias_build(btf, blob, record, depth) : type_void();
	}
	return arena_copy(btf->arena, &type, sizeof(type));
}

static const struct type *type_build(struct btf *btf, struct btf_blob *blob, uint32_t id, int depth)
{
	const struct btf_type *record = btf_record(blob, id);
	const struct type *type;

	if (!record && id && blob->is_partial)
		return &unknown_type;
	if (!record || depth > CHAIN_LIMIT)
		return type_void();
	if (!btf_kind_is_known(record))
		return &unknown_type;
	if (id < blob->first_id)
		blob = blob->base;
	type = map_get_number(&blob->types, id);
	if (!type) {
		type = record_build(btf, blob, id, depth);
		map_put_number(btf->arena, &blob->types, id, type);
	}
	return type;
}

static int tag_of(const struct btf_type *record)
{
	switch (btf_kind(record)) {
	case BTF_KIND_TYPEDEF:
		return TAG_NONE;
	case BTF_KIND_STRUCT:
		return TAG_STRUCT;
	case BTF_KIND_UNION:
		return TAG_UNION;
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return TAG_ENUM;
	default:
		return -1;
	}
}

/* It goes backwards, so that of several with one name the first is kept. */
static void names_index(struct btf *btf, struct btf_blob *blob)
{
	blob->is_indexed = true;
	for (size_t i = blob->records.count; i-- > 0;) {
		const struct btf_type *record = blob->records.items[i];
		int tag = tag_of(record);

		if (tag >= 0)
			map_put(btf->arena, &blob->named[tag], btf_string(blob, record->name_off),
				&blob->records.items[i]);
	}
}

static const struct type *blob_type_find(struct btf *btf, struct btf_blob *blob, enum type_tag tag,
					 const char *name)
{
	const struct btf_type **found;

	if (!blob->is_indexed)
		names_index(btf, blob);
	found = map_get(&blob->named[tag], name);
	if (!found)
		return NULL;
	return type_build(btf, blob, blob->first_id + (found - blob->records.items), 0);
}

static const struct type *type_find(struct type_source *self, enum type_tag tag, const char *name)
{
	struct btf *btf = container_of(self, struct btf, source);
	const struct type *type = NULL;

	for (size_t i = 0; !type && *name && i < btf->blobs.count; i++) {
		type = blob_type_find(btf, btf->blobs.items[i], tag, name);
		if (!type)
			modules_read(btf);
	}
	return type;
}

static void members_read(struct type_source *self, struct type *type)
{
	struct btf *btf = container_of(self, struct btf, source);
	struct btf_blob *blob = btf->blobs.items[type->key >> 32];
	const struct btf_type *record = btf_record(blob, (uint32_t)type->key);
	const struct btf_member *entries = (const void *)(record + 1);

	for (size_t i = 0; i < btf_vlen(record); i++) {
		struct member member = { btf_string(blob, entries[i].name_off),
					 type_build(btf, blob, entries[i].type, 0),
					 entries[i].offset, 0 };

		if (BTF_INFO_KFLAG(record->info)) {
			member.bit_offset = BTF_MEMBER_BIT_OFFSET(entries[i].offset);
			member.bit_size = BTF_MEMBER_BITFIELD_SIZE(entries[i].offset);
		}
		vector_push(btf->arena, &type->members, member);
	}
}

/* NULL unless the record is a function with a prototype. */
static const struct btf_type *prototype_of(const struct btf_blob *blob,
					   const struct btf_type *record)
{
	const struct btf_type *prototype =
		btf_kind(record) == BTF_KIND_FUNC ? btf_record(blob, record->type) : NULL;

	return btf_kind(prototype) == BTF_KIND_FUNC_PROTO ? prototype : NULL;
}

static struct function function_build(struct btf *btf, struct btf_blob *blob,
				      const struct btf_type *record)
{
	const struct btf_type *prototype = prototype_of(blob, record);
	const struct btf_param *entries = (const void *)(prototype + 1);
	struct function function = { .name = btf_string(blob, record->name_off),
				     .module = blob->module,
				     .returns = type_build(btf, blob, prototype->type, 0) };

	/* A last parameter of type 0 stands for "...". */
	for (size_t i = 0; i < btf_vlen(prototype) && entries[i].type; i++)
		vector_push(btf->arena, &function.parameters,
			    (struct parameter){ btf_string(blob, entries[i].name_off),
						type_build(btf, blob, entries[i].type, 0) });
	return function;
}

/* Of several with one name, both of these give the last. */
static const struct btf_type *function_search(const struct btf_blob *blob, const char *name)
{
	for (size_t i = blob->records.count; i-- > 0;) {
		const struct btf_type *record = blob->records.items[i];

		if (btf_kind(record) == BTF_KIND_FUNC &&
		    *btf_string(blob, record->name_off) == *name &&
		    text_equal(btf_string(blob, record->name_off), name) &&
		    prototype_of(blob, record))
			return record;
	}
	return NULL;
}

static const struct btf_type *function_look_up(struct btf *btf, struct btf_blob *blob,
					       const char *name)
{
	if (!blob->functions.count)
		vector_each(entry, &blob->records)
			if (prototype_of(blob, *entry))
				map_put(btf->arena, &blob->functions,
					btf_string(blob, (*entry)->name_off), *entry);
	return map_get(&blob->functions, name);
}

static bool function_find(struct type_source *self, const char *module, const char *name,
			  struct function *function)
{
	struct btf *btf = container_of(self, struct btf, source);
	struct btf_blob *blob = module_blob(btf, module);
	const struct btf_type *record;

	if (!blob)
		return false;
	if (btf->function_searches++ < SEARCHES_WITHOUT_INDEX)
		record = function_search(blob, name);
	else
		record = function_look_up(btf, blob, name);
	if (record)
		*function = function_build(btf, blob, record);
	return record != NULL;
}

static bool prototype_takes(struct btf *btf, struct btf_blob *blob,
			    const struct btf_type *prototype, const struct type *target)
{
	const struct btf_param *entries = (const void *)(prototype + 1);

	for (size_t i = 0; i < btf_vlen(prototype); i++)
		if (type_points_to(type_build(btf, blob, entries[i].type, 0), target))
			return true;
	return false;
}

static void functions_taking(struct type_source *self, const struct type *target,
			     function_list *functions)
{
	struct btf *btf = container_of(self, struct btf, source);

	modules_read(btf);
	vector_each(blob, &btf->blobs) {
		vector_each(record, &(*blob)->records) {
			const struct btf_type *prototype = prototype_of(*blob, *record);

			if (prototype && prototype_takes(btf, *blob, prototype, target))
				vector_push(btf->arena, functions,
					    function_build(btf, *blob, *record));
		}
	}
}

static void enumerators_index(struct btf *btf, struct btf_blob *blob)
{
	for (size_t i = 0; i < blob->records.count; i++) {
		if (tag_of(blob->records.items[i]) != TAG_ENUM)
			continue;
		vector_each(entry, &type_build(btf, blob, blob->first_id + i, 0)->enumerators)
			if (!map_get(&btf->enumerators, entry->name))
				map_put(btf->arena, &btf->enumerators, entry->name, entry);
	}
}

static bool enumerator_find(struct type_source *self, const char *name, int64_t *value)
{
	struct btf *btf = container_of(self, struct btf, source);
	const struct enumerator *found;

	while (!(found = map_get(&btf->enumerators, name))) {
		if (btf->enumerated)
			modules_read(btf);
		if (btf->enumerated == btf->blobs.count)
			return false;
		enumerators_index(btf, btf->blobs.items[btf->enumerated++]);
	}
	*value = found->value;
	return true;
}

/* BTF gives a pointer no size. It has that of a long, which is among a kernel's first types. */
static unsigned int word_size_find(const struct btf_blob *blob)
{
	vector_each(entry, &blob->records) {
		const char *name = btf_string(blob, (*entry)->name_off);

		if (btf_kind(*entry) == BTF_KIND_INT &&
		    ((*entry)->size == 4 || (*entry)->size == 8) &&
		    (text_equal(name, "long unsigned int") || text_equal(name, "unsigned long")))
			return (*entry)->size;
	}
	return arch_host()->word_size;
}

struct error *btf_open(struct arena *arena, const void *data, size_t size,
		       const char *module_folder, struct type_source **source)
{
	struct type_source calls = { type_find, function_find, functions_taking, members_read,
				     enumerator_find };
	struct btf *btf = arena_init(arena, struct btf, calls, arena, module_folder);
	struct btf_blob *kernel;

	TRY(btf_blob_parse(arena, data, size, NULL, &kernel));
	vector_push(arena, &btf->blobs, kernel);
	btf->word_size = word_size_find(kernel);
	*source = &btf->source;
	return NULL;
}
