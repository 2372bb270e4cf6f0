#include "ftctl/kernel/features.h"

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/event/interrupts.h"
#include "ftctl/symbols/arch.h"

const struct feature_row feature_rows[FEATURE_COUNT] = {
	[FEATURE_SYSCALLS] = { "system calls", "syscalls: and syscall: probes",
			       "CONFIG_FTRACE_SYSCALLS", .file = "events/syscalls/enable", "" },
	[FEATURE_KPROBES] = { "kprobes", "k: and kr: probes", "CONFIG_KPROBE_EVENTS",
			      .file = "README", "kprobe_events" },
	[FEATURE_UPROBES] = { "uprobes", "u:, ur: and usdt: probes", "CONFIG_UPROBE_EVENTS",
			      .file = "README", "uprobe_events" },
	[FEATURE_EPROBES] = { "eprobes", "any path from a tracepoint, and chains of triggers",
			      "CONFIG_PROBE_EVENTS, in Linux 5.15 or later", "eprobe",
			      .file = "README", "e[:[<group>/]" },
	[FEATURE_FPROBES] = { "fprobes",
			      "objtrace --at '*', why with nothing to learn, and quicker arming",
			      "CONFIG_FPROBE_EVENTS, in Linux 6.5 or later", "fprobe",
			      .file = "README", "f[:[<group>/]" },
	[FEATURE_FUNCTION_TRACER] = { "function tracer",
				      "func: probes, and globs of kernel functions",
				      "CONFIG_FUNCTION_TRACER", .file = "available_tracers",
				      "function" },
	[FEATURE_GRAPH_TRACER] = { "graph tracer", "graph: probes, and why",
				   "CONFIG_FUNCTION_GRAPH_TRACER", .file = "available_tracers",
				   "function_graph" },
	[FEATURE_HIST] = { "hist triggers",
			   "summing and following objects in the kernel; computed addresses",
			   "CONFIG_HIST_TRIGGERS, in Linux 5.16 or later", "hist", .file = "README",
			   "division(/)" },
	[FEATURE_SYNTHETIC] = { "synthetic events",
				"histograms and following objects in the kernel",
				"CONFIG_SYNTH_EVENTS", "synth", .file = "README",
				"synthetic_events" },
	[FEATURE_PLAIN_HIST] = { "plain hist triggers", "hist: triggers", "CONFIG_HIST_TRIGGERS",
				 "hist", true, "README", "hist trigger" },
	[FEATURE_RETURN_ARGUMENTS] = { "arguments at return",
				       "a function's arguments in kr: probes",
				       "CONFIG_KPROBE_EVENTS, in a Linux later than 6.1", NULL,
				       true, "README", "kernel return probes support" },
	/* Only an instance could tell by trying, and none exists while a plan is made. */
	[FEATURE_INSTANCE_GRAPH] = { "private call graphs", "graph: without the top-level buffer",
				     "CONFIG_FUNCTION_GRAPH_TRACER, in a Linux later than 6.1",
				     NULL, true, .function = "allocate_fgraph_ops" },
	[FEATURE_GRAPH_ARGUMENTS] = { "arguments in graphs",
				      "each call's arguments in graph: probes",
				      "CONFIG_FUNCTION_TRACE_ARGS, in Linux 6.15 or later", NULL,
				      true, "options/funcgraph-args", "" },
	/* A kernel that cannot walk them accepts the option all the same: arm64's 6.1 does. */
	[FEATURE_USER_STACKS] = { "user stacks", "--ustack, and ustack in scripts",
				  "CONFIG_USER_STACKTRACE_SUPPORT", NULL, true,
				  .function = "stack_trace_save_user" },
	[FEATURE_RETURN_STACKS] = { "stacks past returns", "whole kernel stacks under a kr: probe",
				    "CONFIG_KRETPROBES, in Linux 5.16 or later", NULL, true,
				    .function = "kretprobe_trampoline", .is_inverse = true },
	[FEATURE_EXACT_MISSES] = { "exact misses",
				   "telling a kprobe's misses from its failed reads",
				   "CONFIG_KPROBES, in Linux 5.14 or later", NULL, true,
				   .function = "aggr_fault_handler", .is_inverse = true },
	[FEATURE_SYMBOL_STRINGS] = { "symbol strings", "the type symstr",
				     "CONFIG_PROBE_EVENTS, in Linux 6.1 or later", NULL, true,
				     "README", "symstr" },
	[FEATURE_CHARACTERS] = { "character fetches", "the type char, in the kernel's syntax",
				 "CONFIG_PROBE_EVENTS, in a Linux later than 6.1", NULL, true,
				 "README", " char, string" },
	[FEATURE_FILE_NAMES] = { "file name fetches", "the types %pd and %pD",
				 "CONFIG_PROBE_EVENTS, in a Linux later than 6.1", NULL, true,
				 "README", "%pd/%pD" },
	[FEATURE_ARGUMENT_NAMES] = { "argument names", "parameters by name, in the kernel's syntax",
				     "CONFIG_PROBE_EVENTS_BTF_ARGS, in a Linux later than 6.1",
				     NULL, true, "README", "<argname>" },
	[FEATURE_TASK_FETCH] = { "$current",
				 "pid in scripts with one fetch, and not one for each CPU",
				 "CONFIG_PROBE_EVENTS, in Linux 7.3 or later", NULL, true, "README",
				 "$current" },
	/* The parser that brought this_cpu_read() nests 8 deep, and the one before it 13. */
	[FEATURE_DEEP_FETCHES] = { "deep fetches", "paths through more than 8 pointers",
				   "CONFIG_PROBE_EVENTS, in a Linux before 7.3", NULL, true,
				   "README", "this_cpu_read(", .is_inverse = true },
	/* See event/annotation.h. Updates of 5.15 and 6.1 took the first, and of 5.10 the second.
	 */
	[FEATURE_GUARDS] = { "guards", "telling every failed read from a value",
			     "CONFIG_UPROBE_EVENTS, in a Linux with the fetch fixes of 6.5", NULL,
			     true, .is_tested = true },
	[FEATURE_ARRAY_GUARDS] = { "kprobe guards", "telling a kprobe's failed read from a value",
				   "CONFIG_UPROBE_EVENTS, in a Linux with the fetch fixes of 6.5",
				   NULL, true, .is_tested = true },
	[FEATURE_FILE_OFFSETS] = { "file offsets", "a program's global variables in ur: probes",
				   "CONFIG_UPROBE_EVENTS, in a Linux with the fix for @+OFFSET",
				   NULL, true, .is_tested = true },
	/* On riscv64 a breakpoint counts as an NMI, in which the buffers of 6.12 take no record. */
	[FEATURE_KPROBE_RECORDS] = { "kprobes that record", "k: and kr: probes on riscv64",
				     "CONFIG_ARCH_HAVE_NMI_SAFE_CMPXCHG, in a Linux for riscv64 "
				     "later than 6.12",
				     NULL, true, .is_tested = true },
	[FEATURE_BTF] = { "BTF", "names and C paths in the kernel", "CONFIG_DEBUG_INFO_BTF",
			  "btf" },
};

