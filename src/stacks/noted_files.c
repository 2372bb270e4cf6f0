#include "noted_files.h"

#include <fts.h>
#include <sys/stat.h>
#include <zlib.h>

#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_lookup.h"
#include "ftctl/tracefile/dat.h"
#include "ftctl/types/dwarf.h"

#define TEXT_IDENTITY "text-"
/* Of those that one recording can have sought: each may stay open. */
#define FILE_LIMIT 256

/* What this machine has of one file of the recording. */
struct found_file {
	const char *identity, *path;
	struct elf_file *elf;	  /* the match with the most to say; or NULL */
	struct dwarf_file *dwarf; /* or NULL */
	const char *stranger; /* a file in the sysroot that has the name, and is another build */
	const char *problem;  /* why one that has the name cannot be read; or NULL */
};

struct noted_files {
	struct arena *arena;
	const char *sysroot;
	struct reporter *reporter;
	struct map by_note;
	struct map listed; /* the paths in the sysroot, by their last part */
	bool is_listed;
};

/* NULL if it has none. */
static const char *identity_of(const struct elf_file *elf)
{
	const char *id = elf_build_id(elf);
	struct cursor code;
	GElf_Shdr header;

	if (*id)
		return id;
	code = elf_section_bytes(elf, ".text");
	if (!code.left || !elf_section(elf, ".text", &header))
		return NULL;
	return arena_printf(elf->arena, TEXT_IDENTITY "%" PRIx64 "-%08lx", (uint64_t)header.sh_addr,
			    crc32_z(0, (const Bytef *)code.at, code.left));
}

static const char *note_make(const struct elf_file *elf)
{
	auto_free char *real = elf->place.root ? NULL : realpath(elf->place.name, NULL);
	const char *identity = identity_of(elf);

	return identity ? arena_printf(elf->arena, "%s %s", identity, real ?: elf->place.name) : "";
}

void noted_file_add(struct buffer *notes, const struct frame *frame)
{
	auto_buffer struct buffer value = { 0 };
	struct frame_file *file = frame->file;

	if (!file)
		return;
	file->note = file->note ?: note_make(file->elf);
	buffer_printf(&value, "%d %s", frame->follows_call, file->note);
	if (*file->note)
		dat_notes_add(notes, NOTE_IN_FILE, buffer_text(&value));
}

struct noted_files *noted_files_new(struct arena *arena, const char *sysroot,
				    struct reporter *reporter)
{
	return arena_init(arena, struct noted_files, arena, sysroot, reporter);
}

/* 2 with DWARF, and 1 with only a table of symbols. */
static int worth_of(struct elf_file *elf)
{
	const struct elf_file *debug = elf_debug_file(elf) ?: elf;

	if (elf_has_dwarf(elf) || elf_has_dwarf(debug))
		return 2;
	return elf_section(elf, ".symtab", NULL) || elf_section(debug, ".symtab", NULL);
}

static bool is_settled(const struct found_file *file)
{
	return file->elf && worth_of(file->elf) == 2;
}

/* Notes why a file in the sysroot does not. */
static bool file_matches(const struct noted_files *files, struct found_file *file, const char *path,
			 const char *root)
{
	auto_arena struct arena *arena = arena_new();
	struct elf_file *elf;
	auto_error struct error *error =
		elf_open_debug(arena, (struct file_place){ path, path, root }, &elf);

	if (!error && text_equal(identity_of(elf) ?: "", file->identity))
		return true;
	if (root && error && !file->problem)
		file->problem = arena_strdup(files->arena, error->message);
	if (root && !error && !file->stranger)
		file->stranger = path;
	return false;
}

