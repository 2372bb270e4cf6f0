/*
 * Reads the header of a trace.dat file. Both versions hold the same things:
 *
 *   version 6    page layout, formats, symbols, constants, names of tasks, options, the list of
 *                CPUs, and then the pages; each part must be parsed to find the next
 *   version 7    sections, each with an id, flags and a size, and perhaps compressed; the list of
 *                CPUs is an option, in a section after the pages
 *
 * The file may be cut or damaged anywhere. A read past a cursor's end only sets `failed`. `damage`
 * says what is wrong with a file that is still of use, and `refusal` why one is not read at all.
 */
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "dat_private.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/event/decoder.h"

#define UNPACKED_SIZE_MAX (64 << 20) /* of all sections but the events */
#define SECTION_HEAD_SIZE 16
#define SECTION_COMPRESSED 1
#define PACKED_NOTES_SIZE_MAX (8 << 20)
#define RING_LIMIT 65536
#define INSTANCE_LIMIT 1024
#define LINE_LIMIT 1000000
/* The reader holds one page of each ring, all as large as the largest. */
#define PAGES_SIZE_MAX (64 << 20)

struct parser {
	struct arena *arena;
	struct cursor file;
	struct dat_header *header;
	bool is_version_7;
	uint32_t cpu_count;
	size_t unpacked_size, system_count, instance_count;
	const char *refusal;
};

/* The pages of one instance. The list of its CPUs comes after it. */
struct data_section {
	uint64_t start, end;
	bool is_compressed;
	size_t rings_before;
};

static bool limit_holds(struct parser *parser, uint64_t count, int limit, const char *what)
{
	if (count > (uint64_t)limit && !parser->refusal)
		parser->refusal = arena_printf(parser->arena, "it has over %d %s", limit, what);
	return !parser->refusal;
}

static struct cursor file_at(const struct parser *parser, uint64_t offset)
{
	struct cursor at = parser->file;

	cursor_take(&at, offset);
	return at;
}

static struct cursor block_take(struct cursor *in, size_t length_size)
{
	uint64_t size = cursor_number(in, length_size);
	const char *bytes = cursor_take(in, size);

	return bytes && !in->failed ? cursor_over(bytes, size) : (struct cursor){ "", 0, true };
}

static const char *text_take(struct parser *parser, struct cursor *in, size_t length_size)
{
	struct cursor bytes = block_take(in, length_size);

	return arena_strndup(parser->arena, bytes.at, bytes.left);
}

/* Each line of these becomes an entry of a table. */
static const char *lines_take(struct parser *parser, struct cursor *in, size_t length_size,
			      const char *what)
{
	const char *text = text_take(parser, in, length_size);
	size_t count = 0;

	for (const char *at = text; count <= LINE_LIMIT && (at = strchr(at, '\n')); at++)
		count++;
	limit_holds(parser, count, LINE_LIMIT, what);
	return text;
}

static const char *name_take(struct parser *parser, struct cursor *in)
{
	return arena_strndup(parser->arena, cursor_string(in) ?: "", NAME_MAX);
}

static void formats_take(struct parser *parser, struct cursor *in, const char *system)
{
	for (uint32_t count = cursor_number(in, 4); count && !in->failed; count--) {
		vector_push(parser->arena, &parser->header->formats,
			    (struct dat_format){ system, text_take(parser, in, 8) });
		in->failed |= !limit_holds(parser, parser->header->formats.count, EVENT_ID_COUNT,
					   "formats");
	}
}

static void section_take(struct parser *parser, struct cursor *in, enum dat_option id)
{
	struct dat_header *header = parser->header;

	switch (id) {
	case SECTION_HEADERS:
		in->failed |= !text_equal(name_take(parser, in), "header_page");
		header->header_page = text_take(parser, in, 8);
		cursor_string(in);
		header->header_event = text_take(parser, in, 8);
		break;
	case SECTION_TRACER_FORMATS:
		formats_take(parser, in, "ftrace");
		break;
	case SECTION_FORMATS:
		for (uint32_t count = cursor_number(in, 4); count && !in->failed; count--) {
			formats_take(parser, in, name_take(parser, in));
			in->failed |= ++parser->system_count > EVENT_ID_COUNT;
		}
		break;
	case SECTION_SYMBOLS:
		header->symbols = lines_take(parser, in, 4, "symbols");
		break;
	case SECTION_CONSTANTS:
		header->constants = lines_take(parser, in, 4, "constant strings");
		break;
	default:
		header->task_names = lines_take(parser, in, 8, "names of tasks");
	}
}