enum finding {
	FINDING_NONE_YET,
	FINDING_PRESENT,
	FINDING_ABSENT,
	FINDING_TAKEN_AWAY,
	FINDING_UNKNOWN,
};

struct features {
	struct arena *arena;
	struct kernel_files *files;
	struct kallsyms *kallsyms;
	struct feature_tester *tester; /* or NULL */
	struct map texts;	       /* of the files that were read, by path */
	enum finding findings[FEATURE_COUNT];
};

struct features *features_new(struct arena *arena, struct kernel_files *files,
			      struct kallsyms *kallsyms)
{
	return arena_init(arena, struct features, arena, files, kallsyms);
}

void features_tester_set(struct features *features, struct feature_tester *tester)
{
	features->tester = tester;
}

struct error *features_take_away(struct features *features, const char *words)
{
	string_list wanted = text_split(features->arena, words, "," BLANKS), known = { 0 };

	for (int i = 0; i < FEATURE_COUNT; i++) {
		const char *word = feature_rows[i].word;

		if (word && text_listed(&wanted, word))
			features->findings[i] = FINDING_TAKEN_AWAY;
		strings_add_once(features->arena, &known, word);
	}
	vector_each(word, &wanted)
		if (!text_listed(&known, *word))
			return suggest_among(
				error_usage("FTCTL_WITHOUT: there is no feature '%s'", *word),
				*word, &known, "features");
	return NULL;
}

