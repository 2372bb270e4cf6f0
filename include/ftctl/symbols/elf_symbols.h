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
	bool is_thumb; /* the bit that says so is not in its address */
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
/* What the bytes at an address of the file's code are. Only on armhf can they be other than plain.
 */
enum code_kind {
	CODE_PLAIN,
	CODE_THUMB,
	CODE_DATA,    /* constants, between the instructions */
	CODE_UNKNOWN, /* the file is stripped */
};

enum code_kind elf_code_kind(struct elf_file *elf, uint64_t address);
/* The address of a symbol that the file defines exactly once. */
struct error *elf_symbol_address(struct elf_file *elf, const char *name, uint64_t *address);
/* That of a global label, such as a linker script sets. Those in code are not listed above. */
bool elf_label_address(const struct elf_file *elf, const char *name, uint64_t *address);

/* Whether the name is that of a compiler's altered copy, such as "parse.isra.0". */
bool symbol_is_clone(const char *name);
/* Whether `name` is such a copy of the function `original`, and starts like a function. */
bool symbol_is_clone_of(const char *name, const char *original);
/* How much of a clone's name is that of its function; all of any other name. */
size_t symbol_original_length(const char *name);
/* Whether it is a clone with other parameters, and not one that LTO only renamed. */
bool symbol_is_altered(const char *name);
/* Whether it is the rest of a function, which the start calls on some paths: "parse.part.0". */
bool symbol_is_part(const char *name);
/* Whether it is a piece of a function that is jumped to, never called: "parse.cold". */
bool symbol_is_fragment(const char *name);
