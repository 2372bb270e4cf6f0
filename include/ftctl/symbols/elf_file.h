/* An open program or library: its segments, its sections and its separate debug file. */
#pragma once

#include <gelf.h>

#include "ftctl/base/cursor.h"
#include "ftctl/base/error.h"
#include "ftctl/base/vector.h"
#include "ftctl/symbols/arch.h"

#define DEBUG_FOLDER "/usr/lib/debug"

/* Where a file is. In a container, or once deleted, its name is not the way to open it. */
struct file_place {
	const char *name; /* for people */
	const char *path; /* for open() */
	const char *root; /* what "/" is to its process; NULL for our own */
};

struct elf_file {
	struct arena *arena;
	struct file_place place;
	int fd;
	Elf *handle;
	const struct arch *arch;
	const char *image;
	size_t size;
	uint64_t entry; /* where a program starts; or 0 */
	bool position_independent;
	bool has_other_float_abi; /* than its processor's usual one: it is built for armel, say */
	bool lacks_code;	  /* it is a debug file */
	VECTOR(GElf_Phdr) loads;
	/* Where else its debug file may be: whole paths, or from its own folder. */
	string_list debug_folders;

	/* Filled in on first need. */
	struct elf_symbols *symbols;
	struct elf_plt *plt;
	struct elf_file *debug_file;
	bool debug_file_sought;
};

/* The file stays open as long as the arena. What is no usable ELF file is refused by name. */
struct error *elf_open(struct arena *arena, struct file_place place, struct elf_file **elf);
/* The same for one that only describes code. It may be an object file, as those of dwz are. */
struct error *elf_open_debug(struct arena *arena, struct file_place place, struct elf_file **elf);

/* The segment that holds a link-time address, even in its zero-filled end; or NULL. */
const GElf_Phdr *elf_segment_at(const struct elf_file *elf, uint64_t address);
/* Converts the link-time address of an instruction to the file offset that uprobes take. */
struct error *elf_code_offset(const struct elf_file *elf, uint64_t address, uint64_t *offset);
/* The other way round. */
bool elf_code_address(const struct elf_file *elf, uint64_t offset, uint64_t *address);

/* NULL if there is no such section. `header` may be NULL. */
Elf_Scn *elf_section(const struct elf_file *elf, const char *name, GElf_Shdr *header);
/* The name of the loaded section that holds a link-time address; "" if there is none. */
const char *elf_section_name_at(const struct elf_file *elf, uint64_t address);
/* A section's bytes; none if it is missing or lies outside the file. */
struct cursor elf_section_bytes(const struct elf_file *elf, const char *name);
/* The strings of the dynamic entries with that tag, such as DT_NEEDED. */
string_list elf_dynamic_strings(const struct elf_file *elf, int64_t tag);
bool elf_is_go(const struct elf_file *elf);
/* Whether the unwind table has a function that starts there. Stripping keeps that table. */
bool elf_unwind_starts_at(const struct elf_file *elf, uint64_t address);
/* The last start in that table that is not past the address; or 0. */
uint64_t elf_unwind_start_before(const struct elf_file *elf, uint64_t address);

/* The build id among ELF notes, in hexadecimal; "" if there is none. */
const char *notes_build_id(struct arena *arena, struct cursor notes);
const char *elf_build_id(const struct elf_file *elf);
bool elf_has_dwarf(const struct elf_file *elf);
/*
 * The file's separate debug file, found by build id or debuglink and checked; or else the one that
 * it holds in .gnu_debugdata, which has only symbols; or NULL.
 */
struct elf_file *elf_debug_file(struct elf_file *elf);
struct elf_file *elf_mini_debug_file(const struct elf_file *elf);
/*
 * The file into which `dwz -m` moved the DWARF that `holder` shares with others; NULL if there is
 * no such DWARF. It is an error if that file is missing.
 */
struct error *elf_supplement_find(const struct elf_file *holder, struct elf_file **supplement);
/* The file with its zstd sections unpacked. That is the file itself, if it has none. */
struct error *elf_unpack(struct elf_file *elf, struct elf_file **unpacked);