/* NULL if it cannot be read. */
static const char *text_read(struct features *features, const char *path)
{
	char *text = map_get(&features->texts, path);

	if (!text &&
	    !error_drop(features->files->read(features->files, features->arena, path, &text)))
		map_put(features->arena, &features->texts, path, text);
	return text;
}

static enum finding feature_find(struct features *features, enum feature feature)
{
	const struct feature_row *row = &feature_rows[feature];
	const kernel_symbol_list *symbols;
	const char *text;

	if (row->is_tested && features->tester)
		return features->tester->passes(features->tester, feature) ? FINDING_PRESENT
									   : FINDING_ABSENT;
	if (row->file) {
		text = text_read(features, row->file);
		if (text && (strstr(text, row->text) != NULL) != row->is_inverse)
			return FINDING_PRESENT;
		/* Every tracefs has a README. */
		return text_read(features, "README") ? FINDING_ABSENT : FINDING_UNKNOWN;
	}
	if (!row->function || error_drop(kallsyms_all(features->kallsyms, &symbols)))
		return FINDING_UNKNOWN;
	vector_each(symbol, symbols)
		if (text_equal(symbol->name, row->function))
			return row->is_inverse ? FINDING_ABSENT : FINDING_PRESENT;
	return row->is_inverse ? FINDING_PRESENT : FINDING_ABSENT;
}

/* A README offers the same on every processor. */
static enum finding processor_limit(struct features *features, enum feature feature)
{
	const struct arch *arch = arch_host();

	if (feature == FEATURE_KPROBE_RECORDS && kprobes_always_record(arch))
		return FINDING_PRESENT;
	if (feature == FEATURE_RETURN_ARGUMENTS && arch->kernel_lacks_numbered_arguments)
		return FINDING_ABSENT;
	if (feature == FEATURE_RETURN_STACKS && arch->lost_at_return.count)
		return FINDING_ABSENT;
	if (feature == FEATURE_KPROBES && feature_find(features, feature) == FINDING_PRESENT &&
	    feature_is_absent(features, FEATURE_KPROBE_RECORDS))
		return FINDING_ABSENT;
	return FINDING_NONE_YET;
}

static enum finding finding_of(struct features *features, enum feature feature)
{
	if (features->findings[feature] == FINDING_NONE_YET)
		features->findings[feature] =
			processor_limit(features, feature) ?: feature_find(features, feature);
	return features->findings[feature];
}

bool feature_is_present(struct features *features, enum feature feature)
{
	return finding_of(features, feature) == FINDING_PRESENT;
}

bool feature_is_absent(struct features *features, enum feature feature)
{
	return !feature_is_present(features, feature) &&
	       finding_of(features, feature) != FINDING_UNKNOWN;
}

bool feature_is_taken_away(const struct features *features, enum feature feature)
{
	return features->findings[feature] == FINDING_TAKEN_AWAY;
}

const struct feature_row *feature_lacking(const struct features *features, enum feature feature)
{
	if (feature == FEATURE_KPROBES &&
	    features->findings[FEATURE_KPROBE_RECORDS] == FINDING_ABSENT)
		return &feature_rows[FEATURE_KPROBE_RECORDS];
	return &feature_rows[feature];
}

struct error *feature_require(struct features *features, enum feature feature, const char *who)
{
	const struct feature_row *row;

	if (!feature_is_absent(features, feature))
		return NULL;
	row = feature_lacking(features, feature);
	return error_new("%s needs %s (%s), which %s", who, row->name, row->option,
			 feature_is_taken_away(features, feature) ? "FTCTL_WITHOUT takes away"
								  : "this kernel lacks");
}

uint64_t features_registers_offset(struct features *features, uint64_t *stack_member, uint64_t size)
{
	if (features->tester && features->tester->registers_find)
		return features->tester->registers_find(features->tester, stack_member, size);
	return *stack_member == MEMBER_UNKNOWN ? 0
					       : arch_host()->unwinding->kernel_stack_size - size;
}

bool features_lack_chain(struct features *features)
{
	return feature_is_absent(features, FEATURE_HIST) ||
	       feature_is_absent(features, FEATURE_SYNTHETIC) ||
	       feature_is_absent(features, FEATURE_EPROBES);
}

struct error *features_require_chain(struct features *features, const char *who)
{
	TRY(feature_require(features, FEATURE_HIST, who));
	TRY(feature_require(features, FEATURE_SYNTHETIC, who));
	return feature_require(features, FEATURE_EPROBES, who);
}
