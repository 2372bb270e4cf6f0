/*
 * Pages for a recording whose events the reader chooses, as for --cgroup. The kernel's own pages
 * hold other events too. So they are read as in `trace`, and what passes is packed into new ones.
 * With --ring, the newest of those are kept here in place of the kernel. With -n, the first
 * events pass, and after them only their stacks.
 */
#pragma once

#include "drain.h"

struct sieve;

/* `rings` are those of the recording, and have the page size. Call sieve_close() even if this
 * fails. */
struct error *sieve_open(struct capture *capture, const struct plan *plan,
			 const struct rings *rings, const event_type_list *types,
			 struct sieve **sieve);
/* Reads the kernel's buffer. `is_whole` takes the very newest records too. */
struct error *sieve_round(struct sieve *sieve, bool is_whole, uint64_t *rest_ns);
/* Whether it has all the events of -n, with their stacks. */
bool sieve_is_done(const struct sieve *sieve);
/* Reads the rest, once recording is off. It adds its losses to the capture's. */
struct error *sieve_finish(struct sieve *sieve);
/* Moves out the oldest page of a ring, if it has one. Only `takes_tail` gets one that is not full.
 */
bool sieve_take(struct sieve *sieve, size_t ring, bool takes_tail, void *page);
/* Turns the kernel's counters of a ring into those of the events that passed. */
void sieve_stats_adjust(const struct sieve *sieve, size_t ring, struct ring_stats *stats);
void sieve_close(struct sieve *sieve);
