/* Spends its time in known ways, for profiles. It is built with no frame pointers. */
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline, used))
#define MS 1000000L

static volatile long sink;
static long rounds;
static int ends[2];

static long clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 * MS + now.tv_nsec;
}

static inline __attribute__((always_inline)) void spin(long count)
{
	for (long i = 0; i < count; i++)
		sink++;
}

static inline __attribute__((always_inline)) void spin_for(long ms)
{
	for (long end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + ms * MS;
	     clock_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
		spin(200000);
}

/* About a millisecond for each, in an emulator. */
static KEPT void burn(long units)
{
	spin(units * 300000);
}

static KEPT void heavy(void)
{
	burn(60);
	sink++;
}

static KEPT int compare(const void *left, const void *right)
{
	burn(30);
	sink++;
	return 0;
}

static KEPT void sorted(void)
{
	int pair[2] = { 0 };

	qsort(pair, 2, sizeof(*pair), compare);
	sink++;
}

static KEPT void handler(int number)
{
	burn(10);
	sink++;
}

static KEPT void signalled(void)
{
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
	sink++;
}

/*
 * As the mode cpu. After each round it prints each part's share so far, per mille, by its own
 * clock. Rounds differ in length, as equal ones can fall into step with the tick.
 */
static KEPT void clocked(void)
{
	void (*const parts[])(void) = { heavy, sorted, signalled };
	double spent[3] = { 0 };

	for (long i = 0; i < rounds; i++) {
		uint32_t repeats = 1 + arc4random_uniform(4);

		for (int part = 0; part < 3; part++) {
			clock_t start = clock();

			for (uint32_t again = 0; again < repeats; again++)
				parts[part]();
			spent[part] += (double)(clock() - start);
		}
		for (int part = 0; part < 3; part++)
			printf("%.0f%c", 1000 * spent[part] / (spent[0] + spent[1] + spent[2]),
			       "  \n"[part]);
		fflush(stdout);
	}
}

static KEPT void bottom(void)
{
	sink += lseek(-1, 0, SEEK_SET);
}

/* Each level takes a little over 256 bytes. */
static KEPT void descend(long levels)
{
	volatile char room[256];

	room[0] = 0;
	if (levels > 1)
		descend(levels - 1);
	else
		bottom();
	sink += room[0];
}

static KEPT void *in_thread(void *unused)
{
	descend(rounds);
	sink++;
	return NULL;
}

static KEPT void reads_clock(void)
{
	for (long end = clock_ns(CLOCK_MONOTONIC) + 100 * MS * rounds;
	     clock_ns(CLOCK_MONOTONIC_COARSE) < end;)
		;
}

static KEPT void loads_library(void)
{
	double (*function)(double) = dlsym(dlopen("libm.so.6", RTLD_NOW), "lgamma");

	for (long end = clock_ns(CLOCK_MONOTONIC) + 100 * MS * rounds;
	     clock_ns(CLOCK_MONOTONIC) < end;)
		for (int i = 0; i < 100; i++)
			sink += (long)function(i + 0.5);
}

static KEPT void naps(void)
{
	for (long i = 0; i < rounds; i++)
		usleep(30000);
}

static KEPT void *feeds(void *unused)
{
	for (long i = 0; i < rounds; i++) {
		usleep(50000);
		sink += write(ends[1], "x", 1);
	}
	return NULL;
}

static KEPT void awaits(void)
{
	char byte;

	for (long i = 0; i < rounds; i++)
		sink += read(ends[0], &byte, 1);
}

static KEPT void competes(void)
{
	spin_for(30 * rounds);
}

static void *rival(void *unused)
{
	spin_for(40 * rounds);
	return NULL;
}

/* Prints how long the task was off its CPU meanwhile. */
static void timed(const char *name, void (*function)(void))
{
	long start = clock_ns(CLOCK_MONOTONIC) - clock_ns(CLOCK_THREAD_CPUTIME_ID);

	function();
	fprintf(stderr, "%s %ld\n", name,
		clock_ns(CLOCK_MONOTONIC) - clock_ns(CLOCK_THREAD_CPUTIME_ID) - start);
}

static void waits(void)
{
	pthread_t thread;
	cpu_set_t one;

	timed("naps", naps);
	sink += pipe(ends);
	pthread_create(&thread, NULL, feeds, NULL);
	timed("awaits", awaits);
	CPU_ZERO(&one);
	CPU_SET(0, &one);
	sched_setaffinity(0, sizeof(one), &one);
	pthread_create(&thread, NULL, rival, NULL);
	timed("competes", competes);
}

/* Makes a function that keeps a frame pointer and calls its argument, as a JIT compiler would. */
static KEPT void runs_jit(void)
{
#ifdef __x86_64__
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
#else
	static const unsigned int code[] = { 0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd,
					     0xd65f03c0 };
#endif
	char *memory = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64];
	FILE *map;

	memcpy(memory, code, sizeof(code));
	__builtin___clear_cache(memory, memory + sizeof(code));
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	fprintf(map, "%lx %zx JS:*render app.js:12\n", (long)memory, sizeof(code));
	fclose(map);
	((void (*)(void (*)(void)))memory)(bottom);
	sink++;
}

int main(int count, char **words)
{
	const char *mode = count == 3 ? words[1] : "";
	pthread_t thread;

	rounds = strtol(words[count - 1], NULL, 10);
	if (strcmp(mode, "cpu") == 0) {
		for (long i = 0; i < rounds; i++) {
			heavy();
			sorted();
			signalled();
		}
	} else if (strcmp(mode, "clocked") == 0) {
		clocked();
	} else if (strcmp(mode, "deep") == 0) {
		descend(rounds);
	} else if (strcmp(mode, "thread") == 0) {
		pthread_create(&thread, NULL, in_thread, NULL);
		pthread_join(thread, NULL);
	} else if (strcmp(mode, "libraries") == 0) {
		reads_clock();
		loads_library();
	} else if (strcmp(mode, "waits") == 0) {
		waits();
	} else if (strcmp(mode, "jit") == 0) {
		runs_jit();
	} else {
		return 2;
	}
	sink++;
	return 0;
}
