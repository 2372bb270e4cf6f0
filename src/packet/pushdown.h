/*
 * Makes of a compiled filter one for the kernel, which passes at least the same packets. Each way
 * through the program becomes a conjunction. A test that the kernel cannot make is left out, and
 * both of its ways count. At a place that only IPv4 passes, 'udp dst port 53' is
 *
 *   ldh [12]; jeq 0x800            known here
 *   ldb [23]; jeq 17               b23 == 0x11 &&
 *   ldh [20]; jset 0x1fff          !(h20 & 0xff1f) &&
 *   ldxb 4*([14]&0xf)              (b14 != 0x45 ||        a header with options is passed
 *   ldh [x + 16]; jeq 53            h36 == 0x3500)
 *
 * The kernel compares a field as it lies in memory, so the constants have their bytes swapped.
 */
#pragma once

#include "filter.h"

/* A field that the kernel's filter needs: some bytes of the frame. */
struct frame_load {
	const char *name;
	uint32_t offset, size;
};

typedef VECTOR(struct frame_load) frame_load_list;

/* These are told by their address. */
extern const char pushdown_always[], pushdown_never[];

/* `type` is the frame's EtherType, or 0 where that differs. It adds to `loads`. */
const char *pushdown_render(struct arena *arena, const struct packet_filter *filter, uint16_t type,
			    frame_load_list *loads);
/* Each takes and gives the two constants above too. */
const char *pushdown_and(struct arena *arena, const char *a, const char *b);
const char *pushdown_or(struct arena *arena, const char *a, const char *b);
