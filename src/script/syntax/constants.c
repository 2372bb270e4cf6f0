#include "constants.h"

#include <sys/syscall.h>

#include "script/syscall_names.h"

const char *syscall_name(uint64_t number)
{
	static const char *const names[] = { SYSCALL_NAMES };

	return number < ARRAY_COUNT(names) ? names[number] : NULL;
}
