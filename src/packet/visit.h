/* What one record does to the followed buffer that it is about. */
#pragma once

#include "open_packets.h"

/* One record. */
struct visit {
	const struct event *event;
	const struct snapshot_layout *layout;
	const struct packet_place *place;
	uint64_t skb, other, number; /* see enum role */
	uint64_t verdict_ts;	     /* when a chain last said "drop" on its CPU */
	struct snapshot snapshot;
};

struct state state_make(const struct snapshot *snapshot);
/* Shows the step, and follows a copy or a merge. After an end, `followed` is gone. */
void visit_take(struct open_packets *open, struct followed *followed, struct visit *visit);
