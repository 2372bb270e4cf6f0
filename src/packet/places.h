/* The places that one capture probes: those of the table that this kernel has, and the user's. */
#pragma once

#include "filter.h"
#include "ftctl/packet/packet.h"
#include "ftctl/probe/target.h"
#include "place_table.h"

struct packet_place {
	const char *name;
	enum role role;
	enum layer layer;
	bool is_shown;
};

/* What becomes one event. Its sites have the same role and layer. */
struct site_group {
	struct target target;
	VECTOR(struct site_values) sites;
	enum role role;
	enum layer layer;
	const struct probe_spec *spec; /* for its filter; or NULL */
};

typedef VECTOR(struct site_group *) site_group_list;

struct packet_plan {
	const struct packet_request *request;
	struct packet_filter filter;
	VECTOR(struct packet_place) places;
	const struct event_field *reason; /* of a drop, with its names; NULL if there are none */
	bool has_chain; /* of triggers, so the kernel keeps a set of the followed buffers too */
};

/* A record names its place by a number, whose low bits tell the kernel's set what to do. */
#define PLACE_ENDS 1
#define PLACE_ADDS_OTHER 2
#define PLACE_STRIDE 4

/* Whether the filter is tested there. Only a device sees Ethernet addresses and VLAN tags. */
static inline bool layer_picks(const struct packet_filter *filter, enum layer layer)
{
	if (filter->reads_link || filter->reads_tag)
		return layer == LAYER_RECEIVED || layer == LAYER_SENT;
	return layer != LAYER_UNKNOWN;
}

/* Fills in the plan's places. The ends of buffers come first. */
struct error *places_choose(struct probe_context *context, const struct type *sk_buff,
			    struct packet_plan *packets, site_group_list *groups);
