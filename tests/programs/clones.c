/* The compiler inlines, splits and clones these. Each comment says how often one is called. */
#include <stdio.h>
#include <stdlib.h>

volatile int sink, zero, one = 1;

#define WORK(n) (sink += (n), sink ^= (n), fprintf(stderr, "%.0d", zero), sink -= (n))

/* 5 times. gcc inlines the test, and makes split.part.0 of the rest. */
void split(int n)
{
	if (__builtin_expect(n < 1, 1))
		return;
	WORK(n), WORK(n + 1), WORK(n + 2), WORK(n + 3), WORK(n + 4), WORK(n + 5);
}

/* 3 times. Only its part has a symbol. */
static void hidden(int n)
{
	if (__builtin_expect(n < 1, 1))
		return;
	WORK(n), WORK(n + 2), WORK(n + 4), WORK(n + 6), WORK(n + 8), WORK(n + 10);
}

/* 3 times, of which gcc -O3 gives two to scaled.constprop.0. */
__attribute__((noinline)) int scaled(int by, int n)
{
	for (int i = 0; i < by; i++)
		sink += n / by;
	return n;
}

/* Twice. The call of abort() is in checked.cold. */
__attribute__((noinline)) void checked(int n)
{
	if (n < 0)
		abort();
	sink = n;
}

/* 3 times, in a loop that is unrolled. */
static inline void unrolled(int n)
{
	sink = n;
}

/* Twice, and has no code. */
static inline int same(int n)
{
	return n;
}

/* Once. */
static inline void drain(volatile int *left)
{
	while (--*left)
		;
}

__attribute__((noinline)) void drains(volatile int *left)
{
	drain(left);
	sink = 0;
}

void (*volatile to_split)(int) = split;
int (*volatile to_scaled)(int, int) = scaled;

__attribute__((noinline, hot)) void all(void)
{
	volatile int left = 4;

	split(zero), split(one), split(one), to_split(0), to_split(1);
	hidden(zero), hidden(one), hidden(one);
	scaled(2, one), scaled(2, one + 1), to_scaled(3, 3);
	checked(one), checked(zero);
#pragma GCC unroll 3
	for (int i = 0; i < 3; i++)
		unrolled(i);
	sink = same(same(one));
	drains(&left);
}

int main(void)
{
	all();
}
