/*
 * USDT probes, as <sys/sdt.h> leaves them in a file: a NOP at each site, and a note that gives
 * its address, the address of a counter (the semaphore) that the program tests before it
 * computes costly arguments, and an assembler operand for each argument.
 */
#pragma once

#include "ftctl/base/fetch.h"
#include "ftctl/symbols/elf_file.h"

struct usdt_argument {
	const char *operand;	 /* as in the note: "-4@-36(%rbp)" */
	const char *unavailable; /* why tracefs cannot read it, or NULL */
	struct fetch fetch;
	const char *high; /* the register with its upper half, if it takes two; or NULL */
	unsigned int bits;
	unsigned int shift; /* 8 for %ah */
	bool is_signed;
	bool is_float;
	bool is_constant;
};

enum semaphore_state {
	SEMAPHORE_NONE,
	SEMAPHORE_SOUND,
	/* The kernel raises it rightly only in a process that has already loaded the file. */
	SEMAPHORE_LATE,
	SEMAPHORE_UNREACHABLE, /* it has no file offset */
};

struct usdt_site {
	const char *provider;
	const char *name;
	uint64_t address;
	uint64_t offset;
	bool is_nop;
	bool is_thumb; /* so the kernel cannot probe it */
	enum semaphore_state semaphore;
	uint64_t semaphore_address;
	uint64_t semaphore_offset;
	VECTOR(struct usdt_argument) arguments;
};

struct usdt_notes {
	VECTOR(struct usdt_site) sites;
	size_t discarded;     /* notes of code that the linker left out */
	string_list problems; /* one for each note that cannot be read */
};

/* A bad note does not hide the others: it is named in `problems`. */
void usdt_read(struct elf_file *elf, struct usdt_notes *notes);

/* Parses the argument string of a site whose address and offset are set. */
void usdt_arguments_parse(struct elf_file *elf, const char *text, struct usdt_site *site);
/*
 * An argument as a kernel fetch argument with its type, "-36(%bp):s32"; NULL if unavailable.
 * One in two registers has the lower half first: "%r2:u32,%r3:s32".
 */
const char *usdt_argument_text(struct arena *arena, const struct usdt_argument *argument);

/* Matches "NAME" or "PROVIDER:NAME", with globs. A '-' may stand for the "__" in a name. */
bool usdt_site_matches(const struct usdt_site *site, const char *pattern);
