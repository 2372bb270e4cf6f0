/*
 * A fetch cannot add two values, but a hist trigger can. So a probe with an index that is no
 * constant becomes two. The source only passes on the sum, and what the other fetches start from.
 * The reader, an eprobe, has the fields and the filter. 'k:f count table[fd]' is
 *
 *   p:G/f   f b0=$arg1 i0=$arg2:s32 r1=$arg3     fires sum1 with 0+b0+i0*8 and r1
 *   s:sum1  u64 s0; u64 r1
 *   e:G/f_2 synthetic.sum1 count=$r1:u64 table_fd=+0($s0):x64
 *
 * If the base or the index is in memory, the reader fetches that too, to see whether it has failed.
 */
#pragma once

#include "ftctl/plan/relay.h"
#include "ftctl/probe/probe.h"

struct computation {
	struct probe *source, *reader;
	struct relayed relayed;
};

/* The probe's fields become the reader's. Plan the source next. */
struct error *computation_start(struct probe *probe, const struct plan *plan,
				struct computation *computation);
/* Joins the two. Plan the reader next. */
struct error *computation_relay(struct computation *computation, struct plan *plan,
				const struct probe_event *source);
