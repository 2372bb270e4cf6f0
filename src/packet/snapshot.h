/*
 * What is fetched of a packet at each step, and how that is read back. A header lies at skb->head
 * plus an offset, and no fetch can add two values. So a window around skb->data is fetched, with
 * the pointers and offsets, and the reader finds the header in it. At udp_rcv:
 *
 *   head         data - 112     mac  network   data                 data + 112
 *    |...............|===========|======|=======|=======================|
 *                                       head + network_header
 */
#pragma once

#include <net/if.h>

#include "frame.h"
#include "ftctl/probe/probe.h"
#include "place_table.h"

enum snapshot_field {
	/* Whoever plans an event adds those of these that it has. */
	FIELD_PLACE,
	FIELD_SKB,
	FIELD_ASKED, /* see request/set.h */
	FIELD_BIRTH,
	FIELD_OTHER,
	FIELD_NUMBER,

	FIELD_TABLE,
	FIELD_CHAIN,

	FIELD_HEAD,
	FIELD_DATA,
	FIELD_LENGTH,
	FIELD_PAGED_LENGTH,
	FIELD_PROTOCOL,
	FIELD_TAG_TYPE, /* of a VLAN tag that is kept outside of the bytes */
	FIELD_TAG,
	FIELD_HAS_TAG, /* since Linux 6.2 the type says that */
	FIELD_NETWORK_HEADER,
	FIELD_MAC_HEADER,
	FIELD_DEVICE,
	FIELD_DEVICE_TYPE,
	FIELD_DEVICE_NAME,
	FIELD_DEVICE_NAMESPACE,
	FIELD_SOCKET,
	FIELD_SOCKET_NAMESPACE,
	FIELD_WINDOW,
	FIELD_COUNT,
};

/* Adds a field for the reader, with a fetch for each site. `type` may be NULL for a text. */
struct error *snapshot_field_add(struct probe *probe, enum snapshot_field field, const char *type,
				 const struct fetch *fetches);
const char *snapshot_field_name(enum snapshot_field field);
/* Where one of the fields from FIELD_HEAD on is, for the buffer that `skb` points to. */
struct error *snapshot_fetch(struct arena *arena, const struct type *sk_buff, struct fetch skb,
			     enum snapshot_field field, struct fetch *fetch);
/* Adds one of those, with a buffer for each site. */
struct error *snapshot_member_add(struct probe *probe, const struct type *sk_buff,
				  const struct fetch *skbs, enum snapshot_field field);
/* Adds all of those. */
struct error *snapshot_add(struct probe *probe, const struct type *sk_buff,
			   const struct fetch *skbs);

/* Where an event's type has the fields. Each may be NULL. */
struct snapshot_layout {
	const struct event_field *fields[FIELD_COUNT];
};

struct snapshot {
	struct frame_bytes frame;
	bool starts_at_layer; /* the frame lies where the kernel's filter takes it to be */
	uint64_t device;
	char device_name[IF_NAMESIZE]; /* "" if it has none */
	uint32_t namespace;	       /* 0 if it is not known */
	uint32_t socket_namespace;
};

void snapshot_layout_find(const struct event_type *type, struct snapshot_layout *layout);
/* 0 if the event lacks it. */
uint64_t snapshot_number(const struct snapshot_layout *layout, const struct event *event,
			 enum snapshot_field field);
/* Copies a name. It is "" unless it could be read. */
void snapshot_text(const struct snapshot_layout *layout, const struct event *event,
		   enum snapshot_field field, char *text, size_t size);
void snapshot_read(const struct snapshot_layout *layout, const struct event *event,
		   enum layer layer, struct snapshot *snapshot);
