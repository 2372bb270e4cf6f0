/* Finds the separate debug file of a stripped program. */
#include <libgen.h>
#include <zlib.h>

#include "ftctl/base/buffer.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_file.h"

#define DEBUG_FOLDER "/usr/lib/debug"
#define BUILD_ID_NOTE_HEADER 16

/* In hexadecimal; "" if the file has none. */
static const char *build_id(const struct elf_file *elf)
{
	struct cursor note = elf_section_bytes(elf, ".note.gnu.build-id");
	auto_buffer struct buffer hex = { 0 };

	cursor_take(&note, BUILD_ID_NOTE_HEADER);
	while (note.left && !note.failed)
		buffer_printf(&hex, "%02x", (unsigned int)cursor_number(&note, 1));
	return arena_strdup(elf->arena, buffer_text(&hex));
}

static string_list candidates_list(const struct elf_file *elf, const char *id, const char *link)
{
	struct arena *arena = elf->arena;
	auto_free char *real = elf->place.root ? NULL : realpath(elf->place.path, NULL);
	const char *folder = dirname(arena_strdup(arena, real ?: elf->place.name));
	string_list paths = { 0 };

	if (strlen(id) > 2)
		strings_printf(arena, &paths, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2);
	if (link) {
		strings_printf(arena, &paths, "%s/%s", folder, link);
		strings_printf(arena, &paths, "%s/.debug/%s", folder, link);
		strings_printf(arena, &paths, DEBUG_FOLDER "%s/%s", folder, link);
	}
	return paths;
}

/* A debug file of another build would give wrong addresses, so it must prove itself. */
static struct elf_file *candidate_open(const struct elf_file *elf, const char *path, const char *id,
				       uint64_t checksum)
{
	struct elf_file *debug;

	if (error_drop(elf_open(elf->arena, (struct file_place){ path, path, NULL }, &debug)))
		return NULL;
	if (debug->size == elf->size && memcmp(debug->image, elf->image, elf->size) == 0)
		return NULL;
	if (*id)
		return text_equal(build_id(debug), id) ? debug : NULL;
	return crc32_z(0, (const Bytef *)debug->image, debug->size) == checksum ? debug : NULL;
}

static struct elf_file *debug_file_find(const struct elf_file *elf)
{
	struct cursor section = elf_section_bytes(elf, ".gnu_debuglink");
	const char *id = build_id(elf), *link = cursor_string(&section);
	uint64_t checksum = section.left >= 4 ? bytes_number(section.at + section.left - 4, 4) : 0;
	string_list paths = candidates_list(elf, id, link);
	struct elf_file *debug = NULL;

	vector_each(path, &paths) {
		const char *rooted = arena_printf(elf->arena, "%s%s", elf->place.root ?: "", *path);

		if (!debug && elf->place.root)
			debug = candidate_open(elf, rooted, id, checksum);
		if (!debug)
			debug = candidate_open(elf, *path, id, checksum);
	}
	return debug;
}

struct elf_file *elf_debug_file(struct elf_file *elf)
{
	if (!elf->debug_file_sought)
		elf->debug_file = debug_file_find(elf);
	elf->debug_file_sought = true;
	return elf->debug_file;
}
