/*
 * The names of the code that a JIT compiler has made. It lists them in /tmp/perf-PID.map, as the
 * process sees that path and that pid, and adds to the file as it goes:
 *
 *   7f3a10004000 1c0 LazyCompile:*render app.js:12
 */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "ftctl/event/event.h"
#include "regions.h"

/* Set `pid`, and `start_ts` if it is known. Zero the rest. */
struct perf_map {
	pid_t pid;
	uint64_t start_ts; /* of the process */
	uint64_t read_ts;
	FILE *file;
	struct regions functions;
};

/* Names the frame, as of the time `ts`. False if the map has nothing there. The name is the
 * arena's. */
bool perf_map_name(struct perf_map *map, struct arena *arena, uint64_t ts, bool returns_to,
		   struct frame *frame);
void perf_map_release(struct perf_map *map);
