/* A file's symbols, from .symtab, .dynsym and its debug file, by name and by address. */
#pragma once

#include "ftctl/symbols/elf_file.h"

enum symbol_kind {
	SYMBOL_FUNCTION,
	SYMBOL_IFUNC, /* a resolver that picks the function at load time */
	SYMBOL_DATA,
	SYMBOL_IMPORT,
};

struct elf_symbol {
	const char *name; /* without a version */
	uint64_t address;
	uint64_t size;
	enum symbol_kind kind;
	bool local;
	bool old_version;
};

typedef VECTOR(struct elf_symbol) elf_symbol_list;

static inline bool symbol_is_code(const struct elf_symbol *symbol)
{
	return symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_IFUNC;
}

/* Every symbol, in order of address. */
const elf_symbol_list *elf_symbols(struct elf_file *elf);
/* The function that holds an address, or NULL. */
const struct elf_symbol *elf_function_at(struct elf_file *elf, uint64_t address);
/* The address of a symbol that the file defines exactly once. */
struct error *elf_symbol_address(struct elf_file *elf, const char *name, uint64_t *address);
/* That of a global label, such as a linker script sets. Those in code are not listed above. */
bool elf_label_address(const struct elf_file *elf, const char *name, uint64_t *address);

/* The C++ spelling of a mangled name; NULL for any other name. */
const char *symbol_demangle(struct arena *arena, const char *name);
/* Whether the name is that of a compiler's altered copy, such as "parse.isra.0". */
bool symbol_is_clone(const char *name);
/* Whether `name` is such a copy of the function `original`, and starts like a function. */
bool symbol_is_clone_of(const char *name, const char *original);
/* Whether it is a piece of a function that is jumped to, never called: "parse.cold". */
bool symbol_is_fragment(const char *name);
