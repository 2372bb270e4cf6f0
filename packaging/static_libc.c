/*
 * A static glibc still loads locales and name services from the machine that it runs on, which
 * may have none, or those of another release. The linker sends ftctl's calls here instead.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#define INVALID ((size_t)-1)
#define INCOMPLETE ((size_t)-2)

size_t utf8_decode(wchar_t *code, const char *text, size_t length,
		   mbstate_t *state) __asm__("__wrap_mbrtowc");
int utf8_decode_whole(wchar_t *code, const char *text, size_t length) __asm__("__wrap_mbtowc");
size_t utf8_longest(void) __asm__("__wrap___ctype_get_mb_cur_max");
struct passwd *user_find(uid_t uid) __asm__("__wrap_getpwuid");
void *library_refuse(const char *path, int flags) __asm__("__wrap_dlopen");
int address_parse(const char *host, const char *service, const struct addrinfo *hints,
		  struct addrinfo **result) __asm__("__wrap_getaddrinfo");
void address_free(struct addrinfo *address) __asm__("__wrap_freeaddrinfo");
int protocol_find(const char *name, struct protoent *protocol, char *room, size_t size,
		  struct protoent **result) __asm__("__wrap_getprotobyname_r");
void *backend_absent(void);
int name_unknown(void);

static size_t utf8_refuse(void)
{
	errno = EILSEQ;
	return INVALID;
}

/* The text is always UTF-8. No part of a character is kept from one call to the next. */
size_t utf8_decode(wchar_t *code, const char *text, size_t length, mbstate_t *state)
{
	static const unsigned int least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	unsigned int value;
	size_t size;

	if (!length)
		return INCOMPLETE;
	value = bytes[0];
	size = value < 0x80 ? 1 : value < 0xe0 ? 2 : value < 0xf0 ? 3 : 4;
	if (size > 1 && (value < 0xc0 || value >= 0xf8))
		return utf8_refuse();
	if (size > 1)
		value &= 0x7f >> size;
	for (size_t i = 1; i < size; i++) {
		if (i == length)
			return INCOMPLETE;
		if ((bytes[i] & 0xc0) != 0x80)
			return utf8_refuse();
		value = value << 6 | (bytes[i] & 0x3f);
	}
	if (value < least[size] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
		return utf8_refuse();
	if (code)
		*code = (wchar_t)value;
	return value ? size : 0;
}

int utf8_decode_whole(wchar_t *code, const char *text, size_t length)
{
	size_t size = text ? utf8_decode(code, text, length, NULL) : 0;

	return size > length ? -1 : (int)size;
}

/* MB_CUR_MAX */
size_t utf8_longest(void)
{
	return 4;
}

struct passwd *user_find(uid_t uid)
{
	FILE *file = fopen("/etc/passwd", "re");
	struct passwd *user;

	if (!file)
		return NULL;
	do
		user = fgetpwent(file);
	while (user && user->pw_uid != uid);
	fclose(file);
	return user;
}

/* For libtraceevent's plugins. */
void *library_refuse(const char *path, int flags)
{
	return NULL;
}

/* libpcap asks it for the bytes of an IPv6 address too. */
int address_parse(const char *host, const char *service, const struct addrinfo *hints,
		  struct addrinfo **result)
{
	struct sockaddr_in6 address = { AF_INET6 }, *copy;

	if (!host || inet_pton(AF_INET6, host, &address.sin6_addr) != 1)
		return EAI_NONAME;
	*result = malloc(sizeof(**result) + sizeof(address));
	if (!*result)
		return EAI_MEMORY;
	copy = (struct sockaddr_in6 *)(*result + 1);
	*copy = address;
	**result = (struct addrinfo){ .ai_family = AF_INET6,
				      .ai_addrlen = sizeof(address),
				      .ai_addr = (struct sockaddr *)copy };
	return 0;
}

void address_free(struct addrinfo *address)
{
	free(address);
}

/* libpcap would take a failure for protocol 0. */
int protocol_find(const char *name, struct protoent *protocol, char *room, size_t size,
		  struct protoent **result)
{
	*result = NULL;
	return 0;
}

/* Stands for libpcap's other lookups. */
int name_unknown(void)
{
	return ENOENT;
}

/* Stands for the parts of libdw and libpcap that meson.build leaves out. */
void *backend_absent(void)
{
	return NULL;
}
