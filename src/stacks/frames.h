/* Turns the kernel's stack records into frames. */
#pragma once

#include "ftctl/stacks/stacks.h"

/* Both allocate with memory_new(). `owner` is the event that the record follows. */
struct stack kernel_stack_read(const struct stacks *stacks, const struct event *record,
			       const struct event *owner);
struct stack user_stack_read(const struct stacks *stacks, const struct event *record,
			     const struct event *owner);
