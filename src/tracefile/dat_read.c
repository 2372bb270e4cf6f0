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
#include <sys/mman.h>
#include <sys/stat.h>

#include "dat_parser.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/event/decoder.h"

#define UNPACKED_SIZE_MAX (64 << 20) /* of all sections but the events */
#define LINE_LIMIT 1000000
/* The reader holds one page of each ring, all as large as the largest. */
#define PAGES_SIZE_MAX (64 << 20)

/* The pages of one instance. The list of its CPUs comes after it. */
struct data_section {
	uint64_t start, end;
	bool is_compressed;
	size_t rings_before;
};

static const char *text_take(struct parser *parser, struct cursor *in, size_t length_size)
{
	struct cursor bytes = block_take(parser, in, length_size);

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

static void formats_take(struct parser *parser, struct cursor *in, const char *system)
{
	for (uint32_t count = number_take(parser, in, 4); count && !in->failed; count--) {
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
		for (uint32_t count = number_take(parser, in, 4); count && !in->failed; count--) {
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

static void version_6_take(struct parser *parser, struct cursor *in)
{
	for (enum dat_option id = SECTION_HEADERS; id <= SECTION_TASK_NAMES; id++)
		section_take(parser, in, id);
	parser->cpu_count = number_take(parser, in, 4);
	if (in->left > sizeof("options  ") &&
	    memcmp(in->at, "options  ", sizeof("options  ")) == 0) {
		cursor_string(in);
		dat_options_take(parser, in);
	}
	dat_old_rings_take(parser, in, "");
}

static bool body_take(struct parser *parser, struct cursor body, enum dat_option id,
		      bool is_compressed)
{
	auto_free char *plain = NULL;

	if (id != OPTION_DONE && id != OPTION_FTCTL_NOTES &&
	    (id < SECTION_HEADERS || id > SECTION_TASK_NAMES))
		return true;
	if (is_compressed) {
		size_t packed = number_take(parser, &body, 4), size = number_take(parser, &body, 4);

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
	parser->is_unpacked = is_compressed;
	if (id == OPTION_DONE)
		dat_options_take(parser, &body);
	else if (id == OPTION_FTCTL_NOTES)
		dat_notes_take(parser, &body);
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
	number_take(parser, in, 8);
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
		enum dat_option id = (enum dat_option)number_take(parser, in, 2);
		bool is_compressed = number_take(parser, in, 2) & SECTION_COMPRESSED;
		struct cursor body;

		cursor_take(in, 4);
		body = block_take(parser, in, 8);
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
	    data.start != parser->listed_section + SECTION_HEAD_SIZE &&
	    (header->damage || !*header->clock))
		dat_rings_recover(parser->arena, cursor_over(parser->file.at, data.end), data.start,
				  data.is_compressed, header);
	in->failed = !header->rings.count && (header->damage || !*header->clock);
}

/* The size of a long at the file's start is that of the program that wrote it. */
static struct error *word_size_take(struct dat_header *header, unsigned int writers_size,
				    const char *name)
{
	header->model.word_size = writers_size == 4 ? 4 : 8;
	return error_prefix(word_size_parse(header->header_page, &header->model.word_size),
			    "cannot read %s", name);
}

static struct error *header_parse(struct parser *parser, const char *name)
{
	struct dat_header *header = parser->header;
	struct cursor in = file_at(parser, DAT_MAGIC_LENGTH);
	const char *version = name_take(parser, &in), *place;
	unsigned int writers_size;

	header->model.is_big_endian = cursor_number(&in, 1);
	writers_size = cursor_number(&in, 1);
	header->page_size = number_take(parser, &in, 4);
	parser->is_version_7 = text_equal(version, "7");
	if (!in.failed && !parser->is_version_7 && !text_equal(version, "6"))
		return error_new("%s is a trace.dat of version %.8s, and ftctl reads 6 and 7", name,
				 version);
	if (parser->is_version_7)
		version_7_take(parser, &in);
	else
		version_6_take(parser, &in);
	vector_each(ring, &header->rings)
		ring->clock = ring->clock ?: parser->clock;
	dat_instance_clocks_correct(parser);
	limit_holds(parser,
		    howmany((uint64_t)parser->header->rings.count * dat_page_size(parser->header),
			    1 << 20),
		    PAGES_SIZE_MAX >> 20, "MiB in one page of each of its buffers");
	if (parser->refusal)
		return error_new("cannot read %s: %s", name, parser->refusal);
	if (!in.failed)
		return word_size_take(header, writers_size, name);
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
	if (fstat(fd, &status) != 0)
		return error_errno("cannot read %s", name);
	if ((uint64_t)status.st_size > PTRDIFF_MAX)
		return error_hint(
			error_new("%s has 2 GiB or more, which is too large for a 32-bit ftctl",
				  name),
			"read it on a 64-bit machine");
	image = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (image == MAP_FAILED)
		return error_errno("cannot read %s", name);
	error = header_parse(&(struct parser){ arena, cursor_over(image, status.st_size), header },
			     name);
	munmap(image, status.st_size);
	return error;
}
