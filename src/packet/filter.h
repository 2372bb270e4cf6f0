/* A filter in tcpdump's language. libpcap compiles it and runs it. */
#pragma once

#include "frame.h"
#include "ftctl/base/error.h"
#include "ftctl/base/vector.h"

/* One of classic BPF, as both libpcap and the kernel lay it out. */
struct filter_instruction {
	uint16_t code;
	uint8_t if_true, if_false;
	uint32_t k;
};

struct packet_filter {
	/* It returns FILTER_PASSES or FILTER_FAILS. With no instructions, every packet passes. */
	VECTOR(struct filter_instruction) program;
	bool reads_link; /* the Ethernet addresses */
	bool reads_tag;	 /* it asks for a VLAN, so it gets each frame with its tag */
};

enum filter_result {
	FILTER_UNDECIDED, /* it needs a byte of the packet that the frame lacks */
	FILTER_FAILS,
	FILTER_PASSES,
};

/* Refuses one that reads more than a frame can hold. */
struct error *packet_filter_compile(struct arena *arena, const char *text,
				    struct packet_filter *filter);
enum filter_result packet_filter_run(const struct packet_filter *filter,
				     const struct frame_bytes *frame);
