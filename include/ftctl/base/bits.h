/* The fields of a machine's instruction. */
#pragma once

#include "ftctl/base/number.h"

static inline uint32_t bits_field(uint32_t code, unsigned int first, unsigned int width)
{
	return code >> first & ((1U << width) - 1);
}

/*
 * A number whose bits are scattered. From bit `top` of the code down, each letter of `places` says
 * which bit of the number that is: a for the lowest, and a dot for none. The first is the sign.
 */
static inline int64_t bits_gather(uint32_t code, unsigned int top, const char *places,
				  bool is_signed)
{
	uint64_t number = 0;

	for (const char *place = places; *place; place++, top--)
		if (*place != '.')
			number |= (uint64_t)(code >> top & 1) << (*place - 'a');
	return (int64_t)(is_signed ? number_extend(number, *places - 'a' + 1, true) : number);
}
