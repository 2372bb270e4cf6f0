/*
 * Which buffers there is room for. Two limits follow from --max-objects:
 *
 * - The follower holds that many buffers at a time. One that it has turned away stays out until it
 *   ends, with its copies: picked up later, it would show a way that lacks its start.
 * - The kernel's set holds that many addresses in all, and records nothing of a copy that finds no
 *   row. It does not say when that is, so its rows are counted here too.
 */
#pragma once

#include "ftctl/base/dict.h"
#include "places.h"

struct room {
	struct dict refused; /* addresses, with no values */
	struct dict rows;    /* the same */
	uint64_t row_limit;  /* 0 if the kernel has no set */
	uint64_t lost;	     /* records of the refused buffers */
};

struct room room_make(const struct packet_plan *packets);
/* Must see each record. False if it is about a buffer that was turned away. */
bool room_admits(struct room *room, enum role role, uint64_t skb, uint64_t other);
void room_refuse(struct room *room, uint64_t address);
/* Whether the kernel records the buffer, once a record has named it. */
bool room_is_recorded(const struct room *room, uint64_t address);
/* From then on, a buffer can be the copy of one that the kernel has not recorded. */
bool room_rows_are_full(const struct room *room);
/* After a loss, which may hide the ends of the refused buffers. */
void room_forget(struct room *room);
void room_release(struct room *room);
