#include "ftctl/tracefile/recording.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "dat_time.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/sink.h"
#include "ftctl/base/text.h"
#include "players.h"

static const char *constants_read(struct constants *self)
{
	return container_of(self, struct recording, constants)->header.constants;
}

/* A trace.dat file is not read from front to back, so a pipe's contents are saved first. */
static struct error *pipe_save(struct recording *recording)
{
	FILE *saved = tmpfile();
	struct sink *sink = arena_init(recording->arena, struct sink, .name = "a temporary file");

	if (!saved)
		return error_errno("cannot make a temporary file for %s", recording->name);
	sink->fd = dup(fileno(saved));
	fclose(saved);
	arena_defer_close(recording->arena, sink->fd);
	buffer_defer(recording->arena, &sink->buffer);
	buffer_add(&sink->buffer, recording->start.at, recording->start.left);
	for (ssize_t count = 1; count;) {
		count = read(recording->fd, buffer_reserve(&sink->buffer, BUFSIZ * 8), BUFSIZ * 8);
		if (count < 0)
			return error_errno("cannot read %s", recording->name);
		sink->buffer.length += count;
		TRY(sink_flush(sink));
	}
	recording->fd = sink->fd;
	return NULL;
}

static struct error *compression_check(const struct recording *recording, const char *path)
{
	static const struct {
		const char *start, *name, *reader;
	} kinds[] = {
		{ "\x1f\x8b", "gzip", "zcat" },
		{ "\3757zXZ", "xz", "xzcat" },
		{ "\x28\xb5\x2f\xfd", "zstd", "zstdcat" },
		{ "\x50\x2a\x4d\x18", "zstd", "zstdcat" }, /* as pzstd starts it */
		{ "BZh", "bzip2", "bzcat" },
		{ "\x04\x22\x4d\x18", "lz4", "lz4cat" },
		{ "\x02\x21\x4c\x18", "lz4", "lz4cat" }, /* its older format */
		{ "PK\x03\x04", "zip", "unzip -p" },
	};
	auto_buffer struct buffer word = { 0 };
	const char *start = recording->start.at;

	/* Of these only bzip2's start is text, as that of a task's name could be. */
	if (text_after(start, "BZh") && !text_after(start + 4, "1AY&SY"))
		return NULL;
	buffer_add_if(&word, *path == '-' && path[1], "./");
	escape_shell(&word, text_equal(path, "-") ? "FILE" : path);
	for (size_t i = 0; i < ARRAY_COUNT(kinds); i++)
		if (text_after(start, kinds[i].start))
			return error_hint(error_new("%s is compressed with %s", recording->name,
						    kinds[i].name),
					  "pipe it in, with - for the file: %s %s | ftctl report -",
					  kinds[i].reader, buffer_text(&word));
	return NULL;
}

struct error *recording_open(struct arena *arena, const char *path, struct recording **out)
{
	struct recording *recording = *out =
		arena_init(arena, struct recording, arena, "standard input", STDIN_FILENO);
	char *start = arena_alloc(arena, DAT_MAGIC_LENGTH + 1);
	size_t length = 0;

	recording->constants.read = constants_read;
	if (!text_equal(path, "-")) {
		recording->name = path;
		recording->fd = open(path, O_RDONLY | O_CLOEXEC);
		if (recording->fd < 0)
			return error_errno("cannot read %s", path);
		arena_defer_close(arena, recording->fd);
	}
	for (ssize_t count = 1; count && length < DAT_MAGIC_LENGTH; length += count) {
		count = read(recording->fd, start + length, DAT_MAGIC_LENGTH - length);
		if (count < 0)
			return error_errno("cannot read %s", recording->name);
	}
	recording->start = cursor_over(start, length);
	TRY(compression_check(recording, path));
	recording->is_text = !length || memcmp(start, DAT_MAGIC, length) != 0;
	recording->header.constants = recording->header.symbols = arena_strdup(arena, "");
	if (!recording->is_text && lseek(recording->fd, 0, SEEK_CUR) != DAT_MAGIC_LENGTH)
		TRY(pipe_save(recording));
	if (!recording->is_text)
		TRY(dat_header_read(arena, recording->fd, recording->name, &recording->header));
	vector_each(ring, &recording->header.rings)
		if (dat_ring_counts_ticks(&recording->header, ring))
			recording->tick_clock = ring->clock;
	recording->kallsyms = kallsyms_from_text(arena, recording->header.symbols);
	return NULL;
}

struct error *recording_play(struct recording *recording, struct consumer *consumer, uint64_t limit,
			     struct losses *losses)
{
	consumer->limit = limit;
	if (recording->is_text)
		TRY(text_play(recording, consumer, losses));
	else
		TRY(dat_play(recording, consumer, losses));
	losses->is_minimum |= recording->damage != NULL;
	TRY(consumer->finish(consumer, losses));
	if (recording->damage)
		return error_new("%s is damaged: %s", recording->name, recording->damage);
	return NULL;
}
