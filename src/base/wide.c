#include "ftctl/base/wide.h"

#include <assert.h>

struct wide wide_add(struct wide a, struct wide b)
{
	uint64_t low = a.low + b.low;

	return (struct wide){ low, (int64_t)((uint64_t)a.high + (uint64_t)b.high + (low < a.low)) };
}

struct wide wide_negate(struct wide a)
{
	return wide_add((struct wide){ ~a.low, ~a.high }, (struct wide){ 1 });
}

struct wide wide_subtract(struct wide a, struct wide b)
{
	return wide_add(a, wide_negate(b));
}

struct wide wide_multiply(struct wide a, uint64_t factor)
{
	struct wide product = { 0 };

	for (; factor; factor >>= 1, a = wide_add(a, a))
		if (factor & 1)
			product = wide_add(product, a);
	return product;
}

uint64_t wide_divide(struct wide dividend, uint64_t divisor)
{
	uint64_t rest = (uint64_t)dividend.high, quotient = 0;

	assert(dividend.high >= 0 && divisor);
	for (int bit = 63; bit >= 0; bit--) {
		bool overflows = rest >> 63;

		rest = rest << 1 | (dividend.low >> bit & 1);
		if (overflows || rest >= divisor) {
			rest -= divisor;
			quotient |= UINT64_C(1) << bit;
		}
	}
	return quotient;
}

uint64_t wide_scale(uint64_t count, uint64_t scale, uint64_t whole)
{
	return wide_divide(wide_multiply(wide_of(count, false), scale), whole);
}

int wide_compare(struct wide a, struct wide b)
{
	if (a.high != b.high)
		return a.high < b.high ? -1 : 1;
	return (a.low > b.low) - (a.low < b.low);
}

uint64_t wide_magnitude(struct wide a)
{
	return a.high < 0 ? -a.low : a.low;
}

double wide_real(struct wide a)
{
	struct wide magnitude = a.high < 0 ? wide_negate(a) : a;
	double real = (double)(uint64_t)magnitude.high * 0x1p64 + (double)magnitude.low;

	return a.high < 0 ? -real : real;
}
