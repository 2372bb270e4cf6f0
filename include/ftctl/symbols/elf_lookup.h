/* Finds the functions that a user means by a name. */
#pragma once

#include "ftctl/symbols/demangle.h"
#include "ftctl/symbols/elf_symbols.h"

enum match_kind {
	MATCH_EXACT,	 /* the symbol's name, or a whole signature; with that function's clones */
	MATCH_OVERLOADS, /* a C++ name without its parameters, or a Rust name without its hash */
	MATCH_PARTS,	 /* only what the compiler split off exists */
	MATCH_GLOB,
};

struct function_matches {
	enum match_kind kind;
	elf_symbol_list symbols; /* one for each address */
	/* What a glob matched, but cannot be probed by its symbol. */
	string_list skipped_ifuncs;
};

/*
 * The first kind of match that finds anything wins, so "main.(*T).Run" is a Go method and no
 * glob. Old versions of a versioned symbol are left out. Finding nothing is an error that says
 * why: an import names its library, and a misspelling its nearest names.
 */
struct error *elf_functions_find(struct elf_file *elf, const char *name,
				 struct function_matches *matches);

/* The address that an IFUNC resolves to on this machine. */
struct error *elf_ifunc_follow(struct elf_file *elf, const struct elf_symbol *ifunc,
			       uint64_t *address);
