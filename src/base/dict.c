#include "ftctl/base/dict.h"

#include "ftctl/base/hash.h"

/* The value follows, and then the key. */
struct dict_entry {
	struct dict_entry *next;
	uint64_t hash;
	uint32_t value_size, key_size;
	uint64_t value[];
};

static uint64_t bytes_hash(const char *bytes, size_t size)
{
	uint64_t hash = size;

	for (size_t at = 0; at < size; at += 8) {
		uint64_t word = 0;

		memcpy(&word, bytes + at, MIN(8, size - at));
		hash = hash_mix(hash ^ word);
	}
	return hash;
}

struct cursor dict_key(const void *value)
{
	const struct dict_entry *entry = container_of(value, struct dict_entry, value);

	return cursor_over((const char *)value + entry->value_size, entry->key_size);
}

static struct dict_entry **bucket_of(const struct dict *dict, uint64_t hash)
{
	return &dict->buckets[hash & (dict->bucket_count - 1)];
}

static void *entry_find(const struct dict *dict, uint64_t hash, const void *key, size_t key_size)
{
	for (struct dict_entry *at = dict->count ? *bucket_of(dict, hash) : NULL; at; at = at->next)
		if (at->hash == hash && at->key_size == key_size &&
		    (!key_size || memcmp(dict_key(at->value).at, key, key_size) == 0))
			return at->value;
	return NULL;
}

void *dict_find(const struct dict *dict, const void *key, size_t key_size)
{
	return entry_find(dict, bytes_hash(key, key_size), key, key_size);
}

static void entry_link(struct dict *dict, struct dict_entry *entry)
{
	entry->next = *bucket_of(dict, entry->hash);
	*bucket_of(dict, entry->hash) = entry;
}

static void buckets_grow(struct dict *dict)
{
	auto_free struct dict_entry **old = dict->buckets;
	size_t old_count = dict->bucket_count;

	dict->bucket_count = old_count ? 2 * old_count : 16;
	dict->buckets = memory_new(dict->bucket_count * sizeof(*old));
	for (size_t i = 0; i < old_count; i++) {
		for (struct dict_entry *at = old[i], *next; at; at = next) {
			next = at->next;
			entry_link(dict, at);
		}
	}
}

void *dict_add(struct dict *dict, const void *key, size_t key_size)
{
	uint64_t hash = bytes_hash(key, key_size);
	void *value = entry_find(dict, hash, key, key_size);
	size_t size = sizeof(struct dict_entry) + dict->value_size + key_size;
	struct dict_entry *entry;

	if (value)
		return value;
	if (dict->count == dict->bucket_count)
		buckets_grow(dict);
	entry = memory_new(size);
	*entry = (struct dict_entry){ NULL, hash, dict->value_size, key_size };
	if (key_size)
		memcpy((char *)entry->value + dict->value_size, key, key_size);
	entry_link(dict, entry);
	dict->count++;
	dict->bytes += size;
	return entry->value;
}

void dict_remove(struct dict *dict, void *value)
{
	struct dict_entry *entry = container_of(value, struct dict_entry, value);
	struct dict_entry **link = bucket_of(dict, entry->hash);

	assert(dict->count);
	while (*link != entry)
		link = &(*link)->next;
	*link = entry->next;
	dict->count--;
	dict->bytes -= sizeof(*entry) + entry->value_size + entry->key_size;
	free(entry);
}

void dict_clear(struct dict *dict)
{
	for (size_t i = 0; i < dict->bucket_count; i++) {
		for (struct dict_entry *at = dict->buckets[i], *next; at; at = next) {
			next = at->next;
			free(at);
		}
	}
	free(dict->buckets);
	*dict = (struct dict){ dict->value_size };
}

static void dict_release(void *dict)
{
	dict_clear(dict);
}

void dict_defer(struct arena *arena, struct dict *dict)
{
	arena_defer(arena, dict_release, dict);
}

pointer_list dict_values(const struct dict *dict, struct arena *arena)
{
	pointer_list values = { arena_alloc(arena, dict->count * sizeof(void *)), 0, dict->count };

	for (size_t i = 0; i < dict->bucket_count; i++)
		for (struct dict_entry *at = dict->buckets[i]; at; at = at->next)
			values.items[values.count++] = at->value;
	return values;
}
