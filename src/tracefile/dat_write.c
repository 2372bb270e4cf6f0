/*
 * Writes the header of a trace.dat file. Every trace-cmd reads version 6. Version 7 has the same
 * parts as sections, which can be compressed. They all come before the pages here, so that a pipe
 * can take the file, and one that is cut still lists its CPUs:
 *
 *   six sections    page layout, formats, symbols, constants and names of tasks; compressed
 *   notes           a section: in version 7, `trace-cmd convert` fails at an unknown option
 *   options         statistics, and where all those sections and each CPU's pages are
 *   strings         what the sections are called
 *   pages           for each CPU a count of chunks, and the chunks
 */
#include <zstd.h>

#include "dat_private.h"
#include "ftctl/base/text.h"
#include "ftctl/event/clock.h"

static void number_add(struct buffer *out, uint64_t value, size_t size)
{
	buffer_add(out, &value, size);
}

static void name_add(struct buffer *out, const char *name)
{
	buffer_add(out, name, strlen(name) + 1);
}

static void text_add(struct buffer *out, const char *text, size_t length_size)
{
	number_add(out, strlen(text), length_size);
	buffer_add_text(out, text);
}

static void option_add(struct buffer *out, enum dat_option id, const char *data, size_t size)
{
	number_add(out, id, 2);
	number_add(out, size, 4);
	buffer_add(out, size ? data : "", size);
}

static void formats_add(struct buffer *out, const struct dat_header *header, const char *system)
{
	size_t count = 0;

	vector_each(format, &header->formats)
		if (text_equal(format->system, system))
			count++;
	number_add(out, count, 4);
	vector_each(format, &header->formats)
		if (text_equal(format->system, system))
			text_add(out, format->text, 8);
}

static void systems_add(struct arena *arena, struct buffer *out, const struct dat_header *header)
{
	string_list systems = { 0 };

	vector_each(format, &header->formats)
		if (!text_equal(format->system, "ftrace"))
			strings_add_once(arena, &systems, format->system);
	number_add(out, systems.count, 4);
	vector_each(system, &systems) {
		name_add(out, *system);
		formats_add(out, header, *system);
	}
}

/* The table has a row for every CPU up to the last, and the rings are in order of CPU. */
static void rings_add(struct buffer *out, struct dat_header *header, size_t cpu_count)
{
	uint64_t offset = roundup(out->length + 16 * cpu_count + 8 + strlen(header->clock),
				  header->page_size);
	uint64_t start = offset;
	struct dat_ring *ring = header->rings.items;

	for (size_t cpu = 0; cpu < cpu_count; cpu++) {
		bool is_present = (size_t)ring->cpu == cpu;

		number_add(out, offset, 8);
		number_add(out, is_present ? ring->size : 0, 8);
		if (is_present) {
			ring->offset = offset;
			offset += ring++->size;
		}
	}
	text_add(out, header->clock, 8);
	buffer_add_repeated(out, '\0', start - out->length);
}

/* A name can hold a line break, and trace-cmd stops at a line without an id and a name. */
static const char *task_names_clean(struct arena *arena, const char *text)
{
	string_list lines = text_split(arena, text, "\n");
	auto_buffer struct buffer kept = { 0 };

	vector_each(line, &lines) {
		const char *name = *line + strspn(*line, "0123456789");

		if (name > *line && *name == ' ' && *text_skip_blanks(name))
			buffer_printf(&kept, "%s\n", *line);
	}
	return arena_strdup(arena, buffer_text(&kept));
}

static void part_add(struct arena *arena, struct buffer *out, const struct dat_header *header,
		     enum dat_option id)
{
	switch (id) {
	case SECTION_HEADERS:
		name_add(out, "header_page");
		text_add(out, header->header_page, 8);
		name_add(out, "header_event");
		text_add(out, header->header_event, 8);
		break;
	case SECTION_TRACER_FORMATS:
		formats_add(out, header, "ftrace");
		break;
	case SECTION_FORMATS:
		systems_add(arena, out, header);
		break;
	case SECTION_SYMBOLS:
		text_add(out, header->symbols, 4);
		break;
	case SECTION_CONSTANTS:
		text_add(out, header->constants, 4);
		break;
	default:
		text_add(out, task_names_clean(arena, header->task_names), 8);
	}
}

static void statistics_add(struct buffer *out, const struct dat_header *header)
{
	vector_each(text, &header->statistics)
		option_add(out, OPTION_STATISTICS, *text, strlen(*text) + 1);
}

static size_t cpu_count_of(const struct dat_header *header)
{
	return header->rings.items[header->rings.count - 1].cpu + 1;
}

static void version_6_add(struct arena *arena, struct buffer *out, struct dat_header *header)
{
	for (enum dat_option id = SECTION_HEADERS; id <= SECTION_TASK_NAMES; id++)
		part_add(arena, out, header, id);
	number_add(out, cpu_count_of(header), 4);
	name_add(out, "options  ");
	option_add(out, OPTION_CLOCK, "", 0);
	statistics_add(out, header);
	option_add(out, OPTION_FTCTL_NOTES, header->notes.at, header->notes.left);
	number_add(out, OPTION_DONE, 2);
	name_add(out, "flyrecord");
	rings_add(out, header, cpu_count_of(header));
}

