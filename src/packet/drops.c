#include "drops.h"

#include <linux/netfilter.h>
#include <stdio.h>

#include "ftctl/base/text.h"

void netfilter_chain_forget(struct netfilter_place *place)
{
	*place->table = *place->chain = *place->jump = '\0';
}

void netfilter_hook_enter(struct netfilter_place *place, uint64_t family, uint64_t hook)
{
	static const char *const usual[] = { "prerouting", "input",	  "forward",
					     "output",	   "postrouting", "ingress" };
	static const char *const arp[] = { "input", "output", "forward" };
	static const char *const device[] = { "ingress", "egress" };
	const char *name = NULL;

	if (family == NFPROTO_ARP && hook < ARRAY_COUNT(arp))
		name = arp[hook];
	else if (family == NFPROTO_NETDEV && hook < ARRAY_COUNT(device))
		name = device[hook];
	else if (hook < ARRAY_COUNT(usual))
		name = usual[hook];
	snprintf(place->hook, sizeof(place->hook), "%s", name ?: "");
	netfilter_chain_forget(place);
}

/*
 * The last chain that it entered did so if that freed it, as
 * on 6.1 and later, or returned "drop". Else it was something later at the same hook.
 */
bool netfilter_blame(struct netfilter_place *place, bool has_verdict,
		     const struct packet_step *step)
{
	if (text_equal(step->function, "nft_do_chain"))
		return true;
	if (!has_verdict)
		netfilter_chain_forget(place);
	/* A bridge runs its first hook itself. */
	return text_after(step->function, "nf_") ||
	       text_equal(step->reason ?: "", "NETFILTER_DROP") ||
	       (*place->chain && text_equal(step->function, "br_handle_frame"));
}

static char *text_copy(const char *text)
{
	return memcpy(memory_new(strlen(text) + 1), text, strlen(text));
}

void drop_note(struct packet *packet, const struct packet_step *step)
{
	const struct netfilter_place *place = step->netfilter ?: &(struct netfilter_place){ 0 };
	auto_buffer struct buffer text = { 0 };

	if (packet->drop_count++)
		return;
	buffer_add_text(&text, "dropped");
	if (step->reason)
		buffer_printf(&text, ": %s", step->reason);
	buffer_printf(&text, " in %s", step->function);
	if (*place->hook)
		buffer_printf(&text, ", hook %s", place->hook);
	if (*place->table)
		buffer_printf(&text, ", table %s", place->table);
	if (*place->chain)
		buffer_printf(&text, ", chain %s", place->chain);
	if (*place->jump)
		buffer_printf(&text, ", last jump to %s", place->jump);
	packet->drop = text_copy(buffer_text(&text));
	packet->drop_reason = text_copy(step->reason ?: step->function);
}
