/*
 * Settings of the top level that a capture borrows, where the kernel has no private ones. Their old
 * values are noted in tracefs itself, as the fields of a synthetic event, so that they can be put
 * back after the capture is killed. With "0" in max_graph_depth, the note is
 *
 *   s:ftctl_ID_loan u8 max_graph_depth_was_30
 *
 * Without synthetic events it is a kprobe that is never enabled. Its constant strings hold the same
 * names, joined by dots and cut to the length that the kernel takes:
 *
 *   p:ftctl_ID/loan kernel_halt part1=\"max_graph_depth_was_30.tracing_on_was_31"
 *
 * Those notes outlive ftctl: never change their form.
 */
#pragma once

#include "ftctl/kernel/synthetic.h"

#define BORROW_NOTE_STEM "loan"
#define GRAPH_ARGUMENTS_FILE "options/funcgraph-args"
#define GRAPH_LIST_FILE "set_graph_function"

struct old_setting {
	const char *file;
	/* A word; "" for an empty list; or "!PATTERN" for what is added to a shared list. */
	const char *was;
};

typedef VECTOR(struct old_setting) old_setting_list;

/* The fields of the event that notes them. */
synthetic_field_list borrow_note_make(struct arena *arena, const old_setting_list *settings);
/* The place and the arguments of the kprobe that notes them. */
const char *borrow_note_probe_make(struct arena *arena, const old_setting_list *settings);
/* The other way round, from the definition of either. */
old_setting_list borrow_note_read(struct arena *arena, const char *body);
