#include "visit.h"

#include "ftctl/base/text.h"
#include "ftctl/event/value.h"

/* GRO makes no larger packet, unless a device is set up for that. */
#define GRO_SIZE_MAX 65536

struct state state_make(const struct snapshot *snapshot)
{
	struct state state = { frame_parse(&snapshot->frame), .namespace = snapshot->namespace };

	if (snapshot->frame.captured)
		state.length = snapshot->frame.length - ETH_HLEN;
	memcpy(state.device, snapshot->device_name, sizeof(state.device));
	return state;
}

static void chain_enter(struct followed *followed, const struct visit *visit)
{
	struct netfilter_place *place = &followed->netfilter;

	netfilter_chain_forget(place);
	if (visit->other)
		netfilter_hook_enter(place, visit->other, visit->number);
	snapshot_text(visit->layout, visit->event, FIELD_TABLE, place->table, NFT_NAME_SIZE);
	snapshot_text(visit->layout, visit->event, FIELD_CHAIN, place->chain, NFT_NAME_SIZE);
	followed->chain_ts = visit->event->ts;
}

/* The step's texts are kept in `function` and `reason`. */
static void drop_describe(struct open_packets *open, struct followed *followed,
			  const struct visit *visit, struct packet_step *step,
			  struct buffer *function, struct buffer *reason)
{
	const struct event_field *field = open->packets->reason;

	/* A call at the very end of a function returns into the next one. */
	symbol_add(function, open->view->printer->kallsyms, visit->other - 1, SYMBOL_NAME);
	/* Without the compiler's ".constprop.0" and the like. */
	function->length = strcspn(buffer_text(function), ".");
	step->function = buffer_text(function);
	/* A buffer in another's list of fragments goes this way, also when all went well. */
	if (text_equal(step->function, "skb_release_data"))
		return;
	step->is_drop = true;
	open->nameless_drops += text_after(step->function, "0x") != NULL;
	if (field) {
		struct value value = field_value_of(field, visit->number);

		value_name_add(reason, &value);
		if (!reason->length)
			buffer_add_hex(reason, visit->number);
		step->reason = buffer_text(reason);
	}
	if (netfilter_blame(&followed->netfilter, visit->verdict_ts >= followed->chain_ts, step))
		step->netfilter = &followed->netfilter;
	drop_note(followed->packet, step);
}

/* While a buffer is queued, the room of its device can hold a pointer to anything. */
static void device_check(struct followed *followed, struct visit *visit)
{
	struct snapshot *snapshot = &visit->snapshot;
	enum role role = visit->place->role;

	if ((roles[role].ends || role == ROLE_COPY || role == ROLE_COALESCE) &&
	    snapshot->device != followed->device) {
		*snapshot->device_name = '\0';
		snapshot->namespace = snapshot->socket_namespace;
	} else if (role != ROLE_CARRIED) {
		followed->device = snapshot->device;
	}
}

void visit_take(struct open_packets *open, struct followed *followed, struct visit *visit)
{
	const struct packet_place *place = visit->place;
	struct netfilter_place *netfilter = &followed->netfilter;
	auto_buffer struct buffer function = { 0 }, reason = { 0 };
	struct state state;
	struct packet_step step = { .event = visit->event,
				    .packet = followed->packet,
				    .copy = followed->copy,
				    .function = place->name,
				    .frame = &visit->snapshot.frame,
				    .state = &state,
				    .is_end = roles[place->role].ends };

	device_check(followed, visit);
	state = state_make(&visit->snapshot);
	if (place->layer != LAYER_UNKNOWN) {
		*netfilter->hook = '\0';
		netfilter_chain_forget(netfilter);
	}
	switch (place->role) {
	case ROLE_HOOK:
		netfilter_hook_enter(netfilter, visit->other, visit->number);
		step.netfilter = netfilter;
		break;
	case ROLE_CHAIN:
		chain_enter(followed, visit);
		step.netfilter = netfilter;
		break;
	case ROLE_JUMP:
		snapshot_text(visit->layout, visit->event, FIELD_CHAIN, netfilter->jump,
			      NFT_NAME_SIZE);
		step.netfilter = netfilter;
		break;
	case ROLE_COALESCE:
		followed->merge_target = visit->other;
		break;
	case ROLE_COALESCED:
		if (followed->merge_target)
			step.merged_into = followed_merge(open, followed, followed->merge_target);
		break;
	case ROLE_GRO:
		step.is_end = visit->number + state.length < GRO_SIZE_MAX;
		if (step.is_end)
			step.merged_into = followed_merge(open, followed, visit->other);
		break;
	case ROLE_DROP:
		drop_describe(open, followed, visit, &step, &function, &reason);
		break;
	default:
		break;
	}
	if (place->is_shown || step.is_end)
		followed_step_show(open, followed, &step);
	if (place->role == ROLE_COPY)
		followed_copy(open, followed, visit->other);
	if (step.is_end)
		followed_end(open, followed, step.merged_into ? OUTCOME_MERGED : OUTCOME_FREED);
}
