/*
 * A board's programs are stripped, so its recording has frames such as app+0x5d4. A note after such
 * a frame says which build of which file that is, and whether the address follows a call:
 *
 *   stack-frame   1 4195796 1492 f app
 *   in-file       1 3fa1c07e... /usr/bin/app
 *
 * Whoever reads the recording may have that build with its symbols. A file is known by its build
 * id, or else by the place and the checksum of its code, "text-4004c0-8d1e22f0", which stripping
 * leaves alone. A file that does not prove itself so is never used.
 */
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/base/reporter.h"
#include "ftctl/event/event.h"
#include "ftctl/symbols/elf_file.h"

#define NOTE_IN_FILE "in-file"

/* Set `elf`, and zero the rest. */
struct frame_file {
	const struct elf_file *elf;
	const char *note; /* "IDENTITY PATH", or "" if it has no identity; made on first need */
};

/* Call right after the note of each frame. */
void noted_file_add(struct buffer *notes, const struct frame *frame);

struct noted_files;

/* `sysroot` may be NULL, which leaves this machine's own files. So may `reporter`. */
struct noted_files *noted_files_new(struct arena *arena, const char *sysroot,
				    struct reporter *reporter);
/*
 * Names a frame by the value of the note that follows it, if its file can be found. `inlined` gets
 * the functions that are inlined there, the innermost first. It may be NULL.
 */
void noted_file_name(struct noted_files *files, const char *note, struct frame *frame,
		     string_list *inlined);
