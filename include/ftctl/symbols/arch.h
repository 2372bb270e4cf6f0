/*
 * What depends on the processor. Every architecture is built on every host, so that a file can
 * be listed anywhere and each parser is always tested.
 */
#pragma once

#include "ftctl/base/arena.h"

#define SYSCALL_ARGUMENT_LIMIT 6
#define CALL_SIZE_MAX 8
#define PLT_JUMP_SIZE_MAX 24

enum operand_kind {
	OPERAND_UNAVAILABLE,
	OPERAND_CONSTANT, /* value, plus symbol's address if there is a symbol */
	OPERAND_REGISTER, /* the `width` bits of base that start at bit `shift` */
	OPERAND_MEMORY,	  /* at base + value + symbol's address; base and symbol may be NULL */
};

/* An assembler operand from a USDT note. Registers have the kernel's spelling. */
struct operand {
	enum operand_kind kind;
	const char *base;
	const char *symbol;
	int64_t value;
	unsigned int width;
	unsigned int shift;
	const char *reason; /* why it is unavailable */
};

enum instruction_kind {
	INSTRUCTION_OTHER, /* also a call through a pointer */
	INSTRUCTION_END,   /* a return, a trap, or a jump through a pointer */
	INSTRUCTION_JUMP,
	INSTRUCTION_BRANCH, /* a jump on a condition */
	INSTRUCTION_CALL,
};

struct instruction {
	unsigned int size; /* 0 if the bytes are no instruction */
	enum instruction_kind kind;
	int64_t distance;	  /* from its start to its target */
	bool refuses_probe;	  /* the kernel cannot be relied on to step over it */
	bool changes_only_floats; /* so a probe that follows it sees the same */
};

/* The code in a PLT that jumps through a slot of the GOT. It leaves the stack alone. */
struct plt_jump {
	unsigned int size; /* 0 if the bytes are something else */
	uint64_t slot;
};

struct register_list {
	const char *const *names;
	size_t count;
};

/* What it takes to walk a program's stack. Registers go by their DWARF numbers. */
struct arch_unwinding {
	/* The kernel saves a task's registers in struct pt_regs. These count its words. */
	unsigned int saved_words, saved_pc, saved_mode;
	const unsigned char *saved_registers; /* for each of dwarf_registers */
	uint64_t mode_mask, user_mode;	      /* of saved_mode, in a program of the kernel's kind */
	const char *thread_pointer;	      /* the path to it from struct task_struct; or NULL */
	/* They lie at the top of its kernel stack, which is at least this large, below any padding.
	 */
	unsigned int kernel_stack_size, kernel_stack_padding;
	bool saves_only_those_words; /* so they can be found without the kernel's types */

	unsigned int stack_pointer, frame_pointer;
	/* From the frame pointer to the caller's, which the return address follows; if code agrees.
	 */
	int frame_record_offset;
	bool lacks_frame_records;
	unsigned int link_register; /* 0 if a call pushes the return address */
	uint64_t address_mask;	    /* the other bits of a return address are its signature */
	/* If the return from a signal has no tables: its code, and where it finds a pt_regs. */
	uint64_t signal_return_code;
	unsigned int signal_registers_offset;
	/* Whether the last instruction of these CALL_SIZE_MAX bytes can be a call. */
	bool (*ends_in_call)(const unsigned char *code);
};

struct arch {
	const char *name;
	const char *machines; /* globs for what uname() says, with blanks between them */
	unsigned int elf_machine;
	unsigned int word_size; /* of a register, a long and a pointer */
	/* The flags of a file that passes floats in registers of their own. */
	unsigned int float_abi_mask, float_abi;
	bool has_thumb; /* a second instruction set, which uprobes take for the first */
	const char *library_folders;   /* of a multiarch system, with colons between them */
	unsigned int instruction_size; /* or 0, if it varies */

	struct register_list arguments;
	struct register_list go_arguments;
	struct register_list dwarf_registers; /* by DWARF number */
	const char *stack_pointer;
	const char *frame_pointer;
	const char *instruction_pointer;
	const char *return_address;	   /* a fetch argument, valid at a function's entry */
	unsigned int stack_argument_start; /* bytes above the stack pointer, at entry */
	/*
	 * A struct of over 16 bytes is passed on the stack and returned through argument 1.
	 * Otherwise the argument is the address of a copy, and the result has a register of its
	 * own.
	 */
	bool large_structs_on_stack;
	bool kernel_reads_stack_arguments;    /* otherwise its $argN gives 0 for them */
	bool kernel_lacks_numbered_arguments; /* it has no $argN */
	struct register_list lost_at_return;  /* of which a kretprobe gets stale bytes */
	bool kprobes_are_nmis; /* only event/interrupts.h asks, and says what follows from it */

	const char *syscall_prefix;
	bool syscalls_lack_wrappers; /* that function takes the arguments, not a struct pt_regs */
	unsigned int syscall_offsets[SYSCALL_ARGUMENT_LIMIT]; /* in struct pt_regs */
	unsigned int syscall_number_offset;
	/* Those that a compiler first takes for a value that must outlive a call. */
	struct register_list preserved_registers;

	/* The kernel's functions between a kprobe's breakpoint and its handler, up to a NULL. */
	const char *const *trap_frames;
	const char *const *interrupt_entries; /* globs for where an interrupt starts, likewise */
	const struct arch_unwinding *unwinding;

	/* The kernel's name for a register that other tools call `name`, both with their '%'. */
	const char *(*register_spell)(const char *name);
	bool (*is_nop)(const unsigned char *code, size_t size);
	struct instruction (*instruction_decode)(const unsigned char *code, size_t size);
	/* `code` has PLT_JUMP_SIZE_MAX bytes, from that address. */
	struct plt_jump (*plt_jump_decode)(const unsigned char *code, uint64_t address);
	/* Parses an operand, given without the size that precedes it in a note. */
	struct operand (*operand_parse)(struct arena *arena, const char *text);
};

extern const struct arch arch_x86_64;
extern const struct arch arch_arm64;
extern const struct arch arch_armhf;
extern const struct arch arch_riscv64;

/* That of the running kernel. It need not be ftctl's own: arm64 runs a program for armhf. */
const struct arch *arch_host(void);
/* NULL for a machine, or a size of its words, that ftctl does not know. */
const struct arch *arch_for_machine(unsigned int elf_machine, unsigned int word_size);
/* Whether it is one of any architecture's trap_frames: a recording may come from another. */
bool arch_is_trap_frame(const char *function);

/* Of a register of the running kernel, which is the most that one step of a fetch can carry. */
static inline unsigned int kernel_word_bits(void)
{
	return arch_host()->word_size * 8;
}

static inline struct operand operand_unavailable(const char *reason)
{
	return (struct operand){ .kind = OPERAND_UNAVAILABLE, .reason = reason };
}
