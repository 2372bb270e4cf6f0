/*
 * A hash table on the heap, with bytes for keys and with removal. Set `value_size` and zero the
 * rest. A value stays where it is until it is removed.
 */
#pragma once

#include "ftctl/base/cursor.h"
#include "ftctl/base/vector.h"

struct dict {
	size_t value_size;
	size_t count;
	size_t bytes; /* that its entries take */
	struct dict_entry **buckets;
	size_t bucket_count;
};

typedef VECTOR(void *) pointer_list;

/* NULL if the key is not there. */
void *dict_find(const struct dict *dict, const void *key, size_t key_size);
/* Finds the key's value, or adds one of zeros. */
void *dict_add(struct dict *dict, const void *key, size_t key_size)
	__attribute__((returns_nonnull));
void dict_remove(struct dict *dict, void *value);
/* Also frees all of its memory. */
void dict_clear(struct dict *dict);
/* Has the arena clear it. */
void dict_defer(struct arena *arena, struct dict *dict);

struct cursor dict_key(const void *value);
/* Every value, in no order. */
pointer_list dict_values(const struct dict *dict, struct arena *arena);
