/* Says where a packet was dropped, and whether netfilter did it. */
#pragma once

#include "view.h"

void netfilter_chain_forget(struct netfilter_place *place);
/* Names the hook, and forgets the table and the chain. */
void netfilter_hook_enter(struct netfilter_place *place, uint64_t family, uint64_t hook);
/*
 * Whether netfilter made this drop. `has_verdict` says that a chain has returned "drop" since the
 * buffer entered its last one. The place loses a table and a chain that are not to blame.
 */
bool netfilter_blame(struct netfilter_place *place, bool has_verdict,
		     const struct packet_step *step);
/* The packet keeps the words for its first drop. */
void drop_note(struct packet *packet, const struct packet_step *step);
