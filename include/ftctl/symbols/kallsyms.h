/* The kernel's symbols. Reading them is slow, so it happens once, on first need. */
#pragma once

#include "ftctl/base/error.h"
#include "ftctl/base/vector.h"

struct kernel_symbol {
	uint64_t address; /* 0 if the kernel hides addresses from us */
	const char *name;
	const char *module; /* NULL in the kernel proper */
	bool is_code;
};

typedef VECTOR(struct kernel_symbol) kernel_symbol_list;

struct kallsyms;

struct kallsyms *kallsyms_new(struct arena *arena, const char *path);
/* From the text of another machine's, which is changed in place. */
struct kallsyms *kallsyms_from_text(struct arena *arena, const char *text);
/* The file without its local labels, which on riscv64 are three quarters of it. */
struct error *kallsyms_text_read(struct arena *arena, const char *path, char **text);
struct error *kallsyms_all(struct kallsyms *kallsyms, const kernel_symbol_list **symbols);
/* Reads them now, so that the first event does not wait for it. */
void kallsyms_preload(struct kallsyms *kallsyms);
/* False if the address is surely a program's. It does not read them all. */
bool kallsyms_may_hold(struct kallsyms *kallsyms, uint64_t address);
/* The symbol that holds an address, and its size as the kernel prints it; NULL if unknown. */
const struct kernel_symbol *kallsyms_at(struct kallsyms *kallsyms, uint64_t address,
					uint64_t *size);
/* Whether something that is no code has that name, in the kernel or a module. */
bool kallsyms_has_data(struct kallsyms *kallsyms, const char *name);
/* Whether a return address is one that a return probe or the graph tracer has put in its place. */
bool kallsyms_is_trampoline(struct kallsyms *kallsyms, uint64_t address);
