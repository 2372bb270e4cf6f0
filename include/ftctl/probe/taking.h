/* Finds where the kernel's functions are passed a pointer to one type. */
#pragma once

#include "ftctl/probe/target.h"

/* The kernel arms an event's sites in one call, which neither shows progress nor heeds Ctrl-C. */
#define SITES_PER_EVENT 16

enum skip {
	SKIP_ABSENT,
	SKIP_NOTRACE,
	SKIP_UNREADABLE,
	SKIP_COUNT
};

/* A function that takes two such pointers is two of these. */
struct taker {
	struct site site;
	struct place object;
};

struct taking {
	struct probe_context *context;
	const struct type *type;
	VECTOR(struct taker) takers;
	string_list skipped[SKIP_COUNT];
	struct map traceable; /* by name; empty if the kernel has no such list */
	struct map seen;
};

/* Reads which functions take a kprobe. */
void taking_start(struct taking *taking);
/* Adds one of those that the kernel's types name, or notes why it is skipped. */
struct error *taking_function_add(struct taking *taking, const struct function *function);
/* Adds any site, unless it is there already or its pointer cannot be read. */
void taking_site_add(struct taking *taking, struct taker taker);
void taking_skipped_report(const struct taking *taking);