void dat_chunk_add(struct buffer *out, const char *plain, size_t size)
{
	size_t room = ZSTD_compressBound(size);
	size_t packed = ZSTD_compress(buffer_reserve(out, CHUNK_HEAD_SIZE + room) + CHUNK_HEAD_SIZE,
				      room, plain, size, 1);

	/* With that much room, nothing else can fail. */
	if (ZSTD_isError(packed))
		memory_exhausted();
	memcpy(out->data + out->length, (uint32_t[]){ packed, size }, CHUNK_HEAD_SIZE);
	out->length += CHUNK_HEAD_SIZE + packed;
}

/* Each section is described by the file's one string, at offset 0. */
static void section_head_add(struct buffer *out, enum dat_option id, bool is_compressed,
			     uint64_t size)
{
	number_add(out, id, 2);
	number_add(out, is_compressed ? SECTION_COMPRESSED : 0, 2);
	number_add(out, 0, 4);
	number_add(out, size, 8);
}

/* Empties `body`, and returns where the section starts. */
static uint64_t section_add(struct buffer *out, enum dat_option id, bool is_compressed,
			    struct buffer *body)
{
	auto_buffer struct buffer packed = { 0 };
	const struct buffer *stored = is_compressed ? &packed : body;
	uint64_t start = out->length;

	if (is_compressed)
		dat_chunk_add(&packed, body->data, body->length);
	section_head_add(out, id, is_compressed, stored->length);
	buffer_add(out, stored->data, stored->length);
	body->length = 0;
	return start;
}

static void offset_option_add(struct buffer *out, enum dat_option id, uint64_t offset)
{
	option_add(out, id, (const char *)&offset, sizeof(offset));
}

/* Returns where the pages end, if their section is at `start`. Its own size does not depend on
 * that. */
static uint64_t buffer_option_add(struct arena *arena, struct buffer *out,
				  struct dat_header *header, uint64_t start)
{
	auto_buffer struct buffer option = { 0 };
	uint64_t offset = start + SECTION_HEAD_SIZE;
	size_t busy = 0;

	vector_each(ring, &header->rings)
		busy += ring->size > 0;
	number_add(&option, start, 8);
	name_add(&option, "");
	name_add(&option, clock_chosen(arena, header->clock) ?: header->clock);
	number_add(&option, header->page_size, 4);
	number_add(&option, busy, 4);
	vector_each(ring, &header->rings) {
		if (!ring->size)
			continue;
		number_add(&option, ring->cpu, 4);
		number_add(&option, offset, 8);
		number_add(&option, ring->size, 8);
		ring->offset = offset;
		offset += ring->size;
	}
	option_add(out, OPTION_BUFFER, option.data, option.length);
	return offset;
}

static void version_7_add(struct arena *arena, struct buffer *out, struct dat_header *header)
{
	static const char strings[] = "ftctl";
	auto_buffer struct buffer body = { 0 }, list = { 0 };
	uint64_t first, pages, end;
	uint32_t cpu_count = cpu_count_of(header);
	size_t pointer;

	name_add(out, "zstd");
	name_add(out, ZSTD_versionString());
	pointer = out->length;
	number_add(out, 0, 8);
	for (enum dat_option id = SECTION_HEADERS; id <= SECTION_TASK_NAMES; id++) {
		part_add(arena, &body, header, id);
		offset_option_add(&list, id, section_add(out, id, true, &body));
	}
	if (header->notes.left) {
		buffer_add(&body, header->notes.at, header->notes.left);
		section_add(out, OPTION_FTCTL_NOTES, body.length <= PACKED_NOTES_SIZE_MAX, &body);
	}
	statistics_add(&list, header);
	option_add(&list, OPTION_CPU_COUNT, (const char *)&cpu_count, sizeof(cpu_count));

	/* A trial gives the size of the rest of the list, and so the place of the pages. */
	buffer_option_add(arena, &body, header, 0);
	offset_option_add(&body, OPTION_DONE, 0);
	pages = out->length + SECTION_HEAD_SIZE + list.length + body.length + SECTION_HEAD_SIZE +
		sizeof(strings);
	end = buffer_option_add(arena, &list, header, pages);
	offset_option_add(&list, OPTION_DONE, 0);
	first = section_add(out, OPTION_DONE, false, &list);
	memcpy(out->data + pointer, &first, sizeof(first));
	section_head_add(out, SECTION_STRINGS, false, sizeof(strings));
	name_add(out, strings);
	section_head_add(out, OPTION_BUFFER, true, end - pages - SECTION_HEAD_SIZE);
}

void dat_header_write(struct arena *arena, struct dat_header *header, struct buffer *out)
{
	assert(header->rings.count && !out->length && header->compression != DAT_ZLIB);
	name_add(out, header->compression ? DAT_MAGIC "7" : DAT_MAGIC "6");
	number_add(out, 0, 1);
	number_add(out, header->model.word_size, 1);
	number_add(out, header->page_size, 4);
	if (header->compression)
		version_7_add(arena, out, header);
	else
		version_6_add(arena, out, header);
}
