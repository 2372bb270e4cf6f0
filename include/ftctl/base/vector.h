/* Growable arrays in an arena. A zeroed vector is empty; a push may move the items. */
#pragma once

#include "ftctl/base/arena.h"

#define VECTOR(type)                                                                               \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count;                                                                      \
		size_t capacity;                                                                   \
	}

/* The new item is evaluated first, so it may refer to the vector. */
#define vector_push(arena, vector, ...)                                                            \
	({                                                                                         \
		typeof(*(vector)->items) pushed_ = __VA_ARGS__;                                    \
		typeof(vector) vector_ = (vector);                                                 \
                                                                                                   \
		vector_->items = vector_grow(arena, vector_->items, vector_->count,                \
					     &vector_->capacity, sizeof(pushed_));                 \
		vector_->items[vector_->count] = pushed_;                                          \
		&vector_->items[vector_->count++];                                                 \
	})

/* Declares `item` as a pointer to each element in turn. */
#define vector_each(item, vector)                                                                  \
	for (typeof((vector)->items + 0) item = (vector)->items;                                   \
	     item && item < (vector)->items + (vector)->count; item++)

/* The first element for which the condition holds, with `item` as in vector_each(); or NULL. */
#define vector_find(item, vector, condition)                                                       \
	({                                                                                         \
		typeof((vector)->items + 0) item##_found_ = NULL;                                  \
                                                                                                   \
		vector_each(item, vector)                                                          \
			if (condition) {                                                           \
				item##_found_ = item;                                              \
				break;                                                             \
			}                                                                          \
		item##_found_;                                                                     \
	})

#define vector_any(item, vector, condition) (vector_find(item, vector, condition) != NULL)

/*
 * A binary search: the first `index` below `count` for which `is_before` is false; or `count`. It
 * must be true of the earlier ones, and false of all later ones.
 */
#define bisect(index, count, is_before)                                                            \
	({                                                                                         \
		size_t low_ = 0, high_ = (count);                                                  \
                                                                                                   \
		while (low_ < high_) {                                                             \
			size_t index = low_ + (high_ - low_) / 2;                                  \
                                                                                                   \
			if (is_before)                                                             \
				low_ = (index) + 1;                                                \
			else                                                                       \
				high_ = (index);                                                   \
		}                                                                                  \
		low_;                                                                              \
	})

#define vector_sort(vector, compare)                                                               \
	vector_sort_items((vector)->items, (vector)->count, sizeof(*(vector)->items), compare)

typedef VECTOR(const char *) string_list;

/* A list of those strings. */
#define strings_of(arena, ...)                                                                     \
	({                                                                                         \
		const char *strings_[] = { __VA_ARGS__ };                                          \
		(string_list){ arena_copy(arena, strings_, sizeof(strings_)),                      \
			       ARRAY_COUNT(strings_), ARRAY_COUNT(strings_) };                     \
	})

void *vector_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
	__attribute__((returns_nonnull));
void vector_sort_items(void *items, size_t count, size_t size,
		       int (*compare)(const void *, const void *));
