#include "frame.h"

#include <net/if_arp.h>
#include <netinet/in.h>
#include <stdio.h>

#include "ftctl/base/ip_address.h"

#define ARP_SIZE 28
#define VLAN_ID_MASK 0xfff
#define TCP_FLAGS_OFFSET 13
#define IPV4_MORE_FRAGMENTS 0x2000
#define IPV4_OFFSET_MASK 0x1fff

static const struct {
	const char *name;
	uint8_t number;
	bool has_ports;
} transports[] = {
	{ "tcp", IPPROTO_TCP, true },	{ "udp", IPPROTO_UDP, true },
	{ "sctp", IPPROTO_SCTP, true }, { "udplite", IPPROTO_UDPLITE, true },
	{ "icmp", IPPROTO_ICMP },	{ "icmp6", IPPROTO_ICMPV6 },
	{ "igmp", IPPROTO_IGMP },	{ "gre", IPPROTO_GRE },
	{ "esp", IPPROTO_ESP },		{ "ah", IPPROTO_AH },
	{ "ipip", IPPROTO_IPIP },	{ "ipv6", IPPROTO_IPV6 },
};

static uint16_t number_at(const uint8_t *bytes)
{
	return bytes[0] << 8 | bytes[1];
}

static void tcp_flags_parse(struct headers *headers, uint8_t flags)
{
	static const char letters[] = "FSRP.UEW";
	char *next = headers->tcp_flags;

	for (int bit = 0; letters[bit]; bit++)
		if (flags & 1 << bit)
			*next++ = letters[bit];
	if (!flags)
		snprintf(headers->tcp_flags, sizeof(headers->tcp_flags), "none");
}

/* `size` is 0 in a later fragment, which has no ports. */
static void transport_parse(struct headers *headers, uint8_t number, const uint8_t *bytes,
			    size_t size)
{
	snprintf(headers->protocol, sizeof(headers->protocol), "ip-%u", number);
	headers->is_icmp = (number == IPPROTO_ICMP || number == IPPROTO_ICMPV6) && size >= 2;
	if (headers->is_icmp) {
		headers->icmp_type = bytes[0];
		headers->icmp_code = bytes[1];
	}
	if (number == IPPROTO_TCP && size > TCP_FLAGS_OFFSET)
		tcp_flags_parse(headers, bytes[TCP_FLAGS_OFFSET]);
	for (size_t i = 0; i < ARRAY_COUNT(transports); i++) {
		if (transports[i].number != number)
			continue;
		snprintf(headers->protocol, sizeof(headers->protocol), "%s", transports[i].name);
		if (transports[i].has_ports && size >= 4) {
			headers->source_port = number_at(bytes);
			headers->destination_port = number_at(bytes + 2);
		}
	}
}

static void addresses_set(struct headers *headers, const uint8_t *source,
			  const uint8_t *destination, unsigned int size)
{
	memcpy(headers->source, source, size);
	memcpy(headers->destination, destination, size);
	headers->address_size = size;
}

static void fragment_set(struct headers *headers, int offset, bool has_more)
{
	if (offset || has_more)
		headers->fragment_offset = offset;
	headers->has_more_fragments = has_more;
}

static void ipv4_parse(struct headers *headers, const uint8_t *bytes, size_t size)
{
	size_t start = MIN((size_t)(bytes[0] & 15) * 4, size);
	uint16_t fragment = number_at(bytes + 6);

	fragment_set(headers, (fragment & IPV4_OFFSET_MASK) * 8, fragment & IPV4_MORE_FRAGMENTS);
	if (start < IPV4_HEADER_MIN || headers->fragment_offset > 0)
		start = size;
	addresses_set(headers, bytes + 12, bytes + 16, IPV4_SIZE);
	headers->ttl = bytes[8];
	transport_parse(headers, bytes[9], bytes + start, size - start);
}

static bool is_extension(uint8_t number)
{
	return number == IPPROTO_HOPOPTS || number == IPPROTO_ROUTING ||
	       number == IPPROTO_FRAGMENT || number == IPPROTO_DSTOPTS;
}

