#include "ftctl/symbols/arch.h"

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
	static const struct arch *const known[] = { &arch_x86_64, &arch_arm64 };

	for (size_t i = 0; i < ARRAY_COUNT(known); i++)
		if (known[i]->elf_machine == elf_machine)
			return known[i];
	return NULL;
}
