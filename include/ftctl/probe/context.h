/*
 * What resolving a probe needs: the user's settings, and what is slow to load. BTF, kallsyms, a
 * program and its DWARF are each read once, when a probe first needs them: 't:sched:sched_switch'
 * reads none. Types that cannot be read are no error yet, as 'k:vfs_read arg1' needs none. The
 * reason is kept, for the message of a probe that does.
 */
#pragma once

#include "ftctl/base/reporter.h"
#include "ftctl/kernel/features.h"
#include "ftctl/plan/plan.h"
#include "ftctl/symbols/kallsyms.h"
#include "ftctl/symbols/process.h"
#include "ftctl/types/dwarf.h"

#define STRING_SIZE_DEFAULT 512
#define STRING_SIZE_MAX 2560
#define MAX_PROBES_DEFAULT 2000

/* The running kernel with its DWARF: the file of --vmlinux, or that of its debug package. */
struct vmlinux {
	struct elf_file *elf;
	struct dwarf_file *dwarf;
	const char *problem;
	bool is_absent; /* the problem is that there is no file at all */
};

struct probe_context {
	struct arena *arena;
	struct reporter *reporter;
	struct catalog *catalog;
	struct kallsyms *kallsyms;
	struct features *features;

	const char *types_path;	   /* in place of the running kernel's BTF; or NULL */
	int_list pids;		   /* whose files a name means */
	string_list command;	   /* whose libraries a name means; or none */
	string_list debug_folders; /* for the debug files of programs, beside the usual ones */
	bool runs_command;
	bool sums_functions; /* so a frame with no symbol goes by its function's start */
	bool force;
	bool arms_nothing;  /* so the types of another build mislead no probe */
	bool verbose;	    /* say which way each request takes */
	size_t string_size; /* that a uprobe reads */
	size_t max_probes;
	uint64_t graph_depth; /* 0 for all */
	bool wants_ustack;
	bool keeps_names; /* of enums, also those that no probe shows, for a recording */

	struct type_source *kernel_types;
	const char *kernel_types_problem;
	bool has_module_types;	     /* as far as the running kernel has them */
	struct elf_file *types_file; /* types_path, if that is an ELF file */
	struct vmlinux vmlinux;
	struct map kernel_code; /* from a name to a kernel_symbol_list */
	size_t kernel_searches;
	bool reads_no_values; /* of the probes that are resolved now, so BTF can stay unread */
	struct map files;
	struct map notes;
	string_list native_calls; /* the system calls whose tracepoints were resolved */
	struct map compat_calls;  /* those whose wrappers for 32-bit programs were */
};

struct user_file {
	struct elf_file *elf;
	struct probed_file probed;
	struct dwarf_file *dwarf;
	const char *dwarf_problem;
	const inlined_function_list *inlined; /* read on first need */
};

/* The kernel's types. NULL if there are none; `kernel_types_problem` then says why. */
struct type_source *context_kernel_types(struct probe_context *context);
/* NULL if there is none; `vmlinux.problem` then says why. */
struct dwarf_file *context_kernel_dwarf(struct probe_context *context);
/* The same reason, with what to do about it. */
const char *context_kernel_dwarf_lack(struct probe_context *context);
/* Why a module has no types, with what to do about it; NULL if it has them. */
const char *context_module_types_lack(struct probe_context *context, const char *module);
/* Parses the name of a type of the kernel, which must have types. */
struct error *context_kernel_type_parse(struct probe_context *context, const char *text,
					const struct type **type);
/* The kernel's functions of that name; none is no error. */
struct error *context_kernel_code(struct probe_context *context, const char *name,
				  kernel_symbol_list *symbols);

/* Whether a system call is traced only by its tracepoint, which 32-bit programs do not pass. */
bool context_misses_compat_calls(const struct probe_context *context);

/* Finds the file that a name means. One that means different files to the processes is refused. */
struct error *context_locate(struct probe_context *context, const char *name,
			     struct file_place *place);
/* The programs and libraries of the processes. A file that several have mapped is there once. */
struct error *context_process_files(const struct probe_context *context, file_place_list *places);
/* Opens a file to probe, once. One for another processor is refused. */
struct error *context_file(struct probe_context *context, struct file_place place,
			   struct user_file **file);
struct error *context_file_named(struct probe_context *context, const char *name,
				 struct user_file **file);
/* NULL if it has none; `dwarf_problem` then says why. */
struct dwarf_file *user_file_dwarf(struct user_file *file);

/* Of any enum of the file; or if that is NULL, of the kernel. */
bool context_enumerator_find(struct probe_context *context, struct user_file *file,
			     const char *name, int64_t *value);

/* Tells the user something, but the same thing only once. */
void context_note(struct probe_context *context, const char *format, ...) printf_like(2);
/* Refuses more probes than --max-probes allows. `advice` says how to get fewer. */
struct error *context_limit_check(const struct probe_context *context, size_t count,
				  const char *advice);
