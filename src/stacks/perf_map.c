#include "perf_map.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "ftctl/base/file.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/process.h"

/* Events are read later than this, so the lines about their code are there by then. */
#define READ_PERIOD_NS (20 * NS_PER_MS)
/* Some file systems keep whole seconds. */
#define CLOCK_SLACK_SECONDS 2
/* In /proc/PID/stat, counted from the one after the name. */
#define START_TIME_WORD 19

static time_t process_age(struct arena *arena, const struct perf_map *map)
{
	const char *stat = file_peek(arena, arena_printf(arena, "/proc/%d/stat", map->pid));
	string_list words = text_split(arena, text_last_part(stat, ')'), " ");
	struct timespec uptime;

	if (map->start_ts)
		return (time_t)((clock_now_ns() - map->start_ts) / NS_PER_SECOND);
	clock_gettime(CLOCK_BOOTTIME, &uptime);
	if (words.count <= START_TIME_WORD)
		return uptime.tv_sec;
	return uptime.tv_sec -
	       (time_t)(strtoll(words.items[START_TIME_WORD], NULL, 10) / sysconf(_SC_CLK_TCK));
}

static const char *path_find(struct arena *arena, pid_t pid)
{
	const char *folder = process_folder(arena, pid);
	const char *ids =
		strstr(file_peek(arena, arena_printf(arena, "%s/status", folder)), "\nNStgid:");
	const char *root = arena_printf(arena, "%s/root", folder);

	if (!ids || access(root, F_OK) != 0)
		return arena_printf(arena, "/tmp/perf-%d.map", pid);
	ids = arena_strndup(arena, ids, 1 + strcspn(ids + 1, "\n"));
	return arena_printf(arena, "%s/tmp/perf-%s.map", root, text_last_part(ids, '\t'));
}

/* Nobody removes these files, so one that is older than the process is another's. */
static FILE *map_open(const struct perf_map *map)
{
	auto_arena struct arena *arena = arena_new();
	auto_close int fd =
		open(path_find(arena, map->pid), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) ||
	    status.st_mtime < time(NULL) - process_age(arena, map) - CLOCK_SLACK_SECONDS)
		return NULL;
	return fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "r");
}

static void line_take(struct perf_map *map, struct arena *arena, char *line)
{
	uint64_t start = strtoull(line, &line, 16), size = strtoull(line, &line, 16);

	if (*text_skip_blanks(line) && line != text_skip_blanks(line))
		region_add(&map->functions,
			   (struct region){ start, start + size, 0, text_trim(arena, line) });
}

/* A last line without its end may still be growing, so it waits for the next time. */
static void lines_take(struct perf_map *map, struct arena *arena)
{
	auto_free char *line = NULL;
	size_t room = 0;
	ssize_t length;

	while ((length = getline(&line, &room, map->file)) > 0 && line[length - 1] == '\n')
		line_take(map, arena, line);
	fseek(map->file, -MAX(length, 0), SEEK_CUR);
}

bool perf_map_name(struct perf_map *map, struct arena *arena, uint64_t ts, bool returns_to,
		   struct frame *frame)
{
	const struct region *function;

	if (ts >= map->read_ts + READ_PERIOD_NS) {
		map->read_ts = ts;
		map->file = map->file ?: map_open(map);
		if (map->file)
			lines_take(map, arena);
	}
	function = region_find(&map->functions, frame->address - returns_to);
	if (function)
		*frame = (struct frame){ frame->address, function->holds,
					 frame->address - function->start + function->offset };
	return function;
}

void perf_map_release(struct perf_map *map)
{
	if (map->file)
		fclose(map->file);
	regions_clear(&map->functions);
}
