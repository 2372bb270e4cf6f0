#include "ftctl/symbols/arch.h"

#include <sys/utsname.h>

#include "ftctl/base/text.h"

static const struct arch *const known[] = { &arch_x86_64, &arch_arm64, &arch_armhf, &arch_riscv64 };

/* ftctl is built only for these processors, so one of them runs it. */
static const struct arch *kernel_arch_find(void)
{
	auto_arena struct arena *arena = arena_new();
	struct utsname system = { 0 };

	uname(&system);
	for (size_t i = 0; i < ARRAY_COUNT(known); i++) {
		string_list globs = text_split(arena, known[i]->machines, " ");

		if (vector_any(glob, &globs, text_matches(*glob, system.machine)))
			return known[i];
	}
	return known[0];
}

const struct arch *arch_host(void)
{
	static const struct arch *found;

	if (!found)
		found = kernel_arch_find();
	return found;
}

const struct arch *arch_for_machine(unsigned int elf_machine, unsigned int word_size)
{
	for (size_t i = 0; i < ARRAY_COUNT(known); i++)
		if (known[i]->elf_machine == elf_machine && known[i]->word_size == word_size)
			return known[i];
	return NULL;
}

bool arch_is_trap_frame(const char *function)
{
	for (size_t i = 0; i < ARRAY_COUNT(known); i++)
		for (const char *const *frame = known[i]->trap_frames; *frame; frame++)
			if (text_equal(*frame, function))
				return true;
	return false;
}
