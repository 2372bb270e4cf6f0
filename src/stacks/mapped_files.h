/* Finds and opens the files that processes have mapped, also after those have ended. */
#pragma once

#include "ftctl/probe/context.h"
#include "ftctl/symbols/process.h"

struct mapped_files;
struct mapped_file;

struct mapped_files *mapped_files_new(struct probe_context *context);

struct mapped_file *mapped_file_of_process(struct mapped_files *files, pid_t pid,
					   const struct mapping *mapping);
/* `parts` is the end of its path within its file system, backwards. */
struct mapped_file *mapped_file_of_event(struct mapped_files *files, pid_t pid,
					 const string_list *parts, uint64_t inode, uint64_t size);

/* Names the function at an offset in the file, or else the file. */
void mapped_file_name(struct mapped_file *file, uint64_t offset, bool returns_to,
		      struct frame *frame);
