/* A packet's steps as text and as JSON. */
#include "view.h"

#include <stdio.h>

#include "ftctl/base/colour.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/ip_address.h"
#include "ftctl/base/text.h"

#define TASK_WIDTH 22

static void flow_add(struct buffer *out, const struct headers *headers)
{
	buffer_add_text(out, *headers->protocol ? headers->protocol : "unknown");
	if (!headers->address_size)
		return;
	buffer_add_char(out, ' ');
	endpoint_add(out, headers, true);
	buffer_add_text(out, " > ");
	endpoint_add(out, headers, false);
}

static void endpoint_change_add(struct buffer *out, const struct headers *old,
				const struct headers *new, bool is_source)
{
	if (is_source
		    ? old->source_port == new->source_port &&
			      !memcmp(old->source, new->source, sizeof(new->source))
		    : old->destination_port == new->destination_port &&
			      !memcmp(old->destination, new->destination, sizeof(new->destination)))
		return;
	buffer_add_text(out, is_source ? " src:" : " dst:");
	endpoint_add(out, old, is_source);
	buffer_add_text(out, " -> ");
	endpoint_add(out, new, is_source);
}

/* A number that is not above 0 is not known. */
static void number_change_add(struct buffer *out, const char *name, int64_t old, int64_t new)
{
	if (new <= 0 || new == old)
		return;
	buffer_printf(out, " %s:", name);
	if (old > 0)
		buffer_printf(out, "%" PRId64 " -> ", old);
	buffer_add_signed(out, new);
}

static void name_add(struct buffer *out, const char *key, const char *name)
{
	if (!*name)
		return;
	buffer_printf(out, " %s:", key);
	escape_terminal_text(out, name);
}

/* What tells apart the packets of one flow, and the pieces of one packet. */
static void kind_changes_add(struct buffer *out, const struct headers *was,
			     const struct headers *is)
{
	if (is->is_icmp &&
	    (!was->is_icmp || was->icmp_type != is->icmp_type || was->icmp_code != is->icmp_code))
		buffer_printf(out, " type:%u code:%u", is->icmp_type, is->icmp_code);
	if (!text_equal(was->tcp_flags, is->tcp_flags))
		name_add(out, "flags", is->tcp_flags);
	if (!text_equal(was->arp_operation, is->arp_operation))
		name_add(out, "op", is->arp_operation);
	if (is->fragment_offset >= 0 && (was->fragment_offset != is->fragment_offset ||
					 was->has_more_fragments != is->has_more_fragments))
		buffer_printf(out, " frag:%d%s", is->fragment_offset,
			      is->has_more_fragments ? "+" : "");
}

static void vlan_change_add(struct buffer *out, int old, int new)
{
	if (new == old)
		return;
	buffer_add_text(out, " vlan:");
	if (old >= 0)
		buffer_printf(out, "%d -> ", old);
	if (new >= 0)
		buffer_add_signed(out, new);
	else
		buffer_add_text(out, "none");
}

static void changes_add(struct buffer *out, const struct state *old, const struct state *new)
{
	const struct headers *was = &old->headers, *is = &new->headers;

	/* In a tunnel, or as a later fragment, it is another flow altogether. */
	if (*is->protocol &&
	    (!text_equal(was->protocol, is->protocol) || was->address_size != is->address_size ||
	     (was->source_port < 0) != (is->source_port < 0))) {
		buffer_add_char(out, ' ');
		flow_add(out, is);
	} else if (is->address_size) {
		endpoint_change_add(out, was, is, true);
		endpoint_change_add(out, was, is, false);
	}
	kind_changes_add(out, was, is);
	number_change_add(out, "len", old->length, new->length);
	number_change_add(out, "ttl", was->ttl, is->ttl);
	if (*is->protocol)
		vlan_change_add(out, was->vlan, is->vlan);
	if (!text_equal(old->device, new->device))
		name_add(out, "dev", new->device);
	if (old->namespace != new->namespace)
		number_change_add(out, "netns", 0, new->namespace);
}

