#include "picks.h"

#include <linux/netfilter.h>
#include <net/if_arp.h>

static const char *family_test(struct arena *arena, const struct packet_filter *filter,
			       struct pick *pick, int family, uint16_t type)
{
	const char *is_family =
		arena_printf(arena, "%s == %d", snapshot_field_name(FIELD_OTHER), family);

	return pushdown_and(arena, is_family, pushdown_render(arena, filter, type, &pick->loads));
}

/* A tag shifts the bytes that the filter means, so every buffer that may have one is passed. */
static const char *device_test(struct arena *arena, const struct packet_filter *filter,
			       struct pick *pick)
{
	const char *test = pushdown_render(arena, filter, 0, &pick->loads);

	if (!filter->reads_tag)
		return test;
	return pushdown_or(
		arena, arena_printf(arena, "%s != 0", snapshot_field_name(FIELD_TAG_TYPE)), test);
}

static const char *layer_test(struct arena *arena, const struct packet_filter *filter,
			      struct pick *pick)
{
	const char *type = snapshot_field_name(FIELD_DEVICE_TYPE), *first;

	switch (pick->layer) {
	case LAYER_IPV4:
		return pushdown_render(arena, filter, ETH_P_IP, &pick->loads);
	case LAYER_IPV6:
		return pushdown_render(arena, filter, ETH_P_IPV6, &pick->loads);
	case LAYER_HOOK:
		first = family_test(arena, filter, pick, NFPROTO_IPV4, ETH_P_IP);
		return pushdown_or(arena, first,
				   family_test(arena, filter, pick, NFPROTO_IPV6, ETH_P_IPV6));
	case LAYER_SENT:
		first = arena_printf(arena, "(%s == %d || %s == %d)", type, ARPHRD_ETHER, type,
				     ARPHRD_LOOPBACK);
		return pushdown_and(arena, first, device_test(arena, filter, pick));
	default:
		return device_test(arena, filter, pick);
	}
}

struct pick pick_make(struct arena *arena, const struct packet_filter *filter, enum layer layer)
{
	struct pick pick = { pushdown_never, layer, .reads_tag = filter->reads_tag };

	if (layer_picks(filter, layer))
		pick.filter = layer_test(arena, filter, &pick);
	return pick;
}

static struct error *load_fetch(struct arena *arena, enum layer layer, const struct type *sk_buff,
				struct fetch skb, const struct frame_load *load,
				struct fetch *fetch)
{
	int64_t start = layer == LAYER_SENT ? 0 : -ETH_HLEN;

	if (load->offset == FRAME_TYPE_OFFSET && layer != LAYER_SENT)
		return snapshot_fetch(arena, sk_buff, skb, FIELD_PROTOCOL, fetch);
	TRY(snapshot_fetch(arena, sk_buff, skb, FIELD_DATA, fetch));
	*fetch = fetch_memory(arena, *fetch, start + load->offset, false);
	return NULL;
}

struct error *pick_fields_add(const struct pick *pick, struct probe *probe,
			      const struct type *sk_buff, const struct fetch *skbs)
{
	struct arena *arena = probe->context->arena;
	size_t count = probe->target->sites.count;
	struct place *places = arena_alloc(arena, count * sizeof(*places));

	vector_each(load, &pick->loads) {
		for (size_t i = 0; i < count; i++)
			TRY(load_fetch(arena, pick->layer, sk_buff, skbs[i], load,
				       &places[i].fetch));
		TRY(probe_places_add(probe, load->name, places,
				     arena_printf(arena, "u%u", load->size * 8), NULL));
	}
	if (pick->reads_tag)
		TRY(snapshot_member_add(probe, sk_buff, skbs, FIELD_TAG_TYPE));
	if (pick->layer == LAYER_SENT)
		TRY(snapshot_member_add(probe, sk_buff, skbs, FIELD_DEVICE_TYPE));
	return NULL;
}
