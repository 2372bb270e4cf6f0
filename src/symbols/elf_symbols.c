#include "ftctl/symbols/elf_symbols.h"

#include "ftctl/base/map.h"
#include "ftctl/base/text.h"

#define VERSION_HIDDEN 0x8000

/* On armhf, a symbol $a, $t or $d says what follows it. */
struct mapping_symbol {
	uint64_t address;
	enum code_kind kind;
};

struct elf_symbols {
	elf_symbol_list all;
	VECTOR(struct mapping_symbol) mappings;
	struct map by_name; /* built on first need */
};

static const char *clone_suffix(const char *name)
{
	static const char *const marks[] = { ".isra.", ".constprop.", ".part.", ".llvm.",
					     ".lto_priv." };

	for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
		for (size_t i = 0; i < ARRAY_COUNT(marks); i++)
			if (text_after(dot, marks[i]))
				return dot;
	return NULL;
}

bool symbol_is_clone(const char *name)
{
	return clone_suffix(name) != NULL;
}

size_t symbol_original_length(const char *name)
{
	const char *suffix = clone_suffix(name);

	return suffix ? (size_t)(suffix - name) : strlen(name);
}

bool symbol_is_altered(const char *name)
{
	return strstr(name, ".constprop.") || strstr(name, ".isra.");
}

bool symbol_is_part(const char *name)
{
	return strstr(name, ".part.") != NULL;
}

bool symbol_is_fragment(const char *name)
{
	const char *mark = strstr(name, ".cold");

	return mark && (!mark[5] || mark[5] == '.');
}

bool symbol_is_clone_of(const char *name, const char *original)
{
	const char *suffix = text_after(name, original);

	return suffix && suffix == clone_suffix(name) && !symbol_is_fragment(name);
}

static bool kind_find(const struct elf_file *elf, const GElf_Sym *entry, enum symbol_kind *kind)
{
	const GElf_Phdr *load = elf_segment_at(elf, entry->st_value);
	int type = GELF_ST_TYPE(entry->st_info);

	if (entry->st_shndx == SHN_UNDEF)
		*kind = SYMBOL_IMPORT;
	else if (type == STT_GNU_IFUNC)
		*kind = SYMBOL_IFUNC;
	else if (type == STT_FUNC)
		*kind = SYMBOL_FUNCTION;
	else if (type == STT_OBJECT || (type == STT_NOTYPE && load && !(load->p_flags & PF_X)))
		*kind = SYMBOL_DATA;
	else
		return false;
	return *kind == SYMBOL_IMPORT || load;
}

/* In .symtab a version is part of the name: "memcpy@@GLIBC_2.14", or one @ for an old one. */
static void version_strip(struct arena *arena, struct elf_symbol *symbol)
{
	const char *at = strchr(symbol->name, '@');

	if (at) {
		symbol->old_version = at[1] != '@';
		symbol->name = arena_strndup(arena, symbol->name, at - symbol->name);
	}
}

static bool is_in_code(const struct elf_file *holder, const GElf_Sym *entry)
{
	GElf_Shdr header;

	return gelf_getshdr(elf_getscn(holder->handle, entry->st_shndx), &header) &&
	       header.sh_flags & SHF_EXECINSTR;
}

static bool mapping_take(struct elf_file *elf, const struct elf_symbol *symbol)
{
	struct mapping_symbol mapping = { symbol->address, CODE_PLAIN };

	if (!text_matches("$[atd]", symbol->name) && !text_matches("$[atd].*", symbol->name))
		return false;
	if (symbol->name[1] != 'a')
		mapping.kind = symbol->name[1] == 't' ? CODE_THUMB : CODE_DATA;
	vector_push(elf->arena, &elf->symbols->mappings, mapping);
	return true;
}

/* `elf` gives the segments; `holder`, which may be its debug file, gives the table. */
static void table_read(struct elf_file *elf, const struct elf_file *holder, const char *table,
		       Elf_Data *versions)
{
	GElf_Shdr header = { 0 };
	Elf_Data *data = elf_getdata(elf_section(holder, table, &header), NULL);
	GElf_Sym entry;

	for (int i = 1; data && data->d_buf && gelf_getsym(data, i, &entry); i++) {
		struct elf_symbol symbol = {
			.name = elf_strptr(holder->handle, header.sh_link, entry.st_name),
			.address = entry.st_value,
			.size = entry.st_size,
			.local = GELF_ST_BIND(entry.st_info) == STB_LOCAL,
		};
		GElf_Versym version;

		if (!symbol.name || !*symbol.name)
			continue;
		/* Those of sections that are not loaded, such as DWARF's, have their offsets there.
		 */
		if (elf->arch->has_thumb && is_in_code(holder, &entry) &&
		    mapping_take(elf, &symbol))
			continue;
		if (!kind_find(elf, &entry, &symbol.kind))
			continue;
		symbol.is_thumb =
			elf->arch->has_thumb && symbol_is_code(&symbol) && symbol.address % 2;
		symbol.address -= symbol.is_thumb;
		if (versions && versions->d_buf && gelf_getversym(versions, i, &version))
			symbol.old_version = version & VERSION_HIDDEN;
		version_strip(elf->arena, &symbol);
		vector_push(elf->arena, &elf->symbols->all, symbol);
	}
}

