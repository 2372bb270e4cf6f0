/*
 * Follows packets through the kernel. docs/packets.md says what the user sees. In src/packet:
 *
 *   planning   place_table, places      where to look, and what each place means
 *              filter, pushdown, picks  tcpdump's filter, and the kernel's part of it
 *              snapshot, nftables       what is fetched at a place, and how that is read back
 *              probes                   makes the plan of those
 *   reading    follower                 which buffer a record is about; picks new ones up
 *              visit, drops             what the record does to that buffer
 *              open_packets, room       the buffers that are followed, and their packets
 *   showing    frame                    what the headers say
 *              view, paths, pcapng      text and JSON, --summary, and pcapng
 */
#pragma once

#include "ftctl/capture/capture.h"
#include "ftctl/output/printer.h"
#include "ftctl/probe/context.h"

struct packet_request {
	const char *filter;	/* in tcpdump's language; "" for every packet */
	string_list fields;	/* C paths from `skb` */
	string_list only, skip; /* globs for the functions that are shown */
	string_list at;		/* probes */
	uint64_t max_buffers;
	bool takes_all_functions;
	bool shows_only_drops;
	bool counts_paths;

	/* A buffer's end must be recorded wherever and whenever it comes. So these, and the
	 * capture's tasks, choose only which packets are picked up. */
	const char *start, *stop;
	bool ends_at_stop;
	int_list cpus; /* empty for all */
};

/* What the consumer must know about a plan. */
struct packet_plan;

/* Compiles the filter, and reads nothing of the kernel. */
struct error *packet_plan_new(struct arena *arena, const struct packet_request *request,
			      struct packet_plan **packets);
struct error *packet_probes_plan(struct probe_context *context, struct plan *plan,
				 struct packet_plan *packets);
struct printer *packet_printer_new(struct arena *arena, const struct packet_plan *packets,
				   const struct capture *capture);
