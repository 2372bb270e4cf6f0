/* Signed integers of 128 bits, for what 64 cannot hold. A compiler for 32 bits has no such type. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct wide {
	uint64_t low;
	int64_t high;
};

static inline struct wide wide_of(uint64_t bits, bool is_signed)
{
	return (struct wide){ bits, is_signed && (int64_t)bits < 0 ? -1 : 0 };
}

/* These wrap around. */
struct wide wide_add(struct wide a, struct wide b);
struct wide wide_subtract(struct wide a, struct wide b);
struct wide wide_negate(struct wide a);
struct wide wide_multiply(struct wide a, uint64_t factor);
/* The dividend must not be below 0, and the quotient must fit. */
uint64_t wide_divide(struct wide dividend, uint64_t divisor);
/* `count` times `scale`, over `whole`. That must fit. */
uint64_t wide_scale(uint64_t count, uint64_t scale, uint64_t whole);
/* As strcmp(). */
int wide_compare(struct wide a, struct wide b);
/* The lower 64 bits of its distance from 0. */
uint64_t wide_magnitude(struct wide a);
double wide_real(struct wide a);
