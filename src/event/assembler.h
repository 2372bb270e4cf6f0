/*
 * Puts an event together where the kernel has no eprobe to record it whole.
 *
 * A companion is a kprobe that fires just before a tracepoint or a uprobe, and reads what that
 * cannot (see probe/stand_in.h). Its record is held until the main one comes from the same task and
 * level of interrupt. The event's data is then the main record, and the companion's behind it:
 *
 *   __traceiter_consume_skb  len=100 _ftsame_skbaddr=0xa0    held
 *   skb:consume_skb          skbaddr=0xa0                    gives skbaddr=0xa0 len=100
 *
 * Without its companion, or if the two disagree on a pointer, those fields read as faults.
 *
 * A fetch cannot ask which CPU it runs on. So a probe that reads the current task has a block of
 * fields for each CPU, and the record's own is moved to the place of the first:
 *
 *   CPU 1   pid=0 _ftn1_0=211    gives pid=211
 *
 * Where the blocks of all CPUs do not fit one probe, copies of it have the rest.
 */
#pragma once

#include "ftctl/base/number.h"
#include "ftctl/event/event.h"
#include "ftctl/event/merge.h"

struct same_fields {
	const struct event_field *main, *companion;
};

struct assembly {
	unsigned int main_id;
	bool has_companion;
	int_list ids; /* of the event that has the blocks or is the companion, and of its copies */
	uint32_t block_offset, block_size, block_count; /* all 0 without blocks */
	VECTOR(uint32_t) descriptors;			/* the offsets of the companion's */
	VECTOR(struct same_fields) same;
};

/* Makes `type` the whole event. It is one of the other two, and `companion` may be NULL. */
struct assembly *assembly_make(struct arena *arena, const struct event_view *view,
			       struct event_type *type, const struct event_type *main,
			       struct event_type *companion);
/* Whether a probe's format has blocks. */
bool type_has_blocks(const struct event_type *type);

typedef VECTOR(struct event_type *) whole_type_list;

struct assembler *assembler_new(struct arena *arena);
void assembler_type_add(struct assembler *assembler, struct event_type *type);
/* The events that a record completes; or NULL if it is no part of any. */
const whole_type_list *assembler_take(struct assembler *assembler, const struct record *record,
				      int cpu);
/* The data of one of those, valid until the next call. */
struct record assembler_build(struct assembler *assembler, const struct event_type *type,
			      const struct record *record, int cpu);
/* After a loss, a held record may belong to an event that is gone. */
void assembler_forget(struct assembler *assembler);
