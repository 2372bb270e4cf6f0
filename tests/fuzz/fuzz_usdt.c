/* An ELF file, with its USDT notes, symbols and DWARF. Any other input is a note's operands. */
#include <sys/param.h>

#include "ftctl/symbols/elf_lookup.h"
#include "ftctl/symbols/usdt.h"
#include "harness.h"

#define POINT_LIMIT 8

static void arguments_print(struct arena *arena, const struct usdt_site *site)
{
	vector_each(argument, &site->arguments) {
		const char *text = usdt_argument_text(arena, argument);

		assert(text ? !strpbrk(text, BLANKS "#;") : argument->unavailable != NULL);
	}
}

static struct error *operands_parse(struct arena *arena, const struct arch *arch, const char *text)
{
	struct usdt_site site = { 0 };
	struct elf_file *elf;

	TRY(elf_open(arena, (struct file_place){ "app", "app" }, &elf));
	elf->arch = arch;
	elf->position_independent = strlen(text) % 2;
	usdt_arguments_parse(elf, text, &site);
	arguments_print(arena, &site);
	return NULL;
}

static void point_walk(struct arena *arena, const struct code_point *point)
{
	vector_each(variable, &point->variables) {
		struct place place = variable->place;

		if (!place.type)
			continue;
		type_spelling(arena, place.type);
		place_unwrap(arena, &place);
		error_drop(place_member(arena, &place, "len"));
	}
}

static struct error *dwarf_walk(struct elf_file *elf, const elf_symbol_list *functions)
{
	code_point_list points = { 0 };
	struct dwarf_file *dwarf;
	struct type_source *source;
	struct place place;

	TRY(dwarf_open(elf, &dwarf));
	for (size_t i = 0; i < MIN(functions->count, POINT_LIMIT); i++) {
		uint64_t address = functions->items[i].address;
		struct code_point point = { 0 };

		if (dwarf_point_at(dwarf, address, &point))
			point_walk(elf->arena, &point);
		dwarf_instruction_starts_at(dwarf, address + 4);
		dwarf_global_find(dwarf, address, "jiffies", &place);
	}
	source = dwarf_types(dwarf);
	source->function_find(source, NULL, "vfs_read", &(struct function){ 0 });
	source->functions_taking(source,
				 source->type_find(source, TAG_STRUCT, "file") ?: type_void(),
				 &(function_list){ 0 });
	TRY(dwarf_line_points(dwarf, "kernel.c", 60, 0, &points));
	vector_each(point, &points)
		point_walk(elf->arena, point);
	return NULL;
}

struct error *fuzz_one(struct arena *arena, const char *data, size_t size)
{
	struct function_matches matches = { 0 };
	struct usdt_notes notes = { 0 };
	struct elf_file *elf;

	if (!text_after(data, ELFMAG))
		return operands_parse(arena, &arch_x86_64, data)
			       ?: operands_parse(arena, &arch_arm64, data);
	TRY(elf_open(arena, (struct file_place){ "input", fuzz_file(arena, data, size) }, &elf));
	usdt_read(elf, &notes);
	vector_each(site, &notes.sites) {
		arguments_print(arena, site);
		usdt_site_matches(site, "*:a-b");
		elf_function_at(elf, site->address);
		elf_unwind_starts_at(elf, site->address);
	}
	elf_is_go(elf);
	elf_dynamic_strings(elf, DT_NEEDED);
	TRY(elf_functions_find(elf, "*", &matches));
	return dwarf_walk(elf, &matches.symbols);
}
