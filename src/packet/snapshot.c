#include "snapshot.h"

#include <ctype.h>
#include <linux/netfilter.h>
#include <net/if_arp.h>
#include <stdio.h>

#include "ftctl/base/text.h"
#include "ftctl/event/value.h"

#define PREFIX ANNOTATION_PREFIX "o_"
/* Room for the headers of Ethernet, IPv6 and TCP behind skb->data, and for a frame after it. */
#define WINDOW_SIDE 112
#define OFFSET_UNSET 0xffff

static const struct {
	const char *name;
	const char *path; /* of members, from the sk_buff */
	const char *type; /* NULL for that of the member */
	bool is_optional; /* some kernels lack the member */
} fields[FIELD_COUNT] = {
	[FIELD_PLACE] = { PREFIX "place" },
	[FIELD_SKB] = { PREFIX "skb" },
	[FIELD_ASKED] = { PREFIX "asked" },
	[FIELD_BIRTH] = { PREFIX "birth" },
	[FIELD_OTHER] = { PREFIX "other" },
	[FIELD_NUMBER] = { PREFIX "number" },
	[FIELD_TABLE] = { PREFIX "table" },
	[FIELD_CHAIN] = { PREFIX "chain" },
	[FIELD_HEAD] = { PREFIX "head", "head", "x64" },
	[FIELD_DATA] = { PREFIX "data", "data", "x64" },
	[FIELD_LENGTH] = { PREFIX "len", "len", "u32" },
	[FIELD_PAGED_LENGTH] = { PREFIX "paged", "data_len", "u32" },
	[FIELD_PROTOCOL] = { PREFIX "protocol", "protocol", "x16" },
	[FIELD_TAG_TYPE] = { PREFIX "tag_type", "vlan_proto", "x16" },
	[FIELD_TAG] = { PREFIX "tag", "vlan_tci", "u16" },
	[FIELD_HAS_TAG] = { PREFIX "has_tag", "vlan_present", NULL, true },
	[FIELD_NETWORK_HEADER] = { PREFIX "network", "network_header", "u16" },
	[FIELD_MAC_HEADER] = { PREFIX "mac", "mac_header", "u16" },
	[FIELD_DEVICE] = { PREFIX "dev", "dev", "x64" },
	[FIELD_DEVICE_TYPE] = { PREFIX "type", "dev type", "u16" },
	[FIELD_DEVICE_NAME] = { PREFIX "name", "dev name", "x64[2]" },
	[FIELD_DEVICE_NAMESPACE] = { PREFIX "netns", "dev nd_net net ns inum", "u32", true },
	[FIELD_SOCKET] = { PREFIX "sk", "sk", "x64" },
	[FIELD_SOCKET_NAMESPACE] = { PREFIX "sk_netns", "sk __sk_common skc_net net ns inum", "u32",
				     true },
	[FIELD_WINDOW] = { PREFIX "window", "data", "x64[28]" },
};

const char *snapshot_field_name(enum snapshot_field field)
{
	return fields[field].name;
}

/* The reader knows from the pointers which reads have failed, so only a text needs a guard. */
static struct error *field_add(struct probe *probe, enum snapshot_field field, const char *type,
			       const struct place *places)
{
	struct probe_field *added;

	TRY(probe_places_add(probe, NULL, places, type, &added));
	added->name = fields[field].name;
	added->needs_no_guard = added->readings->form != FORM_TEXT;
	return NULL;
}

struct error *snapshot_field_add(struct probe *probe, enum snapshot_field field, const char *type,
				 const struct fetch *fetches)
{
	struct arena *arena = probe->context->arena;
	size_t count = probe->target->sites.count;
	struct place *places = arena_alloc(arena, count * sizeof(*places));

	for (size_t i = 0; i < count; i++) {
		places[i].fetch = fetches[i];
		if (!type)
			TRY(type_parse(arena, NULL, "char *", &places[i].type));
	}
	return field_add(probe, field, type, places);
}

/* Only a bitfield keeps its type: the others are read as the table says. */
static struct error *member_find(struct arena *arena, const struct type *sk_buff, struct fetch skb,
				 enum snapshot_field field, struct place *place)
{
	string_list members = text_split(arena, fields[field].path, " ");

	*place = (struct place){ skb, type_pointer(arena, sk_buff) };
	vector_each(member, &members)
		TRY(error_prefix(place_member(arena, place, *member),
				 "cannot read a packet of this kernel"));
	if (field == FIELD_WINDOW)
		place->fetch = fetch_memory(arena, place->fetch, -WINDOW_SIDE, false);
	if (fields[field].type)
		*place = (struct place){ place->fetch };
	return NULL;
}

