#include "ftctl/base/map.h"

#include "ftctl/base/hash.h"

/* FNV-1a. A number serves as its own hash. */
static uint64_t text_hash(const char *text)
{
	uint64_t hash = 0xcbf29ce484222325;

	while (*text)
		hash = (hash ^ (unsigned char)*text++) * 0x100000001b3;
	return hash;
}

/* Returns the key's slot, or the free one where it belongs. */
static struct map_slot *slot_find(const struct map *map, uint64_t hash, const char *text)
{
	for (size_t i = hash_mix(hash);; i++) {
		struct map_slot *slot = &map->slots[i & (map->capacity - 1)];

		if (!slot->value || (slot->hash == hash && (!text || !strcmp(slot->text, text))))
			return slot;
	}
}

static void map_grow(struct arena *arena, struct map *map)
{
	struct map old = *map;

	map->capacity = old.capacity ? old.capacity * 2 : 16;
	map->slots = arena_alloc(arena, map->capacity * sizeof(*map->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].value)
			*slot_find(map, old.slots[i].hash, old.slots[i].text) = old.slots[i];
}

static void slot_put(struct arena *arena, struct map *map, struct map_slot entry)
{
	struct map_slot *slot;

	assert(entry.value);
	if (map->count * 2 >= map->capacity)
		map_grow(arena, map);
	slot = slot_find(map, entry.hash, entry.text);
	if (!slot->value)
		map->count++;
	*slot = entry;
}

void *map_get(const struct map *map, const char *key)
{
	return map->count ? slot_find(map, text_hash(key), key)->value : NULL;
}

void map_put(struct arena *arena, struct map *map, const char *key, const void *value)
{
	slot_put(arena, map, (struct map_slot){ text_hash(key), key, (void *)value });
}

bool map_add(struct arena *arena, struct map *map, const char *key)
{
	if (map_get(map, key))
		return false;
	map_put(arena, map, key, key);
	return true;
}

void *map_get_number(const struct map *map, uint64_t key)
{
	return map->count ? slot_find(map, key, NULL)->value : NULL;
}

void map_put_number(struct arena *arena, struct map *map, uint64_t key, const void *value)
{
	slot_put(arena, map, (struct map_slot){ key, NULL, (void *)value });
}
