/*
 * An instance has a ring buffer for each CPU, and a read of its trace_pipe_raw takes one page out
 * of it. A page may say that events were overwritten before it, but not always how many, and an
 * event that was refused leaves no mark at all. The exact counts are in per_cpu/cpuN/stats:
 *
 *   entries: 12              entries
 *   overrun: 3400            overwritten
 *   commit overrun: 0        dropped: an interrupt filled the ring while a write was under way
 *   now ts: 12.345678        now
 *   dropped events: 0        dropped: the ring was full, and is set not to overwrite
 *   read events: 961         read, by anyone
 *
 * They start again from 0 when the buffer is emptied.
 */
#include "ftctl/tracefs/rings.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/event/data_model.h"

/* The kernel formats each event that is looked at. */
#define MARKER_SEARCH_LIMIT 200000
/* "TASK-PID [CPU] FLAGS TIME: ...", unlike the heading and a marker's further lines. */
#define RECORD_LINE "*-[0-9]* [[][0-9]*] *[0-9]: *"

static int int_compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

struct error *rings_choose(const struct tracefs *tracefs, struct arena *arena,
			   const int_list *wanted, int_list *cpus)
{
	string_list names;

	*cpus = (int_list){ 0 };
	TRY(tracefs_list(tracefs, arena, "per_cpu", &names));
	vector_each(name, &names)
		if (text_after(*name, "cpu"))
			vector_push(arena, cpus, (int)strtol(*name + 3, NULL, 10));
	if (!cpus->count)
		return error_new("%s/per_cpu lists no CPU", tracefs->root);
	vector_sort(cpus, int_compare);
	vector_each(cpu, wanted)
		if (!number_listed(cpus, *cpu))
			return error_new("there is no CPU %d: the last one is %d", *cpu,
					 cpus->items[cpus->count - 1]);
	if (wanted->count)
		*cpus = *wanted;
	return NULL;
}

static bool page_read(struct page_source *self, size_t index, void *page)
{
	struct rings *rings = container_of(self, struct rings, source);
	ssize_t count;

	if (rings->is_sealed)
		return false;
	count = TEMP_FAILURE_RETRY(read(rings->fds.items[index], page, rings->page_size));

	/* ENODEV is a CPU that has never been online. */
	if (count < 0 && errno != EAGAIN && errno != ENODEV && !rings->read_errno)
		rings->read_errno = errno;
	return count > 0;
}

/* An instance may have larger pages than the top level (6.8 and later). */
static struct error *page_size_read(struct rings *rings, struct arena *arena, const char *instance)
{
	const char *data;
	char *header;

	TRY(tracefs_read(rings->tracefs, arena,
			 instance_path(arena, instance, "events/header_page"), &header));
	data = strstr(header, " data;");
	TRY(word_size_parse(header, &rings->source.word_size));
	if (!rings->source.word_size)
		return error_new(
			"events/header_page does not say how the kernel's pages are laid out");
	rings->page_size = MAX(rings->page_size, page_data_offset(rings->source.word_size) +
							 number_after(data, "size:"));
	return NULL;
}

/* A large machine has more CPUs than the usual soft limit has descriptors. */
static void descriptor_limit_raise(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

struct error *rings_add(struct rings *rings, struct arena *arena, const char *instance,
			int_list cpus)
{
	assert(cpus.count);
	TRY(page_size_read(rings, arena, instance));
	vector_each(cpu, &cpus) {
		const char *file = arena_printf(arena, "per_cpu/cpu%d/trace_pipe_raw", *cpu);
		int fd;

		TRY(tracefs_open(rings->tracefs, instance_path(arena, instance, file),
				 O_RDONLY | O_NONBLOCK, &fd));
		vector_push(arena, &rings->instances, instance);
		vector_push(arena, &rings->cpus, *cpu);
		vector_push(arena, &rings->fds, fd);
	}
	return NULL;
}

struct error *rings_open(const struct tracefs *tracefs, struct arena *arena,
			 const string_list *instances, int_list cpus, struct rings *rings)
{
	*rings = (struct rings){ { page_read }, tracefs };
	descriptor_limit_raise();
	vector_each(instance, instances)
		TRY(rings_add(rings, arena, *instance, cpus));
	return NULL;
}

void rings_close(struct rings *rings)
{
	vector_each(fd, &rings->fds)
		close(*fd);
	rings->fds.count = 0;
}

/* A clock that counts nanoseconds is shown as "12.345678", and any other as its count. */
static uint64_t now_parse(const char *stats)
{
	const char *line = strstr(stats, "now ts:");
	uint64_t whole;
	char *end;

	if (!line)
		return 0;
	whole = strtoull(line + strlen("now ts:"), &end, 10);
	if (*end != '.')
		return whole;
	return whole * NS_PER_SECOND + strtoull(end + 1, NULL, 10) * 1000;
}

struct error *ring_stats_read(const struct tracefs *tracefs, const char *instance, int cpu,
			      struct ring_stats *stats)
{
	auto_arena struct arena *arena = arena_new();
	const char *file = arena_printf(arena, "per_cpu/cpu%d/stats", cpu);
	char *text;

	TRY(tracefs_read(tracefs, arena, instance_path(arena, instance, file), &text));
	*stats = (struct ring_stats){
		.entries = number_after(text, "entries:"),
		.read = number_after(text, "\nread events:"),
		.overwritten = number_after(text, "\noverrun:"),
		.dropped = number_after(text, "\ndropped events:") +
			   number_after(text, "\ncommit overrun:"),
		.now = now_parse(text),
	};
	return NULL;
}

struct ring_stats buffer_stats(const struct tracefs *tracefs, const char *instance)
{
	auto_arena struct arena *arena = arena_new();
	struct ring_stats stats, sum = { 0 };
	int_list cpus = { 0 };

	error_drop(rings_choose(tracefs, arena, &(int_list){ 0 }, &cpus));
	vector_each(cpu, &cpus) {
		if (error_drop(ring_stats_read(tracefs, instance, *cpu, &stats)))
			continue;
		sum.entries += stats.entries;
		sum.read += stats.read;
		sum.overwritten += stats.overwritten;
		sum.dropped += stats.dropped;
	}
	return sum;
}

uint64_t buffer_entries(const struct tracefs *tracefs, const char *instance)
{
	return buffer_stats(tracefs, instance).entries;
}

bool top_level_has_only_markers(const struct tracefs *tracefs, uint64_t skipped)
{
	auto_arena struct arena *arena = arena_new();
	auto_free char *line = NULL;
	size_t capacity = 0;
	uint64_t count = 0;
	bool is_known = true;
	FILE *file;
	int fd;

	/* With this option, and before 5.7 where it is missing, a reader stops the recording. */
	if (*tracefs_peek(tracefs, arena, NULL, "options/pause-on-trace") != '0' ||
	    error_drop(tracefs_open(tracefs, "trace", O_RDONLY, &fd)))
		return false;
	file = fdopen(fd, "r");
	if (!file) {
		close(fd);
		return false;
	}
	while (is_known && getline(&line, &capacity, file) > 0)
		if (text_matches(RECORD_LINE, line))
			is_known = ++count <= MARKER_SEARCH_LIMIT && !interrupt_insisted() &&
				   (count <= skipped || strstr(line, ": tracing_mark_write"));
	is_known = is_known && count > skipped && feof(file);
	fclose(file);
	return is_known;
}