struct error *snapshot_fetch(struct arena *arena, const struct type *sk_buff, struct fetch skb,
			     enum snapshot_field field, struct fetch *fetch)
{
	struct place place;

	TRY(member_find(arena, sk_buff, skb, field, &place));
	*fetch = place.fetch;
	return NULL;
}

struct error *snapshot_member_add(struct probe *probe, const struct type *sk_buff,
				  const struct fetch *skbs, enum snapshot_field field)
{
	struct arena *arena = probe->context->arena;
	size_t count = probe->target->sites.count;
	struct place *places = arena_alloc(arena, count * sizeof(*places));

	for (size_t i = 0; i < count; i++) {
		struct error *error = member_find(arena, sk_buff, skbs[i], field, &places[i]);

		if (error && fields[field].is_optional) {
			error_free(error);
			return NULL;
		}
		TRY(error);
	}
	return field_add(probe, field, fields[field].type, places);
}

struct error *snapshot_add(struct probe *probe, const struct type *sk_buff,
			   const struct fetch *skbs)
{
	for (enum snapshot_field field = FIELD_HEAD; field < FIELD_COUNT; field++)
		TRY(snapshot_member_add(probe, sk_buff, skbs, field));
	return NULL;
}

void snapshot_layout_find(const struct event_type *type, struct snapshot_layout *layout)
{
	for (size_t i = 0; i < FIELD_COUNT; i++)
		layout->fields[i] = event_field_find(type, fields[i].name);
}

uint64_t snapshot_number(const struct snapshot_layout *layout, const struct event *event,
			 enum snapshot_field field)
{
	return layout->fields[field] ? field_number(layout->fields[field], event) : 0;
}

void snapshot_text(const struct snapshot_layout *layout, const struct event *event,
		   enum snapshot_field field, char *text, size_t size)
{
	struct value value = { VALUE_FAULT };

	if (layout->fields[field])
		value = field_value(layout->fields[field], event);
	*text = '\0';
	if (value.kind == VALUE_TEXT)
		snprintf(text, size, "%.*s", (int)value.length, value.text);
}

/* `dev` and `sk` share their room with numbers, which a queue keeps there. */
static bool is_pointer(uint64_t number)
{
	return number >> 56 == 0xff && !(number & 7);
}

/* A queue can also keep a pointer to another buffer there, which makes no name. */
static bool is_device_name(struct cursor name)
{
	size_t length = strnlen(name.at, name.left);

	for (size_t i = 0; i < length; i++)
		if (isspace((unsigned char)name.at[i]) || name.at[i] == '\xff')
			return false;
	return length && length < IF_NAMESIZE;
}

static void owners_read(const struct snapshot_layout *layout, const struct event *event,
			struct snapshot *snapshot)
{
	struct cursor name = field_bytes(layout->fields[FIELD_DEVICE_NAME], event);
	uint64_t device = snapshot_number(layout, event, FIELD_DEVICE);

	if (is_pointer(snapshot_number(layout, event, FIELD_SOCKET)))
		snapshot->socket_namespace = snapshot_number(layout, event, FIELD_SOCKET_NAMESPACE);
	snapshot->namespace = snapshot->socket_namespace;
	if (!is_pointer(device) || name.failed || name.left != IF_NAMESIZE || !is_device_name(name))
		return;
	snapshot->device = device;
	snprintf(snapshot->device_name, IF_NAMESIZE, "%s", name.at);
	snapshot->namespace = snapshot_number(layout, event, FIELD_DEVICE_NAMESPACE);
}

/* The window, and where things are in it. All count from skb->data. */
struct window {
	const uint8_t *data;
	int64_t end; /* of the packet's bytes that it has */
	int64_t network, mac;
	uint16_t type;
	bool is_ethernet; /* its device */
};

/* False if the header's place is not set, or not within the window. */
static bool offset_read(const struct snapshot_layout *layout, const struct event *event,
			enum snapshot_field field, int64_t *place)
{
	uint64_t offset = snapshot_number(layout, event, field);

	*place = (int64_t)(snapshot_number(layout, event, FIELD_HEAD) + offset -
			   snapshot_number(layout, event, FIELD_DATA));
	return offset != OFFSET_UNSET && *place >= -WINDOW_SIDE && *place <= WINDOW_SIDE &&
	       (offset || field == FIELD_MAC_HEADER);
}

