/* What the hash tables share. */
#pragma once

#include <stdint.h>

/*
 * Each bit of the result depends on every bit of the word. A product alone carries bits only
 * upwards, so keys such as i << 48 would all agree in the low bits, which choose the slot.
 */
static inline uint64_t hash_mix(uint64_t word)
{
	word = (word ^ word >> 32) * UINT64_C(0x9e3779b97f4a7c15);
	word = (word ^ word >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
	return word ^ word >> 32;
}
