/*
 * What this kernel can do. Each ability is one row of a table, which says how it is found, what
 * needs it, and which option of the kernel gives it. A version number decides nothing, since
 * distributions port features back. A row is looked at on first need, and once.
 */
#pragma once

#include "ftctl/event/catalog.h"
#include "ftctl/symbols/kallsyms.h"

#define MEMBER_UNKNOWN UINT64_MAX

/* In the order in which `ftctl doctor` prints them. */
enum feature {
	FEATURE_NONE, /* every kernel has it */
	FEATURE_SYSCALLS,
	FEATURE_KPROBES,
	FEATURE_UPROBES,
	FEATURE_EPROBES,
	FEATURE_FPROBES,
	FEATURE_FUNCTION_TRACER,
	FEATURE_GRAPH_TRACER,
	FEATURE_HIST, /* with arithmetic */
	FEATURE_SYNTHETIC,
	FEATURE_PLAIN_HIST,
	FEATURE_RETURN_ARGUMENTS,
	FEATURE_INSTANCE_GRAPH,
	FEATURE_GRAPH_ARGUMENTS,
	FEATURE_USER_STACKS,
	FEATURE_RETURN_STACKS,
	FEATURE_EXACT_MISSES,
	FEATURE_SYMBOL_STRINGS,
	FEATURE_CHARACTERS,
	FEATURE_FILE_NAMES,
	FEATURE_ARGUMENT_NAMES,
	FEATURE_TASK_FETCH,
	FEATURE_DEEP_FETCHES,
	FEATURE_GUARDS,
	FEATURE_ARRAY_GUARDS,
	FEATURE_FILE_OFFSETS,
	FEATURE_KPROBE_RECORDS,
	FEATURE_BTF,
	FEATURE_COUNT,
};

struct feature_row {
	const char *name;
	const char *use;    /* what needs it */
	const char *option; /* what gives it */
	const char *word;   /* in FTCTL_WITHOUT; or NULL */
	bool is_detail;	    /* doctor prints it only under -v */

	/* The kernel has it if it has that file of tracefs, and the file has the text; */
	const char *file, *text;
	/* or if it has that function; */
	const char *function;

	/* or if it passes a self-test. With none of these, whoever uses the feature tries it. */
	bool is_tested;
	bool is_inverse; /* the kernel has it if it lacks that text or function */
};

extern const struct feature_row feature_rows[FEATURE_COUNT];

struct features;

/* Tries out on the live kernel what it can get wrong without a word. */
struct feature_tester {
	bool (*passes)(struct feature_tester *self, enum feature feature);
	/* See features_registers_offset(). It may be NULL. */
	uint64_t (*registers_find)(struct feature_tester *self, uint64_t *stack_member,
				   uint64_t size);
};

struct features *features_new(struct arena *arena, struct kernel_files *files,
			      struct kallsyms *kallsyms);
/* Without one, as in a dry run, the rows that need a self-test stay unknown. */
void features_tester_set(struct features *features, struct feature_tester *tester);
/* Takes away the rows that a list of their words names, as in "hist,eprobe". */
struct error *features_take_away(struct features *features, const char *words);

/* Where the kernel cannot be asked, as in a dry run without tracefs, both are false. */
bool feature_is_present(struct features *features, enum feature feature);
bool feature_is_absent(struct features *features, enum feature feature);
bool feature_is_taken_away(const struct features *features, enum feature feature);
/* For one that was found absent: its own row, or that of what it cannot work without. */
const struct feature_row *feature_lacking(const struct features *features, enum feature feature);
/* If it is absent, fails with "WHO needs ...", and names the kernel's option. */
struct error *feature_require(struct features *features, enum feature feature, const char *who);
/*
 * How far above the start of its kernel stack a task's user registers are; 0 if they are not found.
 * That start is at `stack_member` in struct task_struct, and struct pt_regs has `size` bytes.
 * A MEMBER_UNKNOWN is searched for.
 */
uint64_t features_registers_offset(struct features *features, uint64_t *stack_member,
				   uint64_t size);
/* These two are for the three features that a chain of triggers needs. */
bool features_lack_chain(struct features *features);
struct error *features_require_chain(struct features *features, const char *who);
