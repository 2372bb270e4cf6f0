#include "constants.h"

#include <sys/syscall.h>

#include "ftctl/symbols/arch.h"
#include "script/syscall_names.h"

/* On armhf, one call has two names. */
#pragma GCC diagnostic ignored "-Woverride-init"

const char *syscall_name(uint64_t number)
{
	static const char *const names[] = { SYSCALL_NAMES };

	/* They are those of ftctl's own kind of program. */
	if (sizeof(long) != arch_host()->word_size)
		return NULL;
	return number < ARRAY_COUNT(names) ? names[number] : NULL;
}
