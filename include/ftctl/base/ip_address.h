/* Addresses of IPv4 and IPv6, as text and as bytes in the network's order. */
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/base/cursor.h"

#define IPV4_SIZE 4
#define IPV6_SIZE 16

/* One address, or all that start with the same bits. */
struct ip_network {
	uint8_t bytes[IPV6_SIZE]; /* zero beyond the prefix */
	uint8_t mask[IPV6_SIZE];
	unsigned int size; /* of its addresses */
};

/* "10.0.0.1", "10.0.0.0/8", "::1", "[::1]" or "fe80::/10". */
bool ip_network_parse(const char *text, struct ip_network *network);
/* To a network of IPv4, ::ffff:10.0.0.1 is 10.0.0.1. */
bool ip_network_has(const struct ip_network *network, struct cursor address);

/* Its size tells its family. "(fault)" for any other size. */
void ip_address_add(struct buffer *out, struct cursor address);
/* The address in a sockaddr_in or sockaddr_in6; no bytes for another family. */
struct cursor ip_socket_address(struct cursor socket);
/* "10.0.0.1:80" or "[::1]:80". */
void ip_socket_add(struct buffer *out, struct cursor socket);