void step_text_add(struct buffer *out, struct kallsyms *kallsyms, const struct packet_step *step,
		   const struct state *before)
{
	static const struct frame_bytes empty;
	struct state nothing = { frame_parse(&empty) };

	escape_terminal_text(out, step->function);
	if (step->copy)
		buffer_printf(out, " copy:%u", step->copy);
	changes_add(out, before ?: &nothing, step->state);
	if (step->netfilter) {
		name_add(out, "hook", step->netfilter->hook);
		name_add(out, "table", step->netfilter->table);
		name_add(out, "chain", step->netfilter->chain);
		name_add(out, "jump", step->netfilter->jump);
	}
	text_fields_add(out, kallsyms, &step->event->type->shown, step->event);
	if (step->merged_into)
		buffer_printf(out, " (merged into packet %" PRIu64 ")", step->merged_into);
	if (!step->is_drop)
		return;
	buffer_printf(out, " %s(dropped", colour_start(COLOUR_LOSS));
	if (step->reason) {
		buffer_add_text(out, ": ");
		escape_terminal_text(out, step->reason);
	}
	buffer_printf(out, ")%s", colour_end(COLOUR_LOSS));
}

void outcome_text_add(struct buffer *out, const struct packet *packet)
{
	if (packet->drop)
		escape_terminal_text(out, packet->drop);
	else if (packet->outcome == OUTCOME_OPEN)
		buffer_add_text(out, packet->has_gap ? "lost from sight" : "still in the kernel");
	else
		buffer_add_text(out, packet->outcome == OUTCOME_MERGED ? "merged" : "freed");
	/* A ping is "dropped" once a raw socket has its clone. */
	if (packet->drop && packet->drop_count <= packet->copy_count)
		buffer_printf(out, " (%u of %u buffers)", packet->drop_count,
			      packet->copy_count + 1);
	if (packet->drop && packet->buffer_count && !packet->has_gap)
		buffer_printf(out, ", %u still in the kernel", packet->buffer_count);
	buffer_add_if(out, packet->has_gap, ", with a gap");
}

static void text_step(struct packet_view *view, const struct packet_step *step)
{
	const struct event *event = step->event;
	struct buffer *out = &step->packet->steps;
	uint64_t delta = event->ts - MIN(step->packet->last_ts, event->ts);
	char time[32];
	size_t start;

	snprintf(time, sizeof(time), "+%" PRIu64 ".%03" PRIu64, delta / 1000, delta % 1000);
	buffer_printf(out, "%14s us  ", time);
	start = out->length;
	escape_terminal_text(out, event->comm);
	buffer_printf(out, "-%d [%03d]", event->tid, event->cpu);
	buffer_add_repeated(out, ' ', 2 + TASK_WIDTH - MIN(out->length - start, TASK_WIDTH));
	step_text_add(out, view->printer->kallsyms, step, step->before);
	buffer_add_char(out, '\n');
}

static void text_gap(struct packet_view *view, struct packet *packet)
{
	buffer_add_repeated(&packet->steps, ' ', 19);
	colour_add(&packet->steps, COLOUR_LOSS, "[GAP: steps may be missing here]");
	buffer_add_char(&packet->steps, '\n');
}

void packet_steps_print(struct packet_view *view, const struct packet *packet)
{
	if (packet->steps.length)
		buffer_add(&view->printer->sink->buffer, packet->steps.data, packet->steps.length);
}

static void text_print(struct packet_view *view, const struct packet *packet)
{
	struct buffer *out = &view->printer->sink->buffer;
	uint64_t us = (packet->first_ts + 500) / 1000;

	buffer_printf(out, "%spacket %" PRIu64 " at %" PRIu64 ".%06" PRIu64 "%s: ",
		      colour_start(COLOUR_HEADING), packet->id, us / 1000000, us % 1000000,
		      packet->is_printed ? ", continued" : "");
	flow_add(out, &packet->first.headers);
	buffer_add_text(out, ", ");
	outcome_text_add(out, packet);
	buffer_printf(out, "%s\n", colour_end(COLOUR_HEADING));
	packet_steps_print(view, packet);
}

