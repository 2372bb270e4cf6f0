/* Numbers as people type them. Each parser takes a whole string and refuses overflow. */
#pragma once

#include "ftctl/base/error.h"
#include "ftctl/base/vector.h"

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)
#define CPU_LIMIT 8192

typedef VECTOR(int) int_list;

/* Decimal, 0x hexadecimal or 0 octal, as in C and in the kernel's own syntax. */
bool number_parse(const char *text, uint64_t *value);
/* The same with an optional sign. Values above INT64_MAX keep their bits. */
bool number_parse_signed(const char *text, int64_t *value);
/* Like number_parse_signed(), for a number at the start of *text, which it moves past. */
bool number_scan(const char **text, int64_t *value);

/* A decimal count from 1 to `limit`. */
struct error *number_parse_count(const char *text, uint64_t limit, uint64_t *count);
/* "8M", "512K", "1.5GiB". A bare number is in `bare_unit` bytes. */
struct error *number_parse_size(const char *text, uint64_t bare_unit, uint64_t *bytes);
/* "5s", "100ms", "1.5m". A bare number is in seconds. */
struct error *number_parse_duration(const char *text, uint64_t *ns);
/* "0,2-3", giving each CPU once, in ascending order. */
struct error *number_parse_cpus(struct arena *arena, const char *text, int_list *cpus);

bool number_listed(const int_list *list, int value);
/* The decimal number after the first `key` in the kernel's text, which may be NULL; or else 0. */
uint64_t number_after(const char *text, const char *key);

/* Widens the low `bits` of a value, as a signed or as an unsigned number. 0 bits means all. */
static inline uint64_t number_extend(uint64_t value, unsigned int bits, bool is_signed)
{
	unsigned int spare = bits < 64 ? (64 - bits) & 63 : 0;

	value <<= spare;
	return is_signed ? (uint64_t)((int64_t)value >> spare) : value >> spare;
}

/* Reverses the bytes in the low `bits` of a value, which are 8 to 64. */
static inline uint64_t number_swap(uint64_t value, unsigned int bits)
{
	return __builtin_bswap64(value) >> ((64 - bits) & 63);
}
