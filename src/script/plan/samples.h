/* Which keys and which values a kernel table can have. */
#pragma once

#include "script/model/summing.h"

/* Like `@m[k] = hist(x)` or `@m[k] += x`: the order of such statements does not matter. */
bool statement_adds_sample(const struct node *node);
/*
 * Fills in the rest of an effect that has such a statement. For a span it sets `divisor`, or
 * keeps to that if it is not 0. Returns why no table can take the samples; or NULL.
 */
const char *sample_describe(struct arena *arena, struct effect *effect, uint64_t *divisor);
/* How many keys the widest of a hook's tables has. */
size_t table_keys_most(const struct summing *summing);
/* False if the kernel cannot keep a start by the keys of that entry. */
bool start_keys_find(struct arena *arena, const struct node *entry, cell_list *keys);
/* Whether it is `nsecs`, by the clock of the kernel's records. */
bool node_is_now(const struct node *node);
