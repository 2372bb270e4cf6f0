/* Opens DWARF, and walks its functions. */
#include "dwarf_private.h"
#include "ftctl/symbols/elf_symbols.h"
#include "ftctl/symbols/vmlinux.h"

static void handle_release(void *handle)
{
	dwarf_end(handle);
}

static void frames_release(void *frames)
{
	dwarf_cfi_end(frames);
}

static struct error *handle_open(struct elf_file *holder, Dwarf **handle)
{
	struct elf_file *unpacked;

	TRY(elf_unpack(holder, &unpacked));
	*handle = dwarf_begin(unpacked->fd, DWARF_C_READ);
	if (!*handle)
		return error_new("cannot read the DWARF of %s: %s", holder->place.name,
				 dwarf_errmsg(-1));
	arena_defer(holder->arena, handle_release, *handle);
	return NULL;
}

/* libdw would look for dwz's file itself, but take one of any build, and do without it silently. */
static struct error *handles_open(struct dwarf_file *dwarf, struct elf_file *holder)
{
	struct elf_file *supplement;
	Dwarf *shared = NULL;

	TRY(elf_supplement_find(holder, &supplement));
	if (supplement)
		TRY(handle_open(supplement, &shared));
	TRY(handle_open(holder, &dwarf->handle));
	if (shared)
		dwarf_setalt(dwarf->handle, shared);
	dwarf->frames = dwarf_getcfi_elf(dwarf->elf->handle);
	arena_defer(dwarf->arena, frames_release, dwarf->frames);
	return NULL;
}

struct error *dwarf_open(struct elf_file *elf, struct dwarf_file **out)
{
	struct elf_file *holder = elf;
	struct dwarf_file *dwarf =
		arena_init(elf->arena, struct dwarf_file, die_type_source, elf->arena, elf);

	if (!elf_has_dwarf(elf))
		holder = elf_debug_file(elf);
	if (!holder || !elf_has_dwarf(holder))
		return error_new("%s has no DWARF (build it with -g, or install its debug symbols)",
				 elf->place.name);
	if (elf_is_kernel(elf) && !elf_label_address(holder, KERNEL_START, &dwarf->kernel_start))
		return error_new("%s has no symbol " KERNEL_START, holder->place.name);
	TRY(handles_open(dwarf, holder));
	units_read(dwarf);
	*out = dwarf;
	return NULL;
}

struct type_source *dwarf_types(struct dwarf_file *dwarf)
{
	return &dwarf->source;
}

uint64_t dwarf_kernel_start(const struct dwarf_file *dwarf)
{
	return dwarf->kernel_start;
}

struct cursor debug_section(struct dwarf_file *dwarf, const char *name)
{
	struct elf_file file = { .handle = dwarf_getelf(dwarf->handle) };
	GElf_Shdr header = { 0 };
	Elf_Data *data = elf_getdata(elf_section(&file, name, &header), NULL);

	if (!data || !data->d_buf || (header.sh_flags & SHF_COMPRESSED))
		return cursor_over(NULL, 0);
	return cursor_over(data->d_buf, data->d_size);
}

bool die_is_function(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_subprogram || dwarf_tag(die) == DW_TAG_inlined_subroutine;
}

const char *die_name(Dwarf_Die *die)
{
	return dwarf_diename(die) ?: "";
}

bool die_number(Dwarf_Die *die, unsigned int attribute, uint64_t *value)
{
	Dwarf_Attribute found;

	return dwarf_attr_integrate(die, attribute, &found) && dwarf_formudata(&found, value) == 0;
}

Dwarf_Die *die_walk_next(struct die_walk *walk)
{
	const die_list *units = walk->units;
	Dwarf_Die *last = walk->depth ? &walk->path[walk->depth - 1] : NULL;

	if (last && dwarf_tag(last) == DW_TAG_namespace && walk->depth <= DIE_DEPTH_LIMIT &&
	    dwarf_child(last, last + 1) == 0)
		return &walk->path[walk->depth++];
	for (; walk->depth; walk->depth--) {
		last = &walk->path[walk->depth - 1];
		if (dwarf_siblingof(last, last) == 0)
			return last;
	}
	while (walk->next_unit < units->count)
		if (dwarf_child(&units->items[walk->next_unit++], walk->path) == 0)
			return &walk->path[walk->depth++];
	return NULL;
}

bool function_entry(Dwarf_Die *function, uint64_t *address)
{
	Dwarf_Addr base, end;

	if (dwarf_tag(function) != DW_TAG_subprogram)
		return false;
	/* A function that is split into a hot and a cold part lists the hot one first. */
	if (dwarf_entrypc(function, address) != 0 &&
	    dwarf_ranges(function, 0, &base, address, &end) <= 0)
		return false;
	/* Linkers leave 0 or -1 for code that they dropped. */
	return *address && *address < UINT64_MAX - 1;
}

static Dwarf_Off declaration_offset(const Dwarf_Die *die)
{
	Dwarf_Die copy = *die, origin;
	Dwarf_Attribute link;

	if (dwarf_attr(&copy, DW_AT_abstract_origin, &link) && dwarf_formref_die(&link, &origin))
		return dwarf_dieoffset(&origin);
	return dwarf_dieoffset(&copy);
}

static int declaration_compare(const void *a, const void *b)
{
	return declaration_offset(a) < declaration_offset(b) ? -1 : 1;
}

die_list function_parameters(struct dwarf_file *dwarf, Dwarf_Die *function)
{
	die_list parameters = { 0 };

	die_each_child(child, function) {
		if (dwarf_tag(&child) == DW_TAG_formal_parameter)
			vector_push(dwarf->arena, &parameters, child);
		if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack)
			die_each_child(element, &child)
				vector_push(dwarf->arena, &parameters, element);
	}
	vector_sort(&parameters, declaration_compare);
	return parameters;
}

struct function function_describe(struct dwarf_file *dwarf, Dwarf_Die *die)
{
	struct function function = { .name = die_name(die), .returns = die_type(dwarf, die) };
	die_list parameters = function_parameters(dwarf, die);

	function_entry(die, &function.address);
	function.may_move_floats = dwarf->elf->has_other_float_abi;
	if (dwarf->elf->arch == &arch_armhf)
		die_each_child(child, die)
			function.may_move_floats |=
				dwarf_tag(&child) == DW_TAG_unspecified_parameters;
	vector_each(parameter, &parameters)
		vector_push(dwarf->arena, &function.parameters,
			    (struct parameter){ die_name(parameter), die_type(dwarf, parameter) });
	return function;
}
