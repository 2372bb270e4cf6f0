/* The files that processes have mapped: their unwind tables, and the names of their code. */
#pragma once

#include "ftctl/unwind/unwind.h"
#include "mapped_search.h"

struct mapped_files;
struct mapped_file;

struct mapped_files *mapped_files_new(struct probe_context *context);

/* The same one for the same clues. Nothing is opened yet. */
struct mapped_file *mapped_file_find(struct mapped_files *files, const struct file_clues *clues);
struct mapped_file *mapped_vdso(struct mapped_files *files);

/* Call this before each use: a file that was overwritten is from then on as if it were gone. */
void mapped_file_check(struct mapped_file *file, uint64_t now);
/* The code at an offset in the file, which the task `pid` has mapped. */
struct code_place mapped_file_place(struct mapped_file *file, pid_t pid, uint64_t offset);
/* Names the function at such a place, or else the file. */
void mapped_file_name(struct mapped_file *file, const struct code_place *place, bool returns_to,
		      struct frame *frame);
/* The functions that are inlined there, the innermost first. */
const string_list *mapped_file_inlined(struct mapped_file *file, const struct code_place *place,
				       bool returns_to);