static void ring_take(struct parser *parser, struct cursor *in, struct dat_ring ring)
{
	ring.offset = cursor_number(in, 8);
	ring.size = cursor_number(in, 8);
	in->failed |= ring.page_size < 64 || ring.page_size > DAT_PAGE_SIZE_MAX || ring.cpu < 0 ||
		      ring.cpu >= CPU_LIMIT;
	if (!in->failed && ring.size &&
	    limit_holds(parser, parser->header->rings.count + 1, RING_LIMIT, "buffers"))
		vector_push(parser->arena, &parser->header->rings, ring);
}

static void old_rings_take(struct parser *parser, struct cursor *in, const char *instance)
{
	const char *kind = name_take(parser, in);

	if (text_after(kind, "latency"))
		parser->refusal = "it holds a latency tracer's text, and no events";
	in->failed |= !text_equal(kind, "flyrecord");
	for (uint32_t cpu = 0; cpu < parser->cpu_count && !in->failed; cpu++)
		ring_take(parser, in,
			  (struct dat_ring){ instance, (int)cpu,
					     .page_size = parser->header->page_size });
}

static void buffer_take(struct parser *parser, struct cursor *in)
{
	struct cursor data = file_at(parser, cursor_number(in, 8));
	struct dat_ring ring = { name_take(parser, in) };

	if (!limit_holds(parser, ++parser->instance_count, INSTANCE_LIMIT, "instances"))
		return;
	if (!parser->is_version_7) {
		old_rings_take(parser, &data, ring.instance);
		if (data.failed)
			parser->header->damage = arena_printf(
				parser->arena, "the instance %s is missing", ring.instance);
		return;
	}
	parser->header->clock = name_take(parser, in);
	ring.page_size = cursor_number(in, 4);
	ring.is_compressed = cursor_number(&data, 4) >> 16 & SECTION_COMPRESSED;
	for (uint32_t count = cursor_number(in, 4); count && !in->failed; count--) {
		ring.cpu = (int)cursor_number(in, 4);
		ring_take(parser, in, ring);
	}
}

static void option_take(struct parser *parser, struct cursor *in, enum dat_option id)
{
	struct dat_header *header = parser->header;
	auto_free char *text = memory_new(in->left + 1);

	memcpy(text, in->at, in->left);
	switch (id) {
	case OPTION_DATE:
	case OPTION_OFFSET:
		header->time_offset =
			(int64_t)(header->time_offset +
				  strtoull(text, NULL, 0) * (id == OPTION_DATE ? 1000 : 1));
		break;
	case OPTION_STATISTICS:
		if (limit_holds(parser, header->statistics.count + 1, RING_LIMIT, "buffers"))
			vector_push(parser->arena, &header->statistics,
				    arena_strdup(parser->arena, text));
		break;
	case OPTION_BUFFER:
		buffer_take(parser, in);
		break;
	case OPTION_TICKS:
		header->time_multiplier = cursor_number(in, 4);
		header->time_shift = cursor_number(in, 4) % 64;
		break;
	case OPTION_TEXT_BUFFER:
		parser->refusal = "it holds a latency tracer's text, and no events";
		break;
	case OPTION_FTCTL_NOTES:
		/* ftctl writes version 6, where the file's size bounds them. */
		if (parser->is_version_7 &&
		    !limit_holds(parser, howmany(in->left, 1 << 20), PACKED_NOTES_SIZE_MAX >> 20,
				 "MiB of notes"))
			break;
		header->notes = cursor_over(arena_copy(parser->arena, in->at, in->left), in->left);
		break;
	default:
		break;
	}
}

static void options_take(struct parser *parser, struct cursor *in)
{
	for (enum dat_option id; (id = (enum dat_option)cursor_number(in, 2)) != OPTION_DONE &&
				 !in->failed && !parser->refusal;) {
		struct cursor option = block_take(in, 4);

		if (!option.failed)
			option_take(parser, &option, id);
		in->failed |= option.failed;
	}
}

static void version_6_take(struct parser *parser, struct cursor *in)
{
	for (enum dat_option id = SECTION_HEADERS; id <= SECTION_TASK_NAMES; id++)
		section_take(parser, in, id);
	parser->cpu_count = cursor_number(in, 4);
	if (in->left > sizeof("options  ") &&
	    memcmp(in->at, "options  ", sizeof("options  ")) == 0) {
		cursor_string(in);
		options_take(parser, in);
	}
	old_rings_take(parser, in, "");
}

