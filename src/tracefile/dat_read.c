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
#include <sys/stat.h>

#include "dat_parser.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/event/decoder.h"

#define UNPACKED_SIZE_MAX (64 << 20) /* of all sections but the events */
#define LINE_LIMIT 1000000
/* The reader holds one page of each ring, all as large as the largest. */
#define PAGES_SIZE_MAX (64 << 20)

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

static bool section_is_read(enum dat_option id)
{
	return id == OPTION_DONE || id == OPTION_FTCTL_NOTES ||
	       (id >= SECTION_HEADERS && id <= SECTION_TASK_NAMES);
}

static bool body_take(struct parser *parser, struct cursor body, enum dat_option id,
		      bool is_compressed)
{
	auto_free char *plain = NULL;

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

/* As `>>` leaves it. */
static bool recording_follows(struct parser *parser, uint64_t offset)
{
	struct cursor in = file_window_at(&parser->elsewhere, offset);

	if (in.left < DAT_MAGIC_LENGTH || memcmp(in.at, DAT_MAGIC, DAT_MAGIC_LENGTH) != 0)
		return false;
	if (!parser->header->damage)
		parser->header->damage = arena_printf(
			parser->arena,
			"another recording starts at byte %" PRIu64 ", and is not read", offset);
	return true;
}

/* Returns where the next section starts. `data` is set if this one has pages. */
static uint64_t section_step(struct parser *parser, uint64_t offset, struct data_section *data)
{
	struct dat_header *header = parser->header;
	struct cursor in = file_window_at(&parser->file, offset);
	enum dat_option id = (enum dat_option)number_take(parser, &in, 2);
	bool is_compressed = number_take(parser, &in, 2) & SECTION_COMPRESSED;
	uint64_t start = offset + SECTION_HEAD_SIZE, end = parser->file.file_size, size;
	const char *fault = NULL;

	cursor_take(&in, 4);
	size = number_take(parser, &in, 8);
	if (in.failed || size > end - start)
		fault = "cut short";
	else
		end = start + size;
	if (id == OPTION_BUFFER)
		*data = (struct data_section){ start, end, is_compressed, header->rings.count };
	if (!fault && section_is_read(id)) {
		if (size > in.left)
			parser->refusal = "it has a section that is too large for a 32-bit ftctl";
		else if (!body_take(parser, cursor_over(in.at, size), id, is_compressed))
			fault = "damaged";
	}
	if (fault && !header->damage && !recording_follows(parser, offset))
		header->damage = arena_printf(
			parser->arena, "the section at byte %" PRIu64 " is %s", offset, fault);
	return end;
}

/*
 * The sections are read as they lie, so that a file that has lost its end is still of use. Returns
 * whether it is.
 */
static bool sections_take(struct parser *parser, uint64_t offset)
{
	struct dat_header *header = parser->header;
	struct data_section data = { 0 };

	while (offset < parser->file.file_size && !parser->refusal)
		offset = section_step(parser, offset, &data);
	if (data.start && data.start < data.end && data.rings_before == header->rings.count &&
	    data.start != parser->listed_section + SECTION_HEAD_SIZE &&
	    (header->damage || !*header->clock))
		dat_rings_recover(parser->arena, &parser->file, &data, header);
	return header->rings.count || (!header->damage && *header->clock);
}

static void compression_take(struct parser *parser, struct cursor *in)
{
	const char *compression = name_take(parser, in);

	cursor_string(in);
	number_take(parser, in, 8);
	if (text_equal(compression, "zstd"))
		parser->header->compression = DAT_ZSTD;
	else if (text_equal(compression, "zlib"))
		parser->header->compression = DAT_ZLIB;
	else if (!text_equal(compression, "none") && !in->failed)
		parser->refusal = arena_printf(
			parser->arena, "it is compressed with %s, and ftctl knows zstd and zlib",
			compression);
}

static uint64_t rings_end(const struct dat_header *header)
{
	uint64_t end = DAT_MAGIC_LENGTH;

	vector_each(ring, &header->rings)
		end = MAX(end, ring->offset + ring->size);
	return end;
}

/* Whether it has several LFs, and a CR before each. */
static bool has_added_crs(struct cursor in)
{
	size_t count = 0;

	for (size_t i = 1; i < in.left; i++) {
		if (in.at[i] == '\n' && in.at[i - 1] != '\r')
			return false;
		count += in.at[i] == '\n';
	}
	return count > 2;
}

static struct error *broken_error(struct parser *parser, const char *name, uint64_t offset)
{
	const char *place = arena_printf(parser->arena, "it breaks near byte %" PRIu64, offset);

	if (has_added_crs(file_window_at(&parser->file, 0)))
		return error_hint(
			error_new("%s is damaged: each LF in it has got a CR, as from a terminal",
				  name),
			"copy it as it is, with scp or `adb pull`");
	return error_new("%s has %" PRIu64
			 " bytes, and is cut short or damaged before its events: %s",
			 name, parser->file.file_size, parser->header->damage ?: place);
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
	struct cursor in = file_window_at(&parser->file, 0);
	const char *start = in.at, *version;
	unsigned int writers_size;
	uint64_t offset;

	cursor_take(&in, DAT_MAGIC_LENGTH);
	version = name_take(parser, &in);
	header->model.is_big_endian = cursor_number(&in, 1);
	writers_size = cursor_number(&in, 1);
	header->page_size = number_take(parser, &in, 4);
	parser->is_version_7 = text_equal(version, "7");
	if (!in.failed && !parser->is_version_7 && !text_equal(version, "6"))
		return error_new("%s is a trace.dat of version %.8s, and ftctl reads 6 and 7", name,
				 version);
	if (parser->is_version_7)
		compression_take(parser, &in);
	else
		version_6_take(parser, &in);
	offset = in.at - start;
	if (!in.failed && parser->is_version_7)
		in.failed = !sections_take(parser, offset);
	else if (!in.failed)
		recording_follows(parser, rings_end(header));
	vector_each(ring, &header->rings)
		ring->clock = ring->clock ?: parser->clock;
	dat_instance_clocks_correct(parser);
	limit_holds(parser,
		    howmany((uint64_t)parser->header->rings.count * dat_page_size(parser->header),
			    1 << 20),
		    PAGES_SIZE_MAX >> 20, "MiB in one page of each of its buffers");
	errno = parser->file.error ?: parser->elsewhere.error;
	if (errno)
		return error_errno("cannot read %s", name);
	if (parser->refusal)
		return error_new("cannot read %s: %s", name, parser->refusal);
	if (in.failed)
		return broken_error(parser, name,
				    parser->is_version_7 ? parser->file.file_size : offset);
	return word_size_take(header, writers_size, name);
}

struct error *dat_header_read(struct arena *arena, int fd, const char *name,
			      struct dat_header *header)
{
	struct parser parser = { arena, .header = header };
	struct error *error;
	struct stat status;

	*header = (struct dat_header){ 0, "", "", "", arena_strdup(arena, ""), "", "" };
	if (fstat(fd, &status) != 0)
		return error_errno("cannot read %s", name);
	parser.file = parser.elsewhere = (struct file_window){ fd, status.st_size };
	error = header_parse(&parser, name);
	file_window_release(&parser.file);
	file_window_release(&parser.elsewhere);
	return error;
}
