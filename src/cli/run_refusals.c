/* The options of bpftrace that `run` lacks. */
#include "run.h"

#define NO_PROGRAM "ftctl compiles no eBPF program; --dry-run prints what it writes to tracefs"
#define NO_TESTS "the kernel runs only eBPF programs as tests"

const struct refused_option run_refusals[] = {
	{ "--info", "`ftctl doctor` says what this kernel can do" },
	{ "--version", "write: ftctl --version" },
	{ "-V", "write: ftctl --version" },
	{ "--cmd", "write -c, or --command" },
	{ "--fmt", "ftctl only runs scripts, and lays none out" },
	{ "--no-feature", "its features are eBPF's; FTCTL_WITHOUT takes away those of tracefs" },
	{ "--traceable-functions", "only a wildcard needs the kernel's list: name the functions" },
	{ "--dwarf-pid", "ustack reads the unwind tables of every process by itself" },
	{ "--debug", NO_PROGRAM },
	{ "--emit-elf", NO_PROGRAM },
	{ "--emit-llvm", NO_PROGRAM },
	{ "--verify-llvm-ir", NO_PROGRAM },
	{ "--mode", NO_TESTS },
	{ "--test", NO_TESTS },
	{ "--bench", NO_TESTS },
	{ 0 },
};