static bool body_take(struct parser *parser, struct cursor body, enum dat_option id,
		      bool is_compressed)
{
	auto_free char *plain = NULL;

	if (id != OPTION_DONE && (id < SECTION_HEADERS || id > SECTION_TASK_NAMES))
		return true;
	if (is_compressed) {
		size_t packed = cursor_number(&body, 4), size = cursor_number(&body, 4);

		if (body.failed || packed > body.left || size > UNPACKED_SIZE_MAX)
			return false;
		parser->unpacked_size += size;
		if (!limit_holds(parser, howmany(parser->unpacked_size, 1 << 20),
				 UNPACKED_SIZE_MAX >> 20, "MiB of formats, symbols and options"))
			return false;
		plain = memory_new(size + 1);
		if (size && !dat_decompress(parser->header->compression,
					    cursor_over(body.at, packed), plain, size))
			return false;
		body = cursor_over(plain, size);
	}
	if (id == OPTION_DONE)
		options_take(parser, &body);
	else if (body.left)
		section_take(parser, &body, id);
	return !body.failed;
}

/* The sections are read as they lie, so that a file that has lost its end is still of use. */
static void version_7_take(struct parser *parser, struct cursor *in)
{
	struct dat_header *header = parser->header;
	const char *compression = name_take(parser, in);
	struct data_section data = { 0 };

	cursor_string(in);
	cursor_number(in, 8);
	if (text_equal(compression, "zstd"))
		header->compression = DAT_ZSTD;
	else if (text_equal(compression, "zlib"))
		header->compression = DAT_ZLIB;
	else if (!text_equal(compression, "none") && !in->failed)
		parser->refusal = arena_printf(
			parser->arena, "it is compressed with %s, and ftctl knows zstd and zlib",
			compression);
	while (in->left && !in->failed && !parser->refusal) {
		uint64_t offset = in->at - parser->file.at;
		enum dat_option id = (enum dat_option)cursor_number(in, 2);
		bool is_compressed = cursor_number(in, 2) & SECTION_COMPRESSED;
		struct cursor body;

		cursor_take(in, 4);
		body = block_take(in, 8);
		if (id == OPTION_BUFFER) {
			data = (struct data_section){ offset + SECTION_HEAD_SIZE, 0, is_compressed,
						      header->rings.count };
			data.end = body.failed ? parser->file.left : data.start + body.left;
		}
		if ((body.failed || !body_take(parser, body, id, is_compressed)) && !header->damage)
			header->damage =
				arena_printf(parser->arena, "the section at byte %" PRIu64 " is %s",
					     offset, body.failed ? "cut short" : "damaged");
	}
	if (data.start && data.start < data.end && data.rings_before == header->rings.count &&
	    (header->damage || !*header->clock))
		dat_rings_recover(parser->arena, cursor_over(parser->file.at, data.end), data.start,
				  data.is_compressed, header);
	in->failed = !header->rings.count && (header->damage || !*header->clock);
}

static struct error *header_parse(struct parser *parser, const char *name)
{
	struct cursor in = file_at(parser, DAT_MAGIC_LENGTH);
	const char *version = name_take(parser, &in), *place;
	bool is_big_endian = cursor_number(&in, 1);
	unsigned int word_size = cursor_number(&in, 1);

	parser->header->page_size = cursor_number(&in, 4);
	parser->is_version_7 = text_equal(version, "7");
	if (!in.failed && !parser->is_version_7 && !text_equal(version, "6"))
		return error_new("%s is a trace.dat of version %.8s, and ftctl reads 6 and 7", name,
				 version);
	if (!in.failed && is_big_endian)
		return error_new("%s comes from a big-endian machine, which ftctl cannot read",
				 name);
	if (parser->is_version_7)
		version_7_take(parser, &in);
	else
		version_6_take(parser, &in);
	parser->header->model.word_size = word_size == 4 ? 4 : 8;
	if (!in.failed)
		TRY(error_prefix(word_size_parse(parser->header->header_page,
						 &parser->header->model.word_size),
				 "cannot read %s", name));
	limit_holds(parser,
		    howmany(parser->header->rings.count * dat_page_size(parser->header), 1 << 20),
		    PAGES_SIZE_MAX >> 20, "MiB in one page of each of its buffers");
	if (parser->refusal)
		return error_new("cannot read %s: %s", name, parser->refusal);
	if (!in.failed)
		return NULL;
	place = arena_printf(parser->arena, "it breaks near byte %td", in.at - parser->file.at);
	return error_new("%s has %zu bytes, and is cut short or damaged before its events: %s",
			 name, parser->file.left, parser->header->damage ?: place);
}

struct error *dat_header_read(struct arena *arena, int fd, const char *name,
			      struct dat_header *header)
{
	struct error *error;
	struct stat status;
	void *image;

	*header = (struct dat_header){ 0, "", "", "", arena_strdup(arena, ""), "", "" };
	if (fstat(fd, &status) != 0 ||
	    (image = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)) == MAP_FAILED)
		return error_errno("cannot read %s", name);
	error = header_parse(&(struct parser){ arena, cursor_over(image, status.st_size), header },
			     name);
	munmap(image, status.st_size);
	return error;
}
