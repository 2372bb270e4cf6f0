#include "ftctl/base/ip_address.h"

#include <arpa/inet.h>

#include "ftctl/base/number.h"
#include "ftctl/base/text.h"

static const uint8_t mapped_start[IPV6_SIZE - IPV4_SIZE] = { [10] = 0xff, [11] = 0xff };

bool ip_network_parse(const char *text, struct ip_network *network)
{
	auto_arena struct arena *arena = arena_new();
	const char *slash = strchrnul(text, '/');
	const char *address = arena_strndup(arena, text, slash - text);
	bool is_six = strchr(address, ':');
	uint64_t prefix;

	*network = (struct ip_network){ .size = is_six ? IPV6_SIZE : IPV4_SIZE };
	prefix = 8 * (uint64_t)network->size;
	if (is_six && *address == '[')
		address = text_before(arena, address + 1, "]") ?: "";
	if (inet_pton(is_six ? AF_INET6 : AF_INET, address, network->bytes) != 1)
		return false;
	if (*slash && (!number_parse(slash + 1, &prefix) || prefix > 8 * (uint64_t)network->size))
		return false;
	for (size_t bit = 0; bit < prefix; bit++)
		network->mask[bit / 8] |= 0x80 >> bit % 8;
	for (size_t i = 0; i < network->size; i++)
		network->bytes[i] &= network->mask[i];
	return true;
}

bool ip_network_has(const struct ip_network *network, struct cursor address)
{
	if (network->size == IPV4_SIZE && address.left == IPV6_SIZE &&
	    memcmp(address.at, mapped_start, sizeof(mapped_start)) == 0)
		cursor_take(&address, sizeof(mapped_start));
	if (address.left != network->size)
		return false;
	for (size_t i = 0; i < network->size; i++)
		if (((uint8_t)address.at[i] & network->mask[i]) != network->bytes[i])
			return false;
	return true;
}

void ip_address_add(struct buffer *out, struct cursor address)
{
	char text[INET6_ADDRSTRLEN];

	if (address.left == IPV4_SIZE)
		buffer_add_text(out, inet_ntop(AF_INET, address.at, text, sizeof(text)));
	else if (address.left == IPV6_SIZE)
		buffer_add_text(out, inet_ntop(AF_INET6, address.at, text, sizeof(text)));
	else
		buffer_add_text(out, "(fault)");
}

struct cursor ip_socket_address(struct cursor socket)
{
	struct cursor start = socket;
	uint64_t family = cursor_number(&start, sizeof(sa_family_t));
	size_t offset = offsetof(struct sockaddr_in, sin_addr), size = IPV4_SIZE;

	if (family == AF_INET6) {
		offset = offsetof(struct sockaddr_in6, sin6_addr);
		size = IPV6_SIZE;
	}
	if ((family != AF_INET && family != AF_INET6) || socket.left < offset + size)
		return (struct cursor){ 0 };
	return cursor_over(socket.at + offset, size);
}

void ip_socket_add(struct buffer *out, struct cursor socket)
{
	struct cursor address = ip_socket_address(socket);
	uint64_t family = cursor_number(&socket, 2), port = ntohs(cursor_number(&socket, 2));

	if (family != AF_INET && family != AF_INET6) {
		buffer_add_text(out, "(einval)");
		return;
	}
	buffer_add_if(out, family == AF_INET6, "[");
	ip_address_add(out, address);
	buffer_add_text(out, family == AF_INET6 ? "]:" : ":");
	buffer_add_unsigned(out, port);
}