/* The path may come from the recording, so nothing but a regular file is opened. */
static void candidate_try(const struct noted_files *files, struct found_file *file,
			  const char *path, const char *root)
{
	struct file_place place = { root ? text_skip(path, root) : path, path, root };
	struct elf_file *elf;
	struct stat status;

	if (is_settled(file) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return;
	if (!file_matches(files, file, path, root))
		return;
	if (!error_drop(elf_open_debug(files->arena, place, &elf)) &&
	    (!file->elf || worth_of(elf) > worth_of(file->elf)))
		file->elf = elf;
}

static void root_search(const struct noted_files *files, struct found_file *file, const char *root)
{
	static const char *const folders[] = { DEBUG_FOLDER, "" };
	const char *id = file->identity;
	struct arena *arena = files->arena;

	candidate_try(files, file, arena_printf(arena, "%s%s", root ?: "", file->path), root);
	if (strlen(id) <= 2 || id[strspn(id, "0123456789abcdef")])
		return;
	for (size_t i = 0; i < ARRAY_COUNT(folders); i++)
		candidate_try(files, file,
			      arena_printf(arena, "%s%s/.build-id/%.2s/%s.debug", root ?: "",
					   folders[i], id, id + 2),
			      root);
}

static void sysroot_list(struct noted_files *files)
{
	char *roots[] = { arena_printf(files->arena, "%s/", files->sysroot), NULL };
	FTS *walk = fts_open(
		roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_XDEV | FTS_NOSTAT, NULL);

	files->is_listed = true;
	for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
		const char *path, *name;
		string_list *paths;

		if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP)
			continue;
		path = arena_strdup(files->arena, entry->fts_path);
		name = text_last_part(path, '/');
		paths = map_get(&files->listed, name) ?: arena_make(files->arena, string_list);
		vector_push(files->arena, paths, path);
		map_put(files->arena, &files->listed, name, paths);
	}
	if (walk)
		fts_close(walk);
}

/* A program is often copied to another place on the board than the one where it was built. */
static void names_search(struct noted_files *files, struct found_file *file)
{
	const char *name = text_last_part(file->path, '/');
	const char *names[] = { name, arena_printf(files->arena, "%s.debug", name) };

	if (!files->is_listed)
		sysroot_list(files);
	for (size_t i = 0; i < ARRAY_COUNT(names); i++) {
		const string_list *paths = map_get(&files->listed, names[i]) ?: &(string_list){ 0 };

		vector_each(path, paths)
			candidate_try(files, file, *path, files->sysroot);
	}
}

static void outcome_report(const struct noted_files *files, const struct found_file *file)
{
	if (!files->sysroot || !files->reporter || (file->elf && worth_of(file->elf)))
		return;
	if (file->stranger)
		report_note(files->reporter,
			    "%s is not used: the recording's %s is another build, %s",
			    file->stranger, file->path, file->identity);
	else if (file->problem)
		report_note(files->reporter, "the recording's %s gets no names: %s", file->path,
			    file->problem);
	else if (file->elf && file->elf->place.root)
		report_note(files->reporter, "%s is the recording's %s, but is stripped too",
			    file->elf->place.path, file->path);
	else
		report_note(files->reporter, "%s lacks the recording's %s, whose build is %s",
			    files->sysroot, file->path, file->identity);
}

/* `note` is "IDENTITY PATH". NULL if it is not, or beyond the limit. */
static struct found_file *file_find(struct noted_files *files, const char *note)
{
	struct found_file *file = map_get(&files->by_note, note);
	const char *blank = strchr(note, ' ');

	if (file || !blank || blank == note || files->by_note.count > FILE_LIMIT)
		return file;
	file = arena_init(files->arena, struct found_file,
			  arena_strndup(files->arena, note, blank - note), blank + 1);
	map_put(files->arena, &files->by_note, note, file);
	if (files->by_note.count > FILE_LIMIT) {
		if (files->reporter)
			report_note(files->reporter,
				    "only the first %d of the recording's programs and libraries "
				    "are sought",
				    FILE_LIMIT);
		return file;
	}
	if (files->sysroot)
		root_search(files, file, files->sysroot);
	root_search(files, file, NULL);
	if (files->sysroot && !(file->elf && worth_of(file->elf)))
		names_search(files, file);
	if (file->elf && error_drop(dwarf_open(file->elf, &file->dwarf)))
		file->dwarf = NULL;
	outcome_report(files, file);
	return file;
}

void noted_file_name(struct noted_files *files, const char *note, struct frame *frame,
		     string_list *inlined)
{
	const struct found_file *file =
		frame->names_file && strnlen(note, 2) == 2 ? file_find(files, note + 2) : NULL;
	uint64_t address = frame->offset - (*note == '1');
	const struct elf_symbol *symbol;

	if (!file || !file->elf)
		return;
	symbol = elf_function_at(file->elf, address);
	if (!symbol)
		return;
	*frame = (struct frame){ frame->address, symbol_title(files->arena, symbol->name),
				 frame->offset - symbol->address };
	if (!inlined || !file->dwarf)
		return;
	*inlined = dwarf_inlined_at(file->dwarf, address);
	vector_each(name, inlined)
		*name = symbol_title(files->arena, *name);
}
