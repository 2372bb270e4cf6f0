#include "mapped_files.h"

#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_lookup.h"

/* Each process that has a file mapped may be the first whose root leads to it. */
#define SEARCH_LIMIT 8

struct mapped_file {
	struct mapped_files *files;
	struct file_clues clues;
	unsigned int searches;
	pid_t searched_for;
	struct elf_file *elf; /* or NULL */
	struct unwind_tables *tables;
	struct dwarf_file *dwarf; /* or NULL */
	bool dwarf_was_sought;
	struct map titles;  /* by the symbol's address */
	struct map inlined; /* by address */
};

struct mapped_files {
	struct arena *arena;
	struct mapped_search *search;
	struct map by_identity;
	struct mapped_file *vdso;
};

struct mapped_files *mapped_files_new(struct probe_context *context)
{
	return arena_init(context->arena, struct mapped_files, context->arena,
			  mapped_search_new(context));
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
	}
	if (!file->elf || !elf_code_address(file->elf, offset, &address))
		return (struct code_place){ .address = offset };
	file->tables = file->tables ?: unwind_tables_new(file->elf);
	return (struct code_place){ file->elf, file->tables, address };
}

void mapped_file_name(struct mapped_file *file, const struct code_place *place, bool returns_to,
		      struct frame *frame)
{
	struct arena *arena = file->files->arena;
	const struct elf_symbol *symbol =
		place->elf ? elf_function_at(file->elf, place->address - returns_to) : NULL;

	if (!symbol) {
		*frame = (struct frame){ frame->address, file->clues.name, place->address, true };
		return;
	}
	if (!map_get_number(&file->titles, symbol->address))
		map_put_number(arena, &file->titles, symbol->address,
			       symbol_title(arena, symbol->name));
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
		*name = symbol_title(arena, *name);
	map_put_number(arena, &file->inlined, address, names);
	return names;
}
