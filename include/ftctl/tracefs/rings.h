/* An instance's per-CPU ring buffers, and the kernel's counts of what did not reach them. */
#pragma once

#include "ftctl/base/number.h"
#include "ftctl/event/loss.h"
#include "ftctl/event/merge.h"
#include "ftctl/plan/plan.h"
#include "ftctl/tracefs/tracefs.h"

struct rings {
	struct page_source source;
	const struct tracefs *tracefs;
	string_list instances; /* these three have an item for each ring */
	int_list cpus;
	int_list fds;
	size_t page_size;
	bool is_sealed; /* no more pages are taken from the kernel */
	int read_errno; /* of the first read that failed */
};

struct ring_stats {
	uint64_t entries; /* waiting to be read */
	uint64_t read;
	uint64_t overwritten;
	uint64_t dropped; /* new events that found no room; no page is marked for these */
	uint64_t now;	  /* on the buffer's clock */
};

/* The CPUs that have a buffer. With `wanted` not empty: those, if all exist. */
struct error *rings_choose(const struct tracefs *tracefs, struct arena *arena,
			   const int_list *wanted, int_list *cpus);
struct error *rings_open(const struct tracefs *tracefs, struct arena *arena,
			 const string_list *instances, int_list cpus, struct rings *rings);
/* Opens those of one more instance. */
struct error *rings_add(struct rings *rings, struct arena *arena, const char *instance,
			int_list cpus);
/* An instance cannot be removed while its rings are open. */
void rings_close(struct rings *rings);
struct error *ring_stats_read(const struct tracefs *tracefs, const char *instance, int cpu,
			      struct ring_stats *stats);

/* The sum of the counters of an instance's rings, or for NULL the top level's; but not `now`. */
struct ring_stats buffer_stats(const struct tracefs *tracefs, const char *instance);
/* How many unread events an instance, or for NULL the top level, holds. */
uint64_t buffer_entries(const struct tracefs *tracefs, const char *instance);
/*
 * Whether the top level is known to hold only writes to trace_marker after its oldest `skipped`
 * events. It consumes nothing.
 */
bool top_level_has_only_markers(const struct tracefs *tracefs, uint64_t skipped);
