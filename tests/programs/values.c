/*
 * Passes the values on its command line to probes and functions: values NUMBER TEXT [wait]
 * With "wait", it does so once for each line on standard input.
 */
#define _SDT_HAS_SEMAPHORES 1 /* NOLINT: the name is sdt.h's */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sdt.h>

#ifdef SEMAPHORE_IN_BSS
#define SEMAPHORE(name)                                                                            \
	__attribute__((used, aligned(8192),                                                        \
		       visibility("hidden"))) volatile unsigned short values_##name##_semaphore
#else
#define SEMAPHORE(name)                                                                            \
	__attribute__((used, section(".probes"),                                                   \
		       visibility("hidden"))) volatile unsigned short values_##name##_semaphore
#endif

SEMAPHORE(numbers);
SEMAPHORE(guarded);
SEMAPHORE(twice);
SEMAPHORE(never);
SEMAPHORE(discarded);

enum colour {
	RED = 1,
	GREEN
};

struct request {
	int len;
	enum colour colour;
	unsigned int urgent : 1;
	int level : 5;
	char tag[4];
	short parts[3];
	const char *name;
	struct request *next;
};

static long total;

void discarded(void)
{
	DTRACE_PROBE(values, discarded);
}

__attribute__((noinline)) long handle(struct request *req, int scale)
{
	long product = (long)req->len * scale;

	__asm__ volatile("" : "+r"(product) : "r"(req) : "memory");
	total += product; /* the probed line */
	return product - 1;
}

static void pass(long number, const char *text)
{
	struct request request = { (int)number, GREEN, 1, -3, "abcd", { 1, -2, 3 }, text, NULL };

	DTRACE_PROBE7(values, numbers, (int8_t)number, (uint16_t)number, (int32_t)number,
		      (uint64_t)number, -5, text, number * 0.5);
	if (values_guarded_semaphore)
		DTRACE_PROBE1(values, guarded, number + 1);
	DTRACE_PROBE2(values, twice, (int)number, 0);
	DTRACE_PROBE2(values, twice, (uint64_t)number, text);
	if (!*text)
		DTRACE_PROBE(values, never);
	printf("%ld\n", handle(&request, 3));
	fflush(stdout);
}

int main(int count, char **words)
{
	char line[16];

	if (count < 3)
		return 2;
	if (count == 3)
		pass(strtol(words[1], NULL, 0), words[2]);
	else if (puts("ready") >= 0 && fflush(stdout) == 0)
		while (fgets(line, sizeof(line), stdin))
			pass(strtol(words[1], NULL, 0), words[2]);
	return 0;
}
