/* The places at which packets are looked at, and what each means for a packet. */
#pragma once

#include "filter.h"
#include "ftctl/packet/packet.h"
#include "ftctl/probe/target.h"

enum role {
	ROLE_STEP,
	ROLE_CARRIED, /* a place of --at that is not passed the packet */
	ROLE_HOOK,    /* netfilter's: `other` is the family, and `number` the hook */
	ROLE_CHAIN,   /* a base chain of nftables starts */
	ROLE_VERDICT, /* one has said "drop", of whatever packet it had */
	ROLE_START,   /* of --start */
	ROLE_STOP,
	ROLE_COPY,     /* `other` becomes a clone, a copy, a segment or a fragment of it */
	ROLE_COALESCE, /* it is to be merged into `other`, which can fail */
	ROLE_GRO,      /* it is merged into `other`, whose length is `number` */
	/* Here the buffer ends. */
	ROLE_FREE,
	ROLE_COALESCED,
	ROLE_DROP, /* `other` is the code that drops it, and `number` the reason */
};

/* What skb->data points to. Only where that is known can the kernel test the filter. */
enum layer {
	LAYER_UNKNOWN,
	LAYER_IPV4,
	LAYER_IPV6,
	LAYER_HOOK,	/* one of those two, if that is the hook's family */
	LAYER_RECEIVED, /* the header that skb->protocol names */
	LAYER_SENT,	/* the Ethernet header, if the device has such */
	LAYER_COUNT,
};

struct packet_place {
	const char *name;
	enum role role;
	enum layer layer;
	bool is_shown;
};

/* Where one site of a target has its values. A fetch that it lacks has no text. */
struct site_values {
	size_t place; /* among those of the plan */
	struct fetch skb, other, number, chain;
};

/* What becomes one event. Its sites have the same role and layer. */
struct site_group {
	struct target target;
	VECTOR(struct site_values) sites;
	enum role role;
	enum layer layer;
	const char *other_type, *number_type;
	const struct probe_spec *spec; /* for its filter; or NULL */
};

typedef VECTOR(struct site_group *) site_group_list;

struct packet_plan {
	const struct packet_request *request;
	struct packet_filter filter;
	VECTOR(struct packet_place) places;
	const struct event_field *reason; /* of a drop, with its names; NULL if there are none */
};

/* A record names its place by a number, whose low bits tell the kernel's set what to do. */
#define PLACE_ENDS 1
#define PLACE_ADDS_OTHER 2
#define PLACE_STRIDE 4

static inline bool role_is_end(enum role role)
{
	return role >= ROLE_FREE;
}

/* Its records are about no one buffer, and are always made. */
static inline bool role_is_signal(enum role role)
{
	return role == ROLE_VERDICT || role == ROLE_START || role == ROLE_STOP;
}

/* Whether the filter is tested there. Only a device sees a packet's Ethernet addresses. */
static inline bool layer_picks(const struct packet_filter *filter, enum layer layer)
{
	return filter->reads_link ? layer >= LAYER_RECEIVED : layer != LAYER_UNKNOWN;
}

/* Fills in the plan's places. The ends of buffers come first. */
struct error *places_choose(struct probe_context *context, const struct type *sk_buff,
			    struct packet_plan *packets, site_group_list *groups);
