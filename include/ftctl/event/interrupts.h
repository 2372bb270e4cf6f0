/*
 * In which interrupts a hit was made, by its flags. On most processors they say so themselves. But
 * riscv64's kernel handles a kprobe's breakpoint as an NMI, and each NMI counts as a hard interrupt
 * too. So there those two bits say nothing of where the kprobe was hit:
 *
 *   hit in             a tracepoint   a kprobe   a kprobe on riscv64, and what it is taken for
 *   a task             0x00           0x00       0x48   the task
 *   a soft interrupt   0x10           0x10       0x58   a soft interrupt
 *   a hard interrupt   0x08           0x08       0x48   what it broke into
 *
 * The kernel's filter for the hits in interrupts is then
 *
 *   elsewhere   common_flags & 0x58
 *   riscv64     common_flags & 0x10 || (common_flags & 0x8 && !(common_flags & 0x40))
 */
#pragma once

#include <sys/types.h>

#include "ftctl/event/event.h"
#include "ftctl/symbols/arch.h"

/* Those of a record's flags that say in which interrupts it was made; 0 in a task. */
int interrupts_of(const struct arch *arch, int flags);
/* A filter for the hits of which that is not 0. */
const char *interrupts_filter(struct arena *arena, const struct arch *arch);
/* A filter that leaves out what a task does itself, but not the interrupts that land on it. */
const char *interrupts_filter_without_task(struct arena *arena, const struct arch *arch, pid_t tid);
/* The flags that hits in one place have alike, whichever of some probes made them. */
int interrupts_shared_mask(const struct arch *arch, bool one_is_kprobe);

/* Also for a recording, which does not name its processor: any probe's NMI may be a breakpoint. */
bool event_is_in_hard_interrupt(const struct event *event);

/* The kernel takes no user stack in an NMI. */
bool kprobes_have_user_stacks(const struct arch *arch);
/* Some kernels cannot write to a buffer in an NMI. Only a self-test tells which. */
bool kprobes_always_record(const struct arch *arch);
