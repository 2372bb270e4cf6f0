/*
 * What a script gets, and is told, where a read finds nothing.
 *
 * A cut loop (lower/walks.c) can come to a value that the kernel has not read. What it made of a 0
 * there would look like a result: a path would seem to start at the root. So from then on none of
 * its reads gives anything real, and it ends as soon as a string has shown that:
 *
 * 	round 12	$d.d_name.name	"lib"
 * 			$d.d_parent	no cell: a pointer that is neither null nor equal to another
 * 	round 13	$d.d_name.name	"...", and this round is the last
 */
#pragma once

#include "machine.h"

/* Runs a loop that `is_cut`. */
struct datum walk_run(struct machine *machine, const struct node *loop);
/* Whether a load, which has found its cell or not, is beyond what was read for the loop. */
bool walk_misses(const struct machine *machine, bool is_found, uint64_t address);
/* What that load gives. */
struct datum walk_miss(struct machine *machine, const struct node *load);
/* Call after each round of any loop. */
bool walk_goes_on(struct machine *machine, const struct node *loop);

/* These warn under -k. */
void failed_read_warn(const struct machine *machine, const struct node *load, uint64_t address);
void missing_key_warn(const struct machine *machine, const struct node *entry);
