/*
 * The tracepoints of system calls do not see 32-bit programs. Few machines run any, so ftctl says
 * that only when it meets one. One that runs already has its stack below 4 GB. One that starts has
 * its vDSO placed, for which the kernel looks for room in an address space of that size:
 *
 *   vm_unmapped_area  in 81: high_limit=0xf7f5a000
 *
 * A 64-bit program that asks for low addresses, with MAP_32BIT, has a limit of 2 GB. The one
 * page for uprobes is placed as for a 32-bit program in any.
 */
#pragma once

#include "ftctl/capture/capture.h"

#define COMPAT_EVENT ((struct event_name){ "mmap", "vm_unmapped_area" })
#define COMPAT_FILTER "high_limit > 0x80000000 && high_limit <= 0x100000000 && length > 4096"

/* One of these threads that runs a 32-bit program, or with none given, any process; or 0. */
int compat_task_find(const int_list *tids);
void compat_report(struct reporter *reporter, int tid);
