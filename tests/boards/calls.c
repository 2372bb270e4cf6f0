/* Calls whose arguments the boards place unlike x86-64. */
#include <stdio.h>

#define VISIBLE __attribute__((noinline))

struct big {
	long first, second, third;
};

/* Eight arguments, or on armhf four, are in registers, and the rest are on the stack. */
VISIBLE long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, int j)
{
	return a + b + c + d + e + f + g + h + i + j;
}

/* On arm64 the result's address is in x8, so it takes no argument's register. */
VISIBLE struct big big_make(long seed)
{
	return (struct big){ seed, seed + 1, seed + 2 };
}

/* The struct is passed as the address of a copy, or on armhf in three registers. */
VISIBLE long big_take(struct big big, long after)
{
	return big.second + after;
}

/* A plain char is unsigned. */
VISIBLE int narrow(char plain, signed char small, double real, short last)
{
	__asm__ volatile("" : "+m"(real));
	return plain + small + last + (real > 0);
}

/* On armhf `big` skips a register and takes two, and `last` is on the stack. */
VISIBLE long long wide(int small, long long big, long long last)
{
	return small + big + last;
}

/* On armhf it starts with an instruction of the floating-point unit. */
VISIBLE double halve(double real)
{
	return real / 2;
}

/* And this one saves such registers first, which moves the stack pointer. */
VISIBLE void saves(void)
{
#ifdef __arm__
	__asm__ volatile("" ::: "d8");
#endif
}

int main(int count, char **words)
{
	long n = count;

	printf("%ld\n", many(n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, -count));
	printf("%ld\n", big_take(big_make(n * 40), n * 7));
	printf("%d\n",
	       narrow((char)(count * 200), (signed char)-count, count, (short)(count * -3)));
	printf("%lld %f\n", wide(count, count * -12884901895LL, n * 5), halve(count));
	return !*words;
}
