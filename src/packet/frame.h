/*
 * The first bytes of a packet, always as an Ethernet frame: that is what the filter is compiled
 * for, and what pcapng gets. Where the packet has no Ethernet header, one with zero addresses is
 * made up.
 */
#pragma once

#include <net/ethernet.h>

#include "ftctl/base/buffer.h"

/* How much is fetched, from the network header on. */
#define FRAME_PAYLOAD_MAX 96
#define FRAME_SIZE_MAX (ETH_HLEN + FRAME_PAYLOAD_MAX)
#define FRAME_TYPE_OFFSET 12
#define VLAN_TAG_SIZE 4
#define IPV4_HEADER_MIN 20
#define IPV6_HEADER_SIZE 40

struct frame_bytes {
	uint8_t bytes[FRAME_SIZE_MAX];
	uint32_t captured; /* 0 if the packet has no network header that could be read */
	uint32_t length;   /* of the whole frame */
	bool has_link;	   /* its Ethernet addresses are real */
	/* A VLAN tag that the kernel keeps outside of the bytes. With none, the type is 0. */
	uint16_t tag_type, tag;
};

/* What a frame's headers say. A text is "", and a number negative, where they do not. */
struct headers {
	char protocol[8];
	uint8_t source[16], destination[16];
	unsigned int address_size; /* 0, 4 or 16 */
	int source_port, destination_port;
	int ttl;
	int vlan;	     /* the outermost */
	int fragment_offset; /* in bytes */
	bool has_more_fragments;
	char tcp_flags[9]; /* in tcpdump's letters */
	char arp_operation[8];
	bool is_icmp; /* of either version, and these two are known */
	uint8_t icmp_type, icmp_code;
};

struct headers frame_parse(const struct frame_bytes *frame);
/* The frame as it is on the wire, with its VLAN tag among the bytes. */
struct frame_bytes frame_tagged(const struct frame_bytes *frame);
/* "10.0.0.1:53", "[::1]:53", or an address alone. */
void endpoint_add(struct buffer *out, const struct headers *headers, bool is_source);
