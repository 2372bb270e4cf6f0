/* The packets that are under way, with their buffers. Each is printed as its last one ends. */
#pragma once

#include "drops.h"
#include "room.h"

struct followed {
	struct packet *packet;
	unsigned int copy;
	struct state shown; /* all that its steps have shown, at the latest */
	bool is_shown;
	uint64_t device;       /* at its last record */
	int tid;	       /* the same */
	uint64_t birth;	       /* in the kernel's set; 0 until a record has told it */
	uint64_t merge_target; /* of the last skb_try_coalesce() */
	struct netfilter_place netfilter;
	uint64_t chain_ts; /* when it entered that chain */
};

struct open_packets {
	struct packet_view *view;
	const struct packet_plan *packets;
	struct dict buffers; /* by address, to a struct followed */
	struct room room;
	struct packet *oldest, *newest;
	uint64_t count;		 /* that were ever opened */
	uint64_t nameless_drops; /* in code that has no symbol */
	uint64_t given_up;	 /* packets that were closed with a gap */
};

/* Starts a packet in that buffer, which must be new. NULL if too many are followed. */
struct followed *packet_open(struct open_packets *open, uint64_t address, uint64_t ts,
			     struct state state);
/* Prints its steps so far, if it is wanted. With `counts`, it counts for -n from now on. */
void packet_print(struct open_packets *open, struct packet *packet, bool counts);
/* Says that steps may be missing after those so far. */
void packet_gap(struct open_packets *open, struct packet *packet);
/* Frees `followed`, and with its last buffer prints and frees the packet. */
void followed_end(struct open_packets *open, struct followed *followed, enum outcome outcome);
struct followed *followed_find(const struct open_packets *open, uint64_t address);
/* Makes the buffer at an address one more of the packet's. */
void followed_copy(struct open_packets *open, const struct followed *original, uint64_t address);
/* Returns the id of the packet that the bytes go on in. A stranger's buffer becomes this one's. */
uint64_t followed_merge(struct open_packets *open, const struct followed *merged, uint64_t address);
void followed_step_show(struct open_packets *open, struct followed *followed,
			struct packet_step *step);
/* Prints every packet as far as it has come, and forgets it. */
void open_packets_close(struct open_packets *open, bool have_gaps);
/* For arena_defer(). */
void open_packets_release(void *pointer);
