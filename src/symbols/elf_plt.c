/*
 * Linkers lay out a PLT in many ways, so an entry's position says nothing. Its jump does: that goes
 * through a slot of the GOT, and the slot's relocation names the function.
 *
 *   .plt        1030  jmp *0x2fca(%rip)            the slot is at 4000
 *   .rela.plt   4000  JUMP_SLOT  strcmp            so 1030 is strcmp@plt
 *               4008  IRELATIVE  9f1c0             no symbol: the IFUNC at 9f1c0 has the name
 */
#include "ftctl/symbols/elf_plt.h"

#include "ftctl/base/map.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/demangle.h"

#define ENTRY_ALIGNMENT 4

struct elf_plt {
	elf_symbol_list entries; /* in order of address; some have no name */
};

static void section_decode(struct elf_file *elf, const char *name, struct map *by_slot,
			   struct arena *scratch)
{
	struct cursor bytes = elf_section_bytes(elf, name);
	elf_symbol_list *entries = &elf->plt->entries;
	GElf_Shdr header;

	if (!elf_section(elf, name, &header))
		return;
	for (size_t at = 0; at < bytes.left;) {
		unsigned char code[PLT_JUMP_SIZE_MAX] = { 0 };
		struct plt_jump jump;

		memcpy(code, bytes.at + at, MIN(sizeof(code), bytes.left - at));
		jump = elf->arch->plt_jump_decode(code, header.sh_addr + at);
		if (jump.size) {
			size_t *index = arena_copy(scratch, &entries->count, sizeof(*index));

			map_put_number(scratch, by_slot, jump.slot, index);
			vector_push(elf->arena, entries,
				    (struct elf_symbol){ NULL, header.sh_addr + at, jump.size });
		}
		at += roundup(jump.size ?: 1, ENTRY_ALIGNMENT);
	}
}

/* NULL if it does not lead to the start of something that has a name. */
static const char *target_name(struct elf_file *elf, const GElf_Shdr *relocations,
			       const GElf_Rela *relocation)
{
	Elf_Scn *table = elf_getscn(elf->handle, relocations->sh_link);
	const struct elf_symbol *function;
	Elf_Data *symbols;
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!GELF_R_SYM(relocation->r_info)) {
		function = elf_function_at(elf, relocation->r_addend);
		if (!function || function->address != (uint64_t)relocation->r_addend)
			return NULL;
		return function->name;
	}
	symbols = elf_getdata(table, NULL);
	if (relocation->r_addend || !symbols || !symbols->d_buf || !gelf_getshdr(table, &header) ||
	    !gelf_getsym(symbols, (int)GELF_R_SYM(relocation->r_info), &symbol))
		return NULL;
	return elf_strptr(elf->handle, header.sh_link, symbol.st_name);
}

/* armhf keeps an addend in the slot, so there an entry with no symbol gets no name. */
static bool relocation_get(Elf_Data *data, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ plain.r_offset, plain.r_info };
	return true;
}

static void relocations_read(struct elf_file *elf, Elf_Scn *section, const struct map *by_slot)
{
	GElf_Rela relocation;
	GElf_Shdr header;
	Elf_Data *data;

	if (!gelf_getshdr(section, &header) ||
	    (header.sh_type != SHT_RELA && header.sh_type != SHT_REL) ||
	    !(header.sh_flags & SHF_ALLOC))
		return;
	data = elf_getdata(section, NULL);
	for (int i = 0; data && data->d_buf && relocation_get(data, i, &relocation); i++) {
		const size_t *index = map_get_number(by_slot, relocation.r_offset);
		const char *name = index ? target_name(elf, &header, &relocation) : NULL;

		if (name && *name)
			elf->plt->entries.items[*index].name =
				arena_printf(elf->arena, "%s@plt", symbol_title(elf->arena, name));
	}
}

static int entry_compare(const void *left, const void *right)
{
	const struct elf_symbol *a = left, *b = right;

	return THREE_WAY(a->address, b->address);
}

static void plt_read(struct elf_file *elf)
{
	static const char *const names[] = { ".plt", ".plt.got", ".plt.sec", ".iplt" };
	auto_arena struct arena *scratch = arena_new();
	struct map by_slot = { 0 }; /* the index of each entry */

	elf->plt = arena_make(elf->arena, struct elf_plt);
	for (size_t i = 0; i < ARRAY_COUNT(names); i++)
		section_decode(elf, names[i], &by_slot, scratch);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->handle, section));)
		relocations_read(elf, section, &by_slot);
	vector_sort(&elf->plt->entries, entry_compare);
}

static int address_compare(const void *key, const void *item)
{
	const struct elf_symbol *entry = item;
	uint64_t address = *(const uint64_t *)key;

	if (address - entry->address < entry->size)
		return 0;
	return THREE_WAY(address, entry->address);
}

const struct elf_symbol *elf_plt_entry_at(struct elf_file *elf, uint64_t address)
{
	const struct elf_symbol *entry;

	if (!elf->plt)
		plt_read(elf);
	if (!elf->plt->entries.count)
		return NULL;
	entry = bsearch(&address, elf->plt->entries.items, elf->plt->entries.count, sizeof(*entry),
			address_compare);
	return entry && entry->name ? entry : NULL;
}
