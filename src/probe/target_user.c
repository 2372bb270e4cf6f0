/*
 * Uprobes. The kernel takes a file offset and writes a breakpoint there, unchecked: inside an
 * instruction that corrupts the program, and so does a return probe anywhere but at a function's
 * entry. So a place must be known to be sound, or be forced. With main at offset 0x11c2,
 * 'u:./app:main argc' starts as
 *
 *   p:GROUP/main /path/to/app:0x11c2 argc=%di:s32
 */

#include "target_user.h"

#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_code.h"
#include "ftctl/symbols/usdt.h"
#include "source.h"
#include "words.h"

static const char not_entry[] = "arguments have numbers only at a function's entry";

struct error *thumb_error(const char *title, const struct elf_file *elf)
{
	return error_hint(error_new("%s in %s is Thumb code, which the kernel's uprobes take for "
				    "ARM code, and so corrupt",
				    title, elf->place.name),
			  "build it with -marm");
}

static struct error *site_place(struct user_file *file, uint64_t address, const char *title,
				struct site *site)
{
	uint64_t offset;

	TRY(elf_code_offset(file->elf, address, &offset));
	if (elf_code_kind(file->elf, address) == CODE_THUMB)
		return thumb_error(title, file->elf);
	*site = (struct site){ title, arena_printf(file->elf->arena, ":0x%" PRIx64, offset), file,
			       address, .unnumbered = not_entry };
	return NULL;
}

/* Returns the function's return type, or NULL. */
static const struct type *site_describe(struct site *site, bool is_entry)
{
	struct dwarf_file *dwarf = user_file_dwarf(site->file);
	struct code_point point = { 0 };

	site->is_entry = is_entry;
	if (is_entry)
		site->numbering = elf_is_go(site->file->elf) ? NUMBERING_GO : NUMBERING_C;
	if (!dwarf || !dwarf_point_at(dwarf, site->address, &point))
		site->unnamed =
			dwarf ? dwarf_lack_at(dwarf, site->address) : site->file->dwarf_problem;
	site->variables = point.variables;
	site->types = point.types;
	return point.returns;
}

struct error *site_at_user_address(struct user_file *file, uint64_t address, const char *title,
				   bool is_entry, struct site *site)
{
	TRY(site_place(file, address, title, site));
	site_describe(site, is_entry);
	return NULL;
}

static bool starts_function(struct elf_file *elf, uint64_t address)
{
	const struct elf_symbol *function = elf_function_at(elf, address);

	if (function)
		return function->address == address && !symbol_is_fragment(function->name);
	return elf_unwind_starts_at(elf, address);
}

/* Whether the function's own instructions, from its entry on, lead there. */
static bool function_reaches(struct elf_file *elf, const struct elf_symbol *function,
			     uint64_t address)
{
	auto_arena struct arena *arena = arena_new();
	address_list starts =
		elf_code_walk(arena, elf, function->address, function->address + function->size);

	return vector_any(start, &starts, *start == address);
}

static bool starts_instruction(struct user_file *file, uint64_t address)
{
	const struct elf_symbol *function = elf_function_at(file->elf, address);
	struct usdt_notes notes;

	if ((function && function->address == address) || elf_unwind_starts_at(file->elf, address))
		return true;
	if (function &&
	    (file->elf->arch->instruction_size || function_reaches(file->elf, function, address)))
		return elf_code_kind(file->elf, address) == CODE_PLAIN;
	usdt_read(file->elf, &notes);
	vector_each(site, &notes.sites)
		if (site->address == address && site->is_nop)
			return true;
	return user_file_dwarf(file) && dwarf_instruction_starts_at(file->dwarf, address);
}

/* A line in the kernel's syntax is the user's word, like --force. */
static struct error *danger_report(struct lookup *lookup, const char *danger)
{
	if (!lookup->context->force && !lookup->spec->head)
		return error_hint(error_new("%s", danger), "if you are sure, add --force");
	context_note(lookup->context, "%s", danger);
	return NULL;
}

/* Many that x86-64 cannot be relied on for do work, so there the kernel judges. */
bool instruction_is_refused(struct elf_file *elf, uint64_t address)
{
	return elf->arch != &arch_x86_64 &&
	       elf_instruction_at(elf, elf_floats_end(elf, address)).refuses_probe;
}

static struct error *address_check(struct lookup *lookup, struct user_file *file, uint64_t address)
{
	const struct probe_spec *spec = lookup->spec;
	const struct arch *arch = file->elf->arch;
	const char *where =
		arena_printf(lookup->arena, "%#" PRIx64 " in %s",
			     spec->head ? spec->file_offset : address, file->elf->place.name);

