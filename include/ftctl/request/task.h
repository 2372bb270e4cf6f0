/*
 * Request: know the current task. No fetch argument gives its address, but a trigger can pass what
 * leads there to a synthetic event, whose eprobe then reads the task (see read.h).
 *
 * Where the task is in a per-CPU variable at a small offset, as on x86-64 in 6.1 and 6.12, the
 * trigger passes the address of its CPU's entry in __per_cpu_offset:
 *
 *   hist:...:v1=18446744071600000000+common_cpu*8:...trace(read1,$v1)
 *   e:GROUP/read synthetic.read1 tgid=+2420(+129920(+0($task))):u32
 *
 * Elsewhere the values take a detour through one more eprobe. Its $COMM is the address of the
 * task's name, from which a trigger subtracts that member's offset.
 *
 * Without a chain, a kprobe fetches the task of every CPU, and the reader takes the record's own
 * (probe/cpu_blocks.h). Other probes get a kprobe as their companion (probe/stand_in.h).
 *
 * A reader that only needs a thread's process can have it from a table of threads instead.
 */
#pragma once

#include "ftctl/probe/probe.h"

#define TASK_FIELD "task"

/* All zeros stand for the detour. */
struct task_route {
	uint64_t cpu_offsets; /* the address of __per_cpu_offset */
	uint64_t task_offset; /* among the per-CPU variables */
};

struct task_route task_route_find(struct kallsyms *kallsyms);
/* What a trigger passes in TASK_FIELD. */
const char *task_value(struct arena *arena, struct task_route route);
/* Where an eprobe on that event finds the task's address. */
struct place task_place(struct arena *arena, struct task_route route);
/* The event for the trigger to fire: `target` itself, or one like it that starts the detour. */
struct error *task_entrance_plan(struct probe_context *context, struct plan *plan,
				 struct task_route route, const struct synthetic *target,
				 const struct synthetic **entrance);

/* Whether some way leads to the task, and its members are known. */
bool task_is_readable(struct probe_context *context);
/* Without a chain: where any probe finds the task's address, once it has been prepared. */
struct place task_place_in_probe(struct arena *arena);
struct error *task_probe_prepare(struct probe *probe, struct task_route route);

/* The process of each thread, also after the thread has ended. Set `arena`, and zero the rest. */
struct thread_table {
	struct arena *arena;
	struct map processes;
};

/* Makes the capture record the event that thread_table_take() needs. */
void thread_table_plan(struct plan *plan);
/* Call once recording has begun, so that a thread which ends before its event is read is known. */
void thread_table_fill(struct thread_table *table);
void thread_table_take(struct thread_table *table, const struct event *event);
pid_t thread_table_process(struct thread_table *table, int tid);
