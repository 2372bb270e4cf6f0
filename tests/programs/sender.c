/*
 * Sends packets between network namespaces: sender [OPTION]... ADDRESS PORT
 *
 *   -N NAME   from that namespace of `ip netns`     -f ADDRESS  from that address
 *   -s SIZE   of each message (13)                  -n COUNT    of messages (1)
 *   -t TTL                                          -m MARK
 *   -D        forbids fragments, whatever is known of the path
 *   -g SIZE   has the kernel cut the message into datagrams of that size
 *   -x COUNT  also sends that many to port 9 before each message, and has them read
 *   -T        by TCP
 *   -l NAME   to a socket in that namespace, which reads all at the end
 *   -p PORT   of that socket, if it is another      -F          which has the least room
 *
 * It keeps to one CPU, so a packet has gone all its way when the call that sent it returns.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SOURCE_PORT 40000
#define NOISE_PORT 9

union address {
	struct sockaddr any;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
};

static char message[60000];
static const char *given[128];
static int family;

static int number(int letter, int otherwise)
{
	return given[letter] ? (int)strtol(given[letter], NULL, 0) : otherwise;
}

static int must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return (int)result;
}

static void option_set(int fd, int level, int name, int value)
{
	must(setsockopt(fd, level, name, &value, sizeof(value)), "setsockopt");
}

/* `text` is NULL for any address. */
static union address address_make(const char *text, int port)
{
	union address address = { .in6 = { family, htons(port) } };
	void *bytes = family == AF_INET ? (void *)&address.in.sin_addr : &address.in6.sin6_addr;

	if (text && inet_pton(family, text, bytes) != 1)
		errx(1, "%s is no address", text);
	return address;
}

static int socket_bound(const char *namespace, int type, const char *text, int port)
{
	union address address = address_make(text, port);
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/run/netns/%s", namespace ?: "");
	if (namespace)
		must(setns(must(open(path, O_RDONLY), path), CLONE_NEWNET), "setns");
	fd = must(socket(family, type, 0), "socket");
	option_set(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	must(bind(fd, &address.any, sizeof(address)), "bind");
	return fd;
}

static void drain(int fd)
{
	while (recv(fd, message, sizeof(message), MSG_DONTWAIT) > 0)
		continue;
}

static void sender_prepare(int fd)
{
	option_set(fd, SOL_SOCKET, SO_BROADCAST, 1);
	option_set(fd, SOL_SOCKET, SO_MARK, number('m', 0));
	if (family == AF_INET) {
		option_set(fd, IPPROTO_IP, IP_TTL, number('t', 64));
		option_set(fd, IPPROTO_IP, IP_MTU_DISCOVER,
			   given['D'] ? IP_PMTUDISC_PROBE : IP_PMTUDISC_DONT);
	}
	if (given['g'])
		option_set(fd, IPPROTO_UDP, UDP_SEGMENT, number('g', 0));
	if (given['T'])
		option_set(fd, IPPROTO_TCP, TCP_NODELAY, 1);
}

int main(int count, char **words)
{
	int listener = -1, noise_listener = -1, fd, port, type;
	union address to, noise;
	cpu_set_t cpus;

	for (int letter; (letter = getopt(count, words, "N:f:s:n:t:m:Dg:x:Tl:p:F")) != -1;)
		given[letter] = optarg ?: "";
	if (given['?'] || optind + 2 != count)
		errx(2, "see the top of sender.c");
	CPU_ZERO(&cpus);
	CPU_SET(0, &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus), "sched_setaffinity");
	family = strchr(words[optind], ':') ? AF_INET6 : AF_INET;
	type = given['T'] ? SOCK_STREAM : SOCK_DGRAM;
	port = (int)strtol(words[optind + 1], NULL, 10);
	to = address_make(words[optind], port);
	noise = address_make(words[optind], NOISE_PORT);

	if (given['l'])
		listener = socket_bound(given['l'], type, NULL, number('p', port));
	if (given['x'])
		noise_listener = socket_bound(given['l'], SOCK_DGRAM, NULL, NOISE_PORT);
	if (given['F'])
		option_set(listener, SOL_SOCKET, SO_RCVBUF, 0);
	fd = socket_bound(given['N'], type, given['f'], given['T'] ? 0 : SOURCE_PORT);
	sender_prepare(fd);
	if (given['T']) {
		must(listen(listener, 1), "listen");
		must(connect(fd, &to.any, sizeof(to)), "connect");
		listener = must(accept(listener, NULL, NULL), "accept");
	}
	for (int left = number('n', 1); left; left--) {
		for (int others = number('x', 0); others; others--) {
			must(sendto(fd, message, 13, 0, &noise.any, sizeof(noise)), "sendto");
			drain(noise_listener);
		}
		must(sendto(fd, message, number('s', 13), 0, &to.any, sizeof(to)), "sendto");
	}
	drain(listener);
	return 0;
}
