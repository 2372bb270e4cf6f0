#include "nftables.h"

#include <linux/netfilter/nf_tables.h>

/* Before Linux 5.11 no module has BTF. This is the layout from 4.18 until then. */
#define OLD_CHAIN_TABLE 64
#define OLD_CHAIN_NAME 88
#define OLD_TABLE_NAME 240
#define OLD_PKTINFO_STATE 32

/* A struct nft_expr with a struct nft_immediate_expr as its data. These have never moved. */
#define IMMEDIATE_CODE 8
#define IMMEDIATE_CHAIN 16
#define IMMEDIATE_REGISTER 24

/* False if the module's types are not known. */
static bool type_find(struct probe_context *context, const char *pointer, struct place *place)
{
	return !error_drop(context_kernel_type_parse(context, pointer, &place->type)) &&
	       type_members(place->type->target)->count;
}

/* The hook is read again here, as a bridge runs its first one without nf_hook_slow(). */
static struct error *hook_find(struct probe_context *context, struct site_values *values)
{
	struct arena *arena = context->arena;
	struct place family = { values->skb }, hook;

	if (type_find(context, "struct nft_pktinfo *", &family)) {
		TRY(place_member(arena, &family, "state"));
	} else {
		family.fetch = fetch_memory(arena, values->skb, OLD_PKTINFO_STATE, false);
		TRY(context_kernel_type_parse(context, "struct nf_hook_state *", &family.type));
	}
	hook = family;
	TRY(place_member(arena, &family, "pf"));
	TRY(place_member(arena, &hook, "hook"));
	values->other = family.fetch;
	values->number = hook.fetch;
	return NULL;
}

void nft_chain_values(struct probe_context *context, struct fetch chain, struct site_values *values)
{
	/* Linux 5.11 to 5.13 keep it elsewhere, and then only nf_hook_slow() tells the hook. */
	error_free(hook_find(context, values));
	values->skb = fetch_memory(context->arena, values->skb, 0, false);
	values->chain = chain;
}

void nft_jump_values(struct arena *arena, struct fetch expression, struct site_values *values)
{
	values->skb = fetch_memory(arena, values->skb, 0, false);
	values->other = fetch_memory(arena, expression, IMMEDIATE_REGISTER, false);
	values->number = fetch_memory(arena, expression, IMMEDIATE_CODE, false);
	values->chain = fetch_memory(arena, expression, IMMEDIATE_CHAIN, false);
}

const char *nft_jump_filter(struct arena *arena)
{
	const char *code = snapshot_field_name(FIELD_NUMBER);

	return arena_printf(arena, "%s == %d && (%s == %#x || %s == %#x)",
			    snapshot_field_name(FIELD_OTHER), NFT_REG_VERDICT, code,
			    (uint32_t)NFT_JUMP, code, (uint32_t)NFT_GOTO);
}

struct error *nft_names_add(struct probe *probe, struct fetch chain)
{
	struct arena *arena = probe->context->arena;
	struct place name = { chain }, table;

	if (!type_find(probe->context, "struct nft_chain *", &name)) {
		name.fetch = fetch_memory(arena, chain, OLD_CHAIN_NAME, false);
		table.fetch =
			fetch_memory(arena, fetch_memory(arena, chain, OLD_CHAIN_TABLE, false),
				     OLD_TABLE_NAME, false);
	} else {
		table = name;
		TRY(place_member(arena, &name, "name"));
		TRY(place_member(arena, &table, "table"));
		TRY(place_member(arena, &table, "name"));
	}
	TRY(snapshot_field_add(probe, FIELD_TABLE, NULL, &table.fetch));
	return snapshot_field_add(probe, FIELD_CHAIN, NULL, &name.fetch);
}
