/* What /proc says about a running process. */
#pragma once

#include <sys/types.h>

#include "ftctl/base/error.h"
#include "ftctl/base/number.h"
#include "ftctl/symbols/elf_file.h"

struct mapping {
	uint64_t start, end, offset, inode;
	bool writable, executable;
	const char *path; /* as the process saw it, without " (deleted)" */
};

typedef VECTOR(struct mapping) mapping_list;
typedef VECTOR(struct file_place) file_place_list;

/*
 * The folder in /proc that has the process's maps, exe, root and map_files. Once the main thread
 * has exited, those of /proc/PID are empty, and this is the folder of a thread that still runs.
 */
const char *process_folder(struct arena *arena, pid_t pid);
/* The mappings of files, in order of address. */
struct error *process_mappings(struct arena *arena, pid_t pid, mapping_list *mappings);
/* The executable mappings, also those of no file, whose path is "" or like "[vdso]". */
mapping_list process_code(struct arena *arena, pid_t pid);
/* How to open the very file that is mapped, even if it is deleted or in a container. */
struct file_place mapping_place(struct arena *arena, pid_t pid, const struct mapping *mapping);
/* The executable and every library, once each. */
struct error *process_files(struct arena *arena, pid_t pid, file_place_list *files);
struct error *process_threads(struct arena *arena, pid_t pid, int_list *tids);
/* Those of every process. */
int_list all_threads(struct arena *arena);
int_list all_processes(struct arena *arena);
/* The processes that descend from these, except ftctl and its own. */
int_list process_descendants(struct arena *arena, const int_list *pids);
/* The process that a thread belongs to; 0 if the thread is gone. */
pid_t process_of_thread(pid_t tid);

/* Whether our pids are the ones that tracefs uses: those of the first pid namespace. */
bool process_ids_are_global(void);