/* Among the names of one address the plainest comes first: "malloc" before "__libc_malloc". */
static int symbol_compare(const void *left, const void *right)
{
	const struct elf_symbol *a = left, *b = right;

	if (a->address != b->address)
		return THREE_WAY(a->address, b->address);
	if (a->local != b->local)
		return a->local ? 1 : -1;
	if (strspn(a->name, "_") != strspn(b->name, "_"))
		return THREE_WAY(strspn(a->name, "_"), strspn(b->name, "_"));
	if (a->old_version != b->old_version)
		return a->old_version ? 1 : -1;
	return strcmp(a->name, b->name);
}

static int mapping_compare(const void *left, const void *right)
{
	const struct mapping_symbol *a = left, *b = right;

	return THREE_WAY(a->address, b->address);
}

const elf_symbol_list *elf_symbols(struct elf_file *elf)
{
	const struct elf_file *full;

	if (elf->symbols)
		return &elf->symbols->all;
	elf->symbols = arena_make(elf->arena, struct elf_symbols);
	full = elf_section(elf, ".symtab", NULL) ? elf : elf_debug_file(elf);
	table_read(elf, elf, ".dynsym", elf_getdata(elf_section(elf, ".gnu.version", NULL), NULL));
	if (full)
		table_read(elf, full, ".symtab", NULL);
	vector_sort(&elf->symbols->all, symbol_compare);
	vector_sort(&elf->symbols->mappings, mapping_compare);
	return &elf->symbols->all;
}

const struct elf_symbol *elf_function_at(struct elf_file *elf, uint64_t address)
{
	const elf_symbol_list *all = elf_symbols(elf);
	const struct elf_symbol *found = NULL;
	size_t after = bisect(i, all->count, all->items[i].address <= address);

	for (size_t i = after; i > 0 && all->items[i - 1].address == all->items[after - 1].address;
	     i--) {
		const struct elf_symbol *symbol = &all->items[i - 1];

		if (symbol_is_code(symbol) && address - symbol->address < (symbol->size ?: 1))
			found = symbol;
	}
	return found;
}

/* The last one that is not past the address; or NULL. */
static const struct mapping_symbol *mapping_at(const struct elf_symbols *symbols, uint64_t address)
{
	const struct mapping_symbol *all = symbols->mappings.items;
	size_t after = bisect(i, symbols->mappings.count, all[i].address <= address);

	return after ? &all[after - 1] : NULL;
}

enum code_kind elf_code_kind(struct elf_file *elf, uint64_t address)
{
	const struct mapping_symbol *mapping;
	const struct elf_symbol *function;

	if (!elf->arch->has_thumb)
		return CODE_PLAIN;
	function = elf_function_at(elf, address);
	mapping = mapping_at(elf->symbols, address);
	if (function && (!mapping || mapping->address <= function->address))
		return function->is_thumb ? CODE_THUMB : CODE_PLAIN;
	return mapping ? mapping->kind : CODE_UNKNOWN;
}

bool elf_label_address(const struct elf_file *elf, const char *name, uint64_t *address)
{
	GElf_Shdr header = { 0 };
	Elf_Data *data = elf_getdata(elf_section(elf, ".symtab", &header), NULL);
	GElf_Sym entry;

	/* The global symbols come last, from the index in sh_info. */
	for (int i = (int)header.sh_info; data && data->d_buf && gelf_getsym(data, i, &entry);
	     i++) {
		if (text_equal(elf_strptr(elf->handle, header.sh_link, entry.st_name) ?: "",
			       name)) {
			*address = entry.st_value;
			return true;
		}
	}
	return false;
}

/* Stands for a name that has several addresses. */
static const struct elf_symbol ambiguous;

static void names_index(struct elf_file *elf)
{
	struct map *by_name = &elf->symbols->by_name;

	vector_each(symbol, &elf->symbols->all) {
		const struct elf_symbol *known = map_get(by_name, symbol->name);

		if (symbol->kind != SYMBOL_IMPORT && !symbol->old_version && known != &ambiguous)
			map_put(elf->arena, by_name, symbol->name,
				known && known->address != symbol->address ? &ambiguous : symbol);
	}
}

struct error *elf_symbol_address(struct elf_file *elf, const char *name, uint64_t *address)
{
	const struct elf_symbol *symbol;

	if (elf_symbols(elf)->count && !elf->symbols->by_name.count)
		names_index(elf);
	symbol = map_get(&elf->symbols->by_name, name);
	if (!symbol)
		return error_new("the file has no symbol %s", name);
	if (symbol == &ambiguous)
		return error_new("the file has several symbols named %s", name);
	*address = symbol->address;
	return NULL;
}