void packet_text_start(struct packet_view *view)
{
	view->step = text_step;
	view->gap = text_gap;
	view->print = text_print;
	view->groups = true;
}

static void json_number_add(struct buffer *out, const char *name, bool is_known, int64_t number)
{
	json_key_add(out, name);
	if (is_known)
		buffer_add_signed(out, number);
	else
		buffer_add_text(out, "null");
}

static void json_name_add(struct buffer *out, const char *key, const char *name)
{
	json_text_add(out, key, *name ? name : NULL);
}

static void json_ip_add(struct buffer *out, const char *name, const uint8_t *bytes, size_t size)
{
	json_key_add(out, name);
	buffer_add_text(out, size ? "\"" : "null");
	if (!size)
		return;
	ip_address_add(out, cursor_over(bytes, size));
	buffer_add_char(out, '"');
}

/* The members that only some packets have. */
static void json_kind_add(struct buffer *out, const struct headers *headers)
{
	if (headers->is_icmp) {
		json_number_add(out, "icmp_type", true, headers->icmp_type);
		json_number_add(out, "icmp_code", true, headers->icmp_code);
	}
	if (*headers->tcp_flags)
		json_text_add(out, "tcp_flags", headers->tcp_flags);
	if (*headers->arp_operation)
		json_text_add(out, "arp_op", headers->arp_operation);
	if (headers->fragment_offset >= 0) {
		json_number_add(out, "frag_offset", true, headers->fragment_offset);
		buffer_printf(out, ",\"more_frags\":%s",
			      headers->has_more_fragments ? "true" : "false");
	}
	if (headers->vlan >= 0)
		json_number_add(out, "vlan", true, headers->vlan);
}

static void json_step(struct packet_view *view, const struct packet_step *step)
{
	const struct state *state = step->state;
	const struct headers *headers = &state->headers;
	const char *drop = step->reason ?: step->function;
	const field_list *fields = &step->event->type->shown;
	struct buffer *out = &step->packet->steps;

	json_head_add(out, &view->printer->heads, "packet", step->event);
	json_number_add(out, "id", true, (int64_t)step->packet->id);
	json_text_add(out, "func", step->function);
	json_name_add(out, "proto", headers->protocol);
	json_ip_add(out, "src", headers->source, headers->address_size);
	json_number_add(out, "sport", headers->source_port >= 0, headers->source_port);
	json_ip_add(out, "dst", headers->destination, headers->address_size);
	json_number_add(out, "dport", headers->destination_port >= 0, headers->destination_port);
	json_number_add(out, "len", state->length, state->length);
	json_name_add(out, "dev", state->device);
	json_number_add(out, "netns", state->namespace, state->namespace);
	json_text_add(out, "drop", step->is_drop ? drop : NULL);
	json_number_add(out, "ttl", headers->ttl >= 0, headers->ttl);
	json_kind_add(out, headers);
	if (step->copy)
		json_number_add(out, "copy", true, step->copy);
	if (step->netfilter) {
		json_name_add(out, "hook", step->netfilter->hook);
		json_name_add(out, "table", step->netfilter->table);
		json_name_add(out, "chain", step->netfilter->chain);
		if (*step->netfilter->jump)
			json_text_add(out, "jump", step->netfilter->jump);
	}
	if (step->merged_into)
		json_number_add(out, "merged_into", true, (int64_t)step->merged_into);
	buffer_add_if(out, step->is_end, ",\"end\":true");
	if (fields->count)
		json_fields_add(out, view->printer->kallsyms, fields, step->event);
	buffer_add_text(out, "}\n");
}

static void json_gap(struct packet_view *view, struct packet *packet)
{
	buffer_printf(&packet->steps, "{\"type\":\"gap\",\"id\":%" PRIu64 "}\n", packet->id);
}

void packet_json_start(struct packet_view *view)
{
	view->step = json_step;
	view->gap = json_gap;
	view->print = packet_steps_print;
}
