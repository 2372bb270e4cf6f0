/* Finds the separate debug file of a stripped program. */
#include <libgen.h>
#include <zlib.h>

#include "ftctl/base/buffer.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_file.h"

/* A note's name and contents are each padded to four bytes. */
static const char *padded_take(struct cursor *notes, uint64_t size)
{
	const char *bytes = cursor_take(notes, size);

	cursor_take(notes, MIN(-size % 4, notes->left));
	return bytes;
}

static const char *hex_spell(struct arena *arena, const char *bytes, size_t size)
{
	auto_buffer struct buffer hex = { 0 };

	for (size_t i = 0; i < size; i++)
		buffer_printf(&hex, "%02x", (unsigned char)bytes[i]);
	return arena_strdup(arena, buffer_text(&hex));
}

const char *notes_build_id(struct arena *arena, struct cursor notes)
{
	while (notes.left && !notes.failed) {
		uint64_t name_size = cursor_number(&notes, 4);
		uint64_t size = cursor_number(&notes, 4);
		uint64_t type = cursor_number(&notes, 4);
		const char *name = padded_take(&notes, name_size);
		const char *id = padded_take(&notes, size);

		if (!notes.failed && size && type == NT_GNU_BUILD_ID &&
		    name_size == sizeof(ELF_NOTE_GNU) && memcmp(name, ELF_NOTE_GNU, name_size) == 0)
			return hex_spell(arena, id, size);
	}
	return "";
}

const char *elf_build_id(const struct elf_file *elf)
{
	struct cursor notes = elf_section_bytes(elf, ".note.gnu.build-id");

	/* A kernel has all its notes in one section. */
	if (!notes.left)
		notes = elf_section_bytes(elf, ".notes");
	return notes_build_id(elf->arena, notes);
}

bool elf_has_dwarf(const struct elf_file *elf)
{
	return elf_section(elf, ".debug_info", NULL) || elf_section(elf, ".zdebug_info", NULL);
}

/* A leading + is bpftrace's way to ask for the check that every candidate gets here. */
static void given_candidates_add(const struct elf_file *elf, const char *own_folder, const char *id,
				 const char *link, string_list *paths)
{
	const char *name = text_last_part(elf->place.name, '/');
	struct arena *arena = elf->arena;

	vector_each(given, &elf->debug_folders) {
		const char *folder = text_skip(*given, "+");

		if (*folder != '/')
			folder = arena_printf(arena, "%s/%s", own_folder, folder);
		if (strlen(id) > 2)
			strings_printf(arena, paths, "%s/.build-id/%.2s/%s.debug", folder, id,
				       id + 2);
		if (link)
			strings_printf(arena, paths, "%s/%s", folder, text_last_part(link, '/'));
		strings_printf(arena, paths, "%s/%s.debug", folder, name);
		strings_printf(arena, paths, "%s/%s", folder, name);
	}
}

static string_list candidates_list(const struct elf_file *elf, const char *id, const char *link)
{
	struct arena *arena = elf->arena;
	auto_free char *real = elf->place.root ? NULL : realpath(elf->place.path, NULL);
	const char *folder = dirname(arena_strdup(arena, real ?: elf->place.name));
	string_list paths = { 0 };

	given_candidates_add(elf, folder, id, link, &paths);
	if (strlen(id) > 2)
		strings_printf(arena, &paths, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2);
	if (link && *link == '/') {
		vector_push(arena, &paths, link);
	} else if (link) {
		strings_printf(arena, &paths, "%s/%s", folder, link);
		strings_printf(arena, &paths, "%s/.debug/%s", folder, link);
		strings_printf(arena, &paths, DEBUG_FOLDER "%s/%s", folder, link);
	}
	return paths;
}

/* A debug file of another build would give wrong addresses, so it must prove itself. */
static struct elf_file *candidate_open(const struct elf_file *elf, struct file_place place,
				       const char *id, uint64_t checksum)
{
	struct elf_file *debug;

	if (error_drop(elf_open_debug(elf->arena, place, &debug)))
		return NULL;
	if (debug->size == elf->size && memcmp(debug->image, elf->image, elf->size) == 0)
		return NULL;
	if (*id)
		return text_equal(elf_build_id(debug), id) ? debug : NULL;
	return crc32_z(0, (const Bytef *)debug->image, debug->size) == checksum ? debug : NULL;
}

static struct elf_file *linked_file_find(const struct elf_file *elf, const char *id,
					 const char *link, uint64_t checksum)
{
	const char *root = elf->place.root;
	string_list paths = candidates_list(elf, id, link);
	struct elf_file *debug = NULL;

	vector_each(path, &paths) {
		const char *rooted = arena_printf(elf->arena, "%s%s", root ?: "", *path);

		if (!debug && root)
			debug = candidate_open(elf, (struct file_place){ *path, rooted, root }, id,
					       checksum);
		if (!debug)
			debug = candidate_open(elf, (struct file_place){ *path, *path }, id,
					       checksum);
	}
	return debug;
}

static struct elf_file *debug_file_find(const struct elf_file *elf)
{
	struct cursor section = elf_section_bytes(elf, ".gnu_debuglink");
	const char *link = cursor_string(&section);
	uint64_t checksum = section.left >= 4 ? bytes_number(section.at + section.left - 4, 4) : 0;

	return linked_file_find(elf, elf_build_id(elf), link, checksum) ?: elf_mini_debug_file(elf);
}

struct error *elf_supplement_find(const struct elf_file *holder, struct elf_file **supplement)
{
	struct cursor section = elf_section_bytes(holder, ".gnu_debugaltlink");
	const char *link = cursor_string(&section);

	*supplement = NULL;
	/* libdw 0.188 looks up such references in the wrong file. */
	if (elf_section(holder, ".debug_sup", NULL))
		return error_new("the DWARF of %s has a part in another file, by .debug_sup, which "
				 "ftctl cannot read (run dwz without --dwarf-5)",
				 holder->place.name);
	if (!link)
		return NULL;
	*supplement = linked_file_find(
		holder, hex_spell(holder->arena, (const char *)section.at, section.left), link, 0);
	if (!*supplement)
		return error_new(
			"dwz moved a part of the DWARF of %s to %s, which is missing or of "
			"another build",
			holder->place.name, link);
	return NULL;
}

struct elf_file *elf_debug_file(struct elf_file *elf)
{
	if (!elf->debug_file_sought)
		elf->debug_file = debug_file_find(elf);
	elf->debug_file_sought = true;
	return elf->debug_file;
}
