#include "room.h"

#include "ftctl/kernel/hist.h"

struct room room_make(const struct packet_plan *packets)
{
	struct room room = { 0 };

	if (packets->has_chain)
		room.row_limit = hist_row_count(packets->request->max_buffers);
	return room;
}

static void row_take(struct room *room, uint64_t address)
{
	if (room->rows.count < room->row_limit)
		dict_add(&room->rows, &address, sizeof(address));
}

static void refusal_end(struct room *room, uint64_t address)
{
	void *refused = dict_find(&room->refused, &address, sizeof(address));

	if (refused)
		dict_remove(&room->refused, refused);
}

bool room_admits(struct room *room, enum role role, uint64_t skb, uint64_t other)
{
	row_take(room, skb);
	if (roles[role].adds_other)
		row_take(room, other);
	if (!dict_find(&room->refused, &skb, sizeof(skb))) {
		/* A buffer can be turned into a copy of another. */
		if (role == ROLE_COPY)
			refusal_end(room, other);
		return true;
	}
	room->lost++;
	if (roles[role].ends)
		refusal_end(room, skb);
	else if (role == ROLE_COPY && room_is_recorded(room, other))
		dict_add(&room->refused, &other, sizeof(other));
	return false;
}

void room_refuse(struct room *room, uint64_t address)
{
	dict_add(&room->refused, &address, sizeof(address));
	room->lost++;
}

bool room_is_recorded(const struct room *room, uint64_t address)
{
	return !room->row_limit || dict_find(&room->rows, &address, sizeof(address));
}

bool room_rows_are_full(const struct room *room)
{
	return room->row_limit && room->rows.count == room->row_limit;
}

void room_forget(struct room *room)
{
	dict_clear(&room->refused);
}

void room_release(struct room *room)
{
	dict_clear(&room->refused);
	dict_clear(&room->rows);
}
