/*
 * Without a chain the kernel cannot keep a pointer from one probe for another. But a system call's
 * arguments are still in the saved registers when it returns, and the code that called it keeps the
 * address of those in a register that calls preserve. Which one is the compiler's choice, so each
 * is tried. For `@p[tid] = args.filename` at sys_enter_openat, `str(@p[tid])` at the exit reads
 *
 *   c1=+104(%bx)   c2=+0(+104(%bx)):string
 *   c3=+104(%bp)   c4=+0(+104(%bp)):string
 *
 * A wrong guess gives no wrong value: a load takes only a cell that was read from its very address.
 */
#pragma once

#include "addresses.h"

/* Where the hook may find the pointer of a map's entry again, by the stores that are known. */
struct origins entry_guesses(struct addresser *addresser, const struct origin *entry,
			     const store_list *stores);