/* Returns whether the layer tells where the network header is. */
static bool layer_apply(struct window *window, enum layer layer, uint64_t family)
{
	window->network = 0;
	if (layer == LAYER_IPV4 || (layer == LAYER_HOOK && family == NFPROTO_IPV4)) {
		window->type = ETH_P_IP;
	} else if (layer == LAYER_IPV6 || (layer == LAYER_HOOK && family == NFPROTO_IPV6)) {
		window->type = ETH_P_IPV6;
	} else if (layer == LAYER_SENT && window->is_ethernet) {
		window->mac = 0;
		window->network = ETH_HLEN;
		window->type =
			window->data[FRAME_TYPE_OFFSET] << 8 | window->data[FRAME_TYPE_OFFSET + 1];
	} else {
		return layer == LAYER_RECEIVED;
	}
	return true;
}

/* On its way out, skb->protocol is set only some time after the header has been written. And
 * cutting a tunnel's packet into segments leaves it with the inner header, under the outer type. */
static void type_mend(struct window *window)
{
	unsigned int version = window->data[window->network] >> 4;

	if (window->type && window->type != ETH_P_IP && window->type != ETH_P_IPV6 &&
	    window->type != ETH_P_TEB)
		return;
	if (version == 4 || version == 6)
		window->type = version == 4 ? ETH_P_IP : ETH_P_IPV6;
}

static void frame_make(const struct window *window, uint64_t length, struct frame_bytes *frame)
{
	size_t size = MIN(window->end - window->network, FRAME_PAYLOAD_MAX);
	uint8_t type[] = { window->type >> 8, window->type & 0xff };

	frame->has_link =
		window->mac + ETH_HLEN == window->network &&
		!memcmp(window->data + window->mac + FRAME_TYPE_OFFSET, type, sizeof(type));
	if (frame->has_link)
		memcpy(frame->bytes, window->data + window->mac, FRAME_TYPE_OFFSET);
	memcpy(frame->bytes + FRAME_TYPE_OFFSET, type, sizeof(type));
	memcpy(frame->bytes + ETH_HLEN, window->data + window->network, size);
	frame->captured = ETH_HLEN + size;
	frame->length = ETH_HLEN + length - window->network;
}

void snapshot_read(const struct snapshot_layout *layout, const struct event *event,
		   enum layer layer, struct snapshot *snapshot)
{
	uint64_t length = snapshot_number(layout, event, FIELD_LENGTH);
	uint64_t device_type = snapshot_number(layout, event, FIELD_DEVICE_TYPE);
	struct window window = { .type = be16toh(snapshot_number(layout, event, FIELD_PROTOCOL)) };
	struct cursor bytes;

	*snapshot = (struct snapshot){ 0 };
	if (!layout->fields[FIELD_WINDOW] || !layout->fields[FIELD_DEVICE_NAME])
		return;
	owners_read(layout, event, snapshot);
	bytes = field_bytes(layout->fields[FIELD_WINDOW], event);
	if (bytes.failed || bytes.left != (size_t)2 * WINDOW_SIDE)
		return;
	window.data = (const uint8_t *)bytes.at + WINDOW_SIDE;
	window.end = MIN((int64_t)(length - snapshot_number(layout, event, FIELD_PAGED_LENGTH)),
			 WINDOW_SIDE);
	window.is_ethernet =
		snapshot->device && (device_type == ARPHRD_ETHER || device_type == ARPHRD_LOOPBACK);
	if (!offset_read(layout, event, FIELD_MAC_HEADER, &window.mac))
		window.mac = WINDOW_SIDE;
	snapshot->starts_at_layer =
		layer_apply(&window, layer, snapshot_number(layout, event, FIELD_OTHER));
	if ((!snapshot->starts_at_layer &&
	     !offset_read(layout, event, FIELD_NETWORK_HEADER, &window.network)) ||
	    window.network >= window.end)
		return;
	if (!snapshot->starts_at_layer)
		type_mend(&window);
	frame_make(&window, length, &snapshot->frame);
	if (!layout->fields[FIELD_HAS_TAG] || snapshot_number(layout, event, FIELD_HAS_TAG)) {
		snapshot->frame.tag_type = be16toh(snapshot_number(layout, event, FIELD_TAG_TYPE));
		snapshot->frame.tag = snapshot_number(layout, event, FIELD_TAG);
	}
}
