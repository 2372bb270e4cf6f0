/* Where nftables keeps what a step shows of it. */
#pragma once

#include "snapshot.h"

/* Each starts with a struct nft_pktinfo in values->skb, and leaves the buffer there. */
void nft_chain_values(struct probe_context *context, struct fetch chain,
		      struct site_values *values);
void nft_jump_values(struct arena *arena, struct fetch expression, struct site_values *values);
/* A filter for the records of ROLE_JUMP that are a jump or a goto. */
const char *nft_jump_filter(struct arena *arena);
/* Adds the names of a struct nft_chain and of its table. */
struct error *nft_names_add(struct probe *probe, struct fetch chain);
