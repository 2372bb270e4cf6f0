#include "open_packets.h"

/* One that goes round a loop of bridges would never end. */
#define STEPS_MAX 20000

void packet_print(struct open_packets *open, struct packet *packet, bool counts)
{
	struct consumer *consumer = &open->view->printer->consumer;

	if ((open->packets->request->shows_only_drops && !packet->drop) ||
	    (!packet->is_printed && consumer->limit && consumer->shown >= consumer->limit))
		return;
	if (packet->steps.length || !packet->is_printed)
		open->view->print(open->view, packet);
	packet->steps.length = 0;
	packet->is_printed = true;
	consumer->shown += counts && !packet->is_counted;
	packet->is_counted |= counts;
}

static void packet_free(struct open_packets *open, struct packet *packet)
{
	*(packet->previous ? &packet->previous->next : &open->oldest) = packet->next;
	*(packet->next ? &packet->next->previous : &open->newest) = packet->previous;
	buffer_release(&packet->steps);
	free(packet->drop);
	free(packet->drop_reason);
	free(packet);
}

void packet_gap(struct open_packets *open, struct packet *packet)
{
	packet->has_gap = true;
	open->view->gap(open->view, packet);
}

void followed_end(struct open_packets *open, struct followed *followed, enum outcome outcome)
{
	struct packet *packet = followed->packet;

	dict_remove(&open->buffers, followed);
	if (--packet->buffer_count)
		return;
	packet->outcome = outcome;
	packet_print(open, packet, true);
	packet_free(open, packet);
}

struct followed *followed_find(const struct open_packets *open, uint64_t address)
{
	return dict_find(&open->buffers, &address, sizeof(address));
}

/* The address must be new. */
static struct followed *buffer_follow(struct open_packets *open, uint64_t address,
				      const struct followed *model)
{
	struct followed *followed = dict_add(&open->buffers, &address, sizeof(address));

	*followed = *model;
	followed->packet->buffer_count++;
	return followed;
}

static bool has_room(struct open_packets *open, uint64_t address)
{
	if (open->buffers.count < open->packets->request->max_buffers)
		return true;
	room_refuse(&open->room, address);
	return false;
}

struct followed *packet_open(struct open_packets *open, uint64_t address, uint64_t ts,
			     struct state state)
{
	struct packet *packet;

	if (!has_room(open, address))
		return NULL;
	packet = memory_new(sizeof(*packet));
	*packet = (struct packet){ ++open->count, ts, ts, state, .previous = open->newest };
	*(open->newest ? &open->newest->next : &open->oldest) = packet;
	open->newest = packet;
	return buffer_follow(open, address, &(struct followed){ packet });
}

void followed_copy(struct open_packets *open, const struct followed *original, uint64_t address)
{
	struct followed *old = followed_find(open, address), *copy;

	if (old == original)
		return;
	/* To join fragments, the kernel turns the buffer of the last into a clone of the first. */
	if (old)
		followed_end(open, old, OUTCOME_MERGED);
	if (!room_is_recorded(&open->room, address) || !has_room(open, address)) {
		packet_gap(open, original->packet);
		return;
	}
	copy = buffer_follow(open, address, original);
	copy->birth = copy->merge_target = 0;
	copy->copy = ++copy->packet->copy_count;
}

uint64_t followed_merge(struct open_packets *open, const struct followed *merged, uint64_t address)
{
	const struct followed *target = followed_find(open, address);

	if (!target)
		followed_copy(open, merged, address);
	return (target ?: merged)->packet->id;
}

/* What a step lacks stays as it was last shown, so that the next one tells only true changes. */
static void shown_update(struct followed *followed, const struct state *state)
{
	if (state->length || !followed->is_shown) {
		followed->shown.headers = state->headers;
		followed->shown.length = state->length;
	}
	if (*state->device)
		memcpy(followed->shown.device, state->device, sizeof(state->device));
	if (state->namespace)
		followed->shown.namespace = state->namespace;
	followed->is_shown = true;
}

void followed_step_show(struct open_packets *open, struct followed *followed,
			struct packet_step *step)
{
	struct packet *packet = followed->packet;

	if (!packet->step_count)
		packet->first_ts = packet->last_ts = step->event->ts;
	if (followed->is_shown)
		step->before = &followed->shown;
	if (++packet->step_count <= STEPS_MAX || step->is_end || !open->view->groups)
		open->view->step(open->view, step);
	else if (packet->step_count == STEPS_MAX + 1)
		packet_gap(open, packet);
	shown_update(followed, step->state);
	packet->last_ts = step->event->ts;
	if (!open->view->groups)
		packet_print(open, packet, false);
}

void open_packets_close(struct open_packets *open, bool have_gaps)
{
	for (struct packet *packet = open->oldest, *next; packet; packet = next) {
		next = packet->next;
		if (have_gaps)
			packet_gap(open, packet);
		packet_print(open, packet, true);
		packet_free(open, packet);
		open->given_up += have_gaps;
	}
	room_forget(&open->room);
	dict_clear(&open->buffers);
}

void open_packets_release(void *pointer)
{
	struct open_packets *open = pointer;

	for (struct packet *packet = open->oldest, *next; packet; packet = next) {
		next = packet->next;
		packet_free(open, packet);
	}
	room_release(&open->room);
	dict_clear(&open->buffers);
}
