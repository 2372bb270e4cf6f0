/* Turns the kernel's stack records into frames. */
#pragma once

#include "ftctl/stacks/stacks.h"

/* Both allocate with memory_new(). `owner` is the event that the record follows. */
struct stack kernel_stack_read(const struct stacks *stacks, const struct event *record,
			       const struct event *owner);
/* Where the program was; 0 for a task that has none. */
uint64_t user_stack_start(const struct event *record);
struct stack user_stack_read(const struct stacks *stacks, const struct event *record,
			     const struct event *owner);
