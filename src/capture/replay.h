/* Passes what a recording's spool holds to a consumer, which counts the events and names frames. */
#pragma once

#include "drain.h"
#include "ftctl/event/decoder.h"
#include "ftctl/tracefile/spool.h"

struct replay {
	struct decoder decoder;
	struct page_source source;
	const struct spool *spool;
	const struct dat_header *header;
	uint64_t *offsets;
};

void replay_start(struct arena *arena, struct replay *replay, struct consumer *consumer,
		  const event_type_list *types);
/* `records` counts them all, events or not. */
struct error *replay_run(struct replay *replay, const struct spool *spool,
			 const struct dat_header *header, uint64_t *records);
