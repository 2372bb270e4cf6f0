/* The kernel's part of the filter at one layer: its text, and the fields that this needs. */
#pragma once

#include "places.h"
#include "pushdown.h"
#include "snapshot.h"

struct pick {
	const char *filter; /* may be pushdown_always or pushdown_never */
	enum layer layer;
	frame_load_list loads;
	bool reads_tag;
};

struct pick pick_make(struct arena *arena, const struct packet_filter *filter, enum layer layer);
/* `skbs` has the buffer of each of the probe's sites. */
struct error *pick_fields_add(const struct pick *pick, struct probe *probe,
			      const struct type *sk_buff, const struct fetch *skbs);
