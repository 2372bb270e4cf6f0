/* A JIT compiler's map, on a board that has been up for longer than a 32-bit long counts ticks. */
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "../../src/stacks/perf_map.h"
#include "ftctl/base/interrupt.h"
#include "support.h"
#include "wrap.h"

#define UPTIME_SECONDS (300 * 24 * 3600)
#define HOUR 3600

/* Of the one process and its map. */
static time_t process_age, map_age;

WRAP(long, strtol, const char *text, char **end, int base)
{
	long number = real_strtol(text, end, base);

	return MAX(MIN(number, INT32_MAX), INT32_MIN);
}

WRAP(int, clock_gettime, clockid_t clock, struct timespec *now)
{
	if (clock != CLOCK_BOOTTIME)
		return real_clock_gettime(clock, now);
	*now = (struct timespec){ UPTIME_SECONDS };
	return 0;
}

WRAP(int, open64, const char *path, int flags, mode_t mode)
{
	struct timespec written = { time(NULL) - map_age };
	int fd = memfd_create("made up", 0);

	if (text_equal(path, "/proc/4242/stat"))
		dprintf(fd, "4242 (node) S 1 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 %" PRId64 " 0 0\n",
			(int64_t)(UPTIME_SECONDS - process_age) * sysconf(_SC_CLK_TCK));
	if (text_equal(path, "/tmp/perf-4242.map"))
		dprintf(fd, "1000 100 render\n");
	futimens(fd, (struct timespec[]){ written, written });
	lseek(fd, 0, SEEK_SET);
	return fd;
}

static bool map_is_used(struct arena *arena)
{
	struct perf_map map = { 4242 };
	bool is_named = perf_map_name(&map, arena, NS_PER_SECOND, false, &(struct frame){ 0x1010 });

	perf_map_release(&map);
	return is_named;
}

static void test_a_map_from_before_the_process_is_anothers(void **state)
{
	process_age = 2 * HOUR;
	map_age = HOUR;
	assert_true(map_is_used(*state));
	map_age = 3 * HOUR;
	assert_false(map_is_used(*state));
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_a_map_from_before_the_process_is_anothers) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
