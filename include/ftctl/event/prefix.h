/* The words that start a probe, such as "k:" and "kprobe:". */
#pragma once

#include <stdbool.h>

#include "ftctl/base/arena.h"

enum probe_kind {
	PROBE_EVENT,
	PROBE_KERNEL,
	PROBE_USER,
	PROBE_USDT,
	PROBE_FUNCTION,
	PROBE_GRAPH,
};

struct prefix {
	const char *brief, *full; /* labels and scripts have the second */
	enum probe_kind kind;
	const char *description;
	bool is_return;
	const char *stem; /* if the rest is only the end of an event's name: the start; else NULL */
};

/* It ends with an empty one. */
extern const struct prefix prefixes[];

/* The one that the text starts with, or NULL. `*rest` is what follows it, or the whole text. */
const struct prefix *prefix_find(const char *text, const char **rest);
/* What the label of such a probe starts with. */
const char *prefix_label(enum probe_kind kind, bool is_return);
bool prefix_names_file(const struct prefix *prefix);
/* An event's name without its "t:", or with its "syscall:" spelt out. Other text stays. */
const char *prefix_event_name(struct arena *arena, const char *text);