static void ipv6_parse(struct headers *headers, const uint8_t *bytes, size_t size)
{
	size_t start = IPV6_HEADER_SIZE;
	uint8_t next = bytes[6];

	addresses_set(headers, bytes + 8, bytes + 24, IPV6_SIZE);
	headers->ttl = bytes[7];
	while (is_extension(next) && start + 8 <= size) {
		const uint8_t *extension = bytes + start;

		if (next == IPPROTO_FRAGMENT) {
			fragment_set(headers, number_at(extension + 2) & ~7, extension[3] & 1);
			start = headers->fragment_offset > 0 ? size : start + 8;
		} else {
			start = MIN(start + (size_t)(extension[1] + 1) * 8, size);
		}
		next = extension[0];
	}
	transport_parse(headers, next, bytes + start, size - start);
}

static void arp_parse(struct headers *headers, const uint8_t *bytes, size_t size)
{
	static const char *const names[] = { [ARPOP_REQUEST] = "request", [ARPOP_REPLY] = "reply" };
	uint16_t operation;

	snprintf(headers->protocol, sizeof(headers->protocol), "arp");
	if (size < ARP_SIZE || bytes[4] != ETH_ALEN || bytes[5] != IPV4_SIZE)
		return;
	addresses_set(headers, bytes + 14, bytes + 24, IPV4_SIZE);
	operation = number_at(bytes + 6);
	if (operation == ARPOP_REQUEST || operation == ARPOP_REPLY)
		snprintf(headers->arp_operation, sizeof(headers->arp_operation), "%s",
			 names[operation]);
	else
		snprintf(headers->arp_operation, sizeof(headers->arp_operation), "%u", operation);
}

struct headers frame_parse(const struct frame_bytes *frame)
{
	struct headers headers = { .source_port = -1,
				   .destination_port = -1,
				   .ttl = -1,
				   .vlan = -1,
				   .fragment_offset = -1 };
	const uint8_t *bytes = frame->bytes + ETH_HLEN;
	size_t size;
	uint16_t type;

	if (frame->captured < ETH_HLEN)
		return headers;
	size = frame->captured - ETH_HLEN;
	type = number_at(frame->bytes + FRAME_TYPE_OFFSET);
	if (frame->tag_type)
		headers.vlan = frame->tag & VLAN_ID_MASK;
	while ((type == ETH_P_8021Q || type == ETH_P_8021AD) && size >= VLAN_TAG_SIZE) {
		if (headers.vlan < 0)
			headers.vlan = number_at(bytes) & VLAN_ID_MASK;
		type = number_at(bytes + 2);
		bytes += VLAN_TAG_SIZE;
		size -= VLAN_TAG_SIZE;
	}
	snprintf(headers.protocol, sizeof(headers.protocol), "0x%04x", type);
	if (type == ETH_P_IP && size >= IPV4_HEADER_MIN)
		ipv4_parse(&headers, bytes, size);
	else if (type == ETH_P_IPV6 && size >= IPV6_HEADER_SIZE)
		ipv6_parse(&headers, bytes, size);
	else if (type == ETH_P_ARP)
		arp_parse(&headers, bytes, size);
	return headers;
}

struct frame_bytes frame_tagged(const struct frame_bytes *frame)
{
	uint16_t tag[] = { htobe16(frame->tag_type), htobe16(frame->tag) };
	size_t rest = FRAME_TYPE_OFFSET + sizeof(tag);
	struct frame_bytes tagged = *frame;

	if (!frame->tag_type)
		return tagged;
	memcpy(tagged.bytes + FRAME_TYPE_OFFSET, tag, sizeof(tag));
	memcpy(tagged.bytes + rest, frame->bytes + FRAME_TYPE_OFFSET, FRAME_SIZE_MAX - rest);
	tagged.captured = MIN(frame->captured + VLAN_TAG_SIZE, FRAME_SIZE_MAX);
	tagged.length += VLAN_TAG_SIZE;
	tagged.tag_type = 0;
	return tagged;
}

void endpoint_add(struct buffer *out, const struct headers *headers, bool is_source)
{
	int port = is_source ? headers->source_port : headers->destination_port;
	bool has_brackets = port >= 0 && headers->address_size == IPV6_SIZE;

	buffer_add_if(out, has_brackets, "[");
	ip_address_add(out, cursor_over(is_source ? headers->source : headers->destination,
					headers->address_size));
	buffer_add_if(out, has_brackets, "]");
	if (port >= 0)
		buffer_printf(out, ":%d", port);
}