	if (arch->instruction_size && address % arch->instruction_size)
		return error_new("%s is inside an instruction: on %s, each has %u bytes", where,
				 arch->name, arch->instruction_size);
	if (instruction_is_refused(file->elf, address))
		return error_hint(
			error_new("the kernel's uprobes do not take the instruction of %s at %s",
				  spec->name, where),
			"probe a later instruction, or one of the function's lines");
	if (elf_code_kind(file->elf, address) == CODE_UNKNOWN)
		return danger_report(
			lookup,
			arena_printf(lookup->arena,
				     "%s may be Thumb code, in which a probe corrupts the program",
				     where));
	if (starts_function(file->elf, address) ||
	    (!spec->is_return && starts_instruction(file, address)))
		return NULL;
	return danger_report(
		lookup,
		arena_printf(
			lookup->arena,
			"%s is not known to start %s, and a probe elsewhere corrupts the program",
			where, spec->is_return ? "a function" : "an instruction"));
}

struct error *user_site_add(struct lookup *lookup, struct user_file *file, uint64_t address,
			    struct target *target)
{
	const struct probe_spec *spec = lookup->spec;
	const struct type *returns;
	struct site site = { 0 };
	uint64_t offset;

	TRY(site_place(file, address, target->title, &site));
	TRY(address_check(lookup, file, address));
	if (spec->is_return)
		TRY(return_function_check(lookup, file->elf, address));
	if (elf_floats_end(file->elf, address) != address) {
		TRY(elf_code_offset(file->elf, elf_floats_end(file->elf, address), &offset));
		site.text = arena_printf(lookup->arena, ":0x%" PRIx64, offset);
	}
	if (spec->semaphore)
		site.text = arena_printf(lookup->arena, "%s(0x%" PRIx64 ")", site.text,
					 spec->semaphore);
	returns = site_describe(&site, starts_function(file->elf, address));
	if (spec->is_return)
		site_turn_to_return(lookup->arena, &site, returns, false);
	site.address = elf_floats_end(file->elf, address);
	site.is_optional = target->from_glob;
	vector_push(lookup->arena, &target->sites, site);
	return NULL;
}

struct error *user_points_add(struct lookup *lookup, struct user_file *file,
			      const code_point_list *points, struct target *target)
{
	vector_each(point, points) {
		struct site *site = vector_push(lookup->arena, &target->sites, (struct site){ 0 });

		TRY(site_place(file, point->address, target->title, site));
		site_take_point(site, point);
	}
	return NULL;
}

static struct error *line_resolve(struct lookup *lookup, struct user_file *file)
{
	code_point_list points;

	if (!user_file_dwarf(file))
		return error_hint(error_new("cannot find the line %s: %s", lookup->spec->name,
					    file->dwarf_problem),
				  "build it with -g, or install its debug package");
	TRY(line_points_find(lookup, file->elf, file->dwarf, &points));
	return user_points_add(lookup, file, &points,
			       lookup_target_add(lookup, lookup->spec->name));
}

static struct error *uprobes_resolve(struct lookup *lookup)
{
	const struct probe_spec *spec = lookup->spec;
	struct user_file *file;
	uint64_t address;

	TRY(context_file_named(lookup->context, spec->file, &file));
	if (spec->is_return)
		TRY(return_file_check(lookup, file->elf));
	if (probe_spec_is_line(spec))
		return line_resolve(lookup, file);
	if (!number_parse(spec->name, &address))
		return user_name_resolve(lookup, file);
	if (!spec->head)
		address += spec->offset;
	else if (!elf_code_address(file->elf, spec->file_offset, &address))
		return error_new("%s has no code at the file offset %s", spec->file, spec->name);
	return user_site_add(lookup, file, address, lookup_target_add(lookup, spec->name));
}

static struct error *uprobes_list(struct lookup *lookup)
{
	const struct probe_spec *spec = lookup->spec;
	struct user_file *file;

	TRY(context_file_named(lookup->context, spec->file, &file));
	vector_each(symbol, elf_symbols(file->elf)) {
		const char *name;

		if (symbol->kind > SYMBOL_IFUNC || symbol->old_version ||
		    symbol_is_fragment(symbol->name))
			continue;
		name = symbol_demangle(lookup->arena, symbol->name) ?: symbol->name;
		if (symbol_matches_glob(symbol->name, spec->name) || text_equal(spec->name, name) ||
		    symbol_has_title(symbol->name, spec->name))
			lookup_listed_add(lookup, word_quote(lookup->arena, name, BLANKS),
					  spec->file, name);
	}
	return source_list(lookup, spec->file);
}

const struct probe_kind kind_uprobe = {
	.name = "uprobe",
	.noun = "a function",
	.example = "u:./app:main",
	.is_user = true,
	.names_function = true,
	.has_return = true,
	.in_scripts = true,
	.resolve = uprobes_resolve,
	.list = uprobes_list,
};
