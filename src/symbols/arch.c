#include "ftctl/symbols/arch.h"

#include "ftctl/base/text.h"

static const struct arch *const known[] = { &arch_x86_64, &arch_arm64 };

const struct arch *arch_host(void)
{
#if defined(__x86_64__)
	return &arch_x86_64;
#elif defined(__aarch64__)
	return &arch_arm64;
#else
#error "ftctl runs on x86-64 and arm64"
#endif
}

const struct arch *arch_for_machine(unsigned int elf_machine)
{
	for (size_t i = 0; i < ARRAY_COUNT(known); i++)
		if (known[i]->elf_machine == elf_machine)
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
