/*
 * Has the kernel copy a task's user registers and the top of its stack at each event. The registers
 * are in a struct pt_regs at the top of the task's kernel stack, and an array can fetch 512 bytes:
 *
 *   registers=+16216(+32(TASK)):x64[21]      words=+0(+16368(+32(TASK))):x64[64]
 *
 * The kernel reads an array word by word, and goes on after a fault. Most stacks end within a page
 * or two, and a word beyond the end costs twelve times as much. So each way asks first whether a
 * page is there, and copies only then: by relays, or on a plain kernel by kprobes alone.
 *
 * Either way a service instance gets a record for each piece of the stack, and last one with the
 * registers. copies.h reads them.
 */
#pragma once

#include "ftctl/probe/probe.h"
#include "ftctl/stacks/stacks.h"

#define STACK_PAGE_SIZE 4096
#define PIECE_SIZE 1024

/* The titles of the two records, and their fields. */
#define EVENT_PIECE "stack piece"
#define PIECE_BASE "base"
#define PIECE_OFFSET "offset" /* from the base */
#define PIECE_WORDS "words"
#define EVENT_REGISTERS "registers"
#define REGISTERS_WORDS "words"
/* The rest are optional. This is 1 if the copy comes after its event's own stack records. */
#define REGISTERS_LATE "late"
#define REGISTERS_CPU "only_cpu" /* the record is true only on this CPU, or for -1 on all */
#define REGISTERS_PAGE "page"	 /* and a number: it is a fault if that page is missing */

struct copier {
	struct probe_context *context;
	struct plan *plan;
	const char *instance; /* whose events get stacks */
	size_t bytes;
	uint64_t stack_member, registers_offset; /* see features_registers_offset() */
	const struct type *task;
};

/* Returns why stacks cannot be copied here, and then adds nothing to the plan; or NULL. */
struct error *copies_plan(struct stacks *stacks, struct probe_context *context, struct plan *plan,
			  const char *instance);

/* The rest is for the two ways. */
struct error *copy_by_relays(struct copier *copier);
struct error *copy_by_kprobes(struct copier *copier);

/* Learns the members after `bytes`, by the kernel's types and a self-test. */
struct error *copier_registers_find(struct copier *copier);
/* The first word of a task's struct pt_regs. */
struct fetch task_registers(const struct copier *copier, struct fetch task);
/* The stack pointer, given the first word. */
struct fetch saved_stack_pointer(struct arena *arena, struct fetch first_word);

/* These give fetch arguments, each after a blank. */
const char *piece_arguments(struct arena *arena, struct fetch base, size_t offset);
const char *registers_argument(struct arena *arena, struct fetch first_word);
/* The field REGISTERS_PAGE of that number, with its guard. It needs a string after it. */
const char *page_arguments(const struct copier *copier, struct fetch stack_pointer, size_t page);

struct arming copy_instance_add(struct plan *plan);
/* Adds one site's definition. `head` is "p" or "e". */
void service_define(const struct copier *copier, const char *head, struct event_name event,
		    const char *site, const char *arguments);
/* Has the capture read an event that only ftctl needs. */
void service_event_add(const struct copier *copier, struct event_name event, const char *title);
