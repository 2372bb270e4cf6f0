#include "mapped_files.h"

#include <sys/stat.h>

#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_lookup.h"
#include "ftctl/symbols/elf_plt.h"
#include "noted_files.h"

/* Each process that has a file mapped may be the first whose root leads to it. */
#define SEARCH_LIMIT 8
#define CHECK_PERIOD_NS NS_PER_MS

struct mapped_file {
	struct mapped_files *files;
	struct file_clues clues;
	unsigned int searches;
	pid_t searched_for;
	struct elf_file *elf;	  /* or NULL */
	struct timespec modified; /* when that was opened */
	uint64_t checked_at;
	bool is_overwritten;
	struct frame_file noted;
	struct unwind_tables *tables;
	struct dwarf_file *dwarf; /* or NULL */
	bool dwarf_was_sought;
	struct map titles;  /* by the symbol's address */
	struct map inlined; /* by address */
	struct map starts;  /* of functions with no symbol, by address */
};

struct mapped_files {
	struct arena *arena;
	struct mapped_search *search;
	bool sums_functions;
	struct map by_identity;
	struct mapped_file *vdso;
};

struct mapped_files *mapped_files_new(struct probe_context *context)
{
	return arena_init(context->arena, struct mapped_files, context->arena,
			  mapped_search_new(context), context->sums_functions);
}

static struct stat status_of(const struct elf_file *elf)
{
	struct stat status = { 0 };

	fstat(elf->fd, &status);
	return status;
}

/* `cp` writes into the old file. Its image then has other code, and faults past the new end. */
void mapped_file_check(struct mapped_file *file, uint64_t now)
{
	struct stat status;

	if (!file->elf || file == file->files->vdso || now - file->checked_at < CHECK_PERIOD_NS)
		return;
	file->checked_at = now;
	status = status_of(file->elf);
	if ((size_t)status.st_size == file->elf->size &&
	    status.st_mtim.tv_sec == file->modified.tv_sec &&
	    status.st_mtim.tv_nsec == file->modified.tv_nsec)
		return;
	file->is_overwritten = true;
	file->elf = NULL;
	file->searches = SEARCH_LIMIT;
}

struct mapped_file *mapped_file_find(struct mapped_files *files, const struct file_clues *clues)
{
	struct arena *arena = files->arena;
	auto_buffer struct buffer key = { 0 };
	struct mapped_file *file;

	buffer_printf(&key, "%" PRIu64 " %" PRIu64 " %s", clues->inode, clues->size,
		      clues->path ?: clues->name);
	file = map_get(&files->by_identity, buffer_text(&key));
	if (file)
		mapped_file_check(file, clock_now_ns());
	if (file && !file->is_overwritten)
		return file;
	file = arena_init(arena, struct mapped_file, files,
			  { arena_strdup(arena, clues->name), clues->inode, clues->size });
	if (clues->path)
		file->clues.path = arena_strdup(arena, clues->path);
	vector_each(part, &clues->parts)
		vector_push(arena, &file->clues.parts, arena_strdup(arena, *part));
	map_put(arena, &files->by_identity, arena_strdup(arena, buffer_text(&key)), file);
	return file;
}

struct mapped_file *mapped_vdso(struct mapped_files *files)
{
	if (!files->vdso)
		files->vdso = arena_init(files->arena, struct mapped_file, files, { "[vdso]" },
					 SEARCH_LIMIT, .elf = vdso_open(files->arena));
	return files->vdso;
}

struct code_place mapped_file_place(struct mapped_file *file, pid_t pid, uint64_t offset)
{
	uint64_t address;

	if (!file->elf && file->searches < SEARCH_LIMIT && pid != file->searched_for) {
		file->searches++;
		file->searched_for = pid;
		file->elf = mapped_search_open(file->files->search, pid, &file->clues);
		if (file->elf)
			file->modified = status_of(file->elf).st_mtim;
	}
	if (!file->elf || !elf_code_address(file->elf, offset, &address))
		return (struct code_place){ .address = offset };
	file->tables = file->tables ?: unwind_tables_new(file->elf);
	return (struct code_place){ file->elf, file->tables, address };
}

/* A frame may be printed when its file has been overwritten, so its name is a copy. */
static const char *title_copy(struct arena *arena, const char *name)
{
	const char *title = symbol_title(arena, name);

	return title == name ? arena_strdup(arena, name) : title;
}

static uint64_t nameless_address(struct mapped_file *file, const struct code_place *place,
				 bool returns_to)
{
	uint64_t *start = map_get_number(&file->starts, place->address - returns_to);

	if (!file->files->sums_functions || !place->elf)
		return place->address;
	if (!start) {
		start = arena_make(file->files->arena, uint64_t);
		*start = unwind_function_start(place, returns_to);
		map_put_number(file->files->arena, &file->starts, place->address - returns_to,
			       start);
	}
	return *start ?: place->address;
}

void mapped_file_name(struct mapped_file *file, const struct code_place *place, bool returns_to,
		      struct frame *frame)
{
	struct arena *arena = file->files->arena;
	const struct elf_symbol *symbol =
		place->elf ? elf_function_at(file->elf, place->address - returns_to) : NULL;

	if (!symbol && place->elf)
		symbol = elf_plt_entry_at(file->elf, place->address - returns_to);
	if (!symbol) {
		*frame = (struct frame){ frame->address, file->clues.name,
					 nameless_address(file, place, returns_to), true,
					 .follows_call = returns_to };
		if (place->elf) {
			file->noted.elf = place->elf;
			frame->file = &file->noted;
		}
		return;
	}
	if (!map_get_number(&file->titles, symbol->address))
		map_put_number(arena, &file->titles, symbol->address,
			       title_copy(arena, symbol->name));
	frame->name = map_get_number(&file->titles, symbol->address);
	frame->offset = place->address - symbol->address;
}

const string_list *mapped_file_inlined(struct mapped_file *file, const struct code_place *place,
				       bool returns_to)
{
	static const string_list none;
	struct arena *arena = file->files->arena;
	uint64_t address = place->address - returns_to;
	string_list *names;

	if (place->elf && !file->dwarf_was_sought &&
	    error_drop(dwarf_open(file->elf, &file->dwarf)))
		file->dwarf = NULL;
	file->dwarf_was_sought |= place->elf != NULL;
	if (!place->elf || !file->dwarf)
		return &none;
	names = map_get_number(&file->inlined, address);
	if (names)
		return names;
	names = arena_make(arena, string_list);
	*names = dwarf_inlined_at(file->dwarf, address);
	vector_each(name, names)
		*name = title_copy(arena, *name);
	map_put_number(arena, &file->inlined, address, names);
	return names;
}
