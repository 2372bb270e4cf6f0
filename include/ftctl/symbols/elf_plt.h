/* The entries of a file's PLT, which have no symbols. */
#pragma once

#include "ftctl/symbols/elf_symbols.h"

/*
 * The entry that holds a link-time address, with a name such as "strcmp@plt"; or NULL. It reaches
 * as far as its jump, so not to the code that binds it on the first call.
 */
const struct elf_symbol *elf_plt_entry_at(struct elf_file *elf, uint64_t address);
