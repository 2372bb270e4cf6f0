/*
 * The static libelf and libdw of elfutils 0.192 call these, and neither has them. A tree starts
 * with its root. A lock may follow, which ftctl does not need, as one thread reads its files.
 */
#include <search.h>
#include <stddef.h>

typedef int (*comparison)(const void *left, const void *right);

void eu_search_tree_init(void **root);
void eu_search_tree_fini(void **root, void (*release)(void *node));
void eu_tdestroy(void **root, void (*release)(void *node));
void *eu_tsearch(const void *key, void **root, comparison compare);
void *eu_tfind(const void *key, void **root, comparison compare);
void *eu_tdelete(const void *key, void **root, comparison compare);

void eu_search_tree_init(void **root)
{
	*root = NULL;
}

void eu_tdestroy(void **root, void (*release)(void *node))
{
	tdestroy(*root, release);
	*root = NULL;
}

void eu_search_tree_fini(void **root, void (*release)(void *node))
{
	eu_tdestroy(root, release);
}

void *eu_tsearch(const void *key, void **root, comparison compare)
{
	return tsearch(key, root, compare);
}

void *eu_tfind(const void *key, void **root, comparison compare)
{
	return tfind(key, root, compare);
}

void *eu_tdelete(const void *key, void **root, comparison compare)
{
	return tdelete(key, root, compare);
}
