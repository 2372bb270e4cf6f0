/*
 * Request: sample what runs. The scheduler's tick calls one function on each CPU that is busy, and
 * that takes a kprobe:
 *
 *   p:GROUP/NAME account_process_tick user=$arg2:s32
 *
 * Its first argument is the task, and its second says whether that was in user mode.
 */
#pragma once

#include "ftctl/probe/target.h"

#define TICK_FUNCTION "account_process_tick"

/* The kernel's CONFIG_HZ. */
uint64_t tick_rate(void);
/* The probe, with `rest` as its fields and its filter. */
struct error *tick_resolve(struct probe_context *context, const char *rest, struct probe_spec *spec,
			   struct target **target);
/* Without kprobes: the event of all timers, and the filter that passes the tick's. It has no mode.
 */
struct error *tick_timer_resolve(struct probe_context *context, struct probe_spec *spec,
				 struct target **target, const char **filter);
/* Of a kernel stack: the frames of the interrupt that it was taken in, and those that it broke
 * into. */
struct stack stack_of_interrupt(const struct stack *stack);
struct stack stack_interrupted(const struct stack *stack);
