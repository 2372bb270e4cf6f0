/* The calls that the user asks about. Each is the root of a call graph, and has two ends. */
#pragma once

#include "callee.h"
#include "ftctl/probe/arm.h"

struct end {
	struct probe_event event;
	bool shows_fields; /* the user named some */
};

struct root {
	const char *title; /* "mount" */
	const char *label; /* "syscall:mount" */
	bool is_syscall;
	callee_list functions; /* a system call's wrapper; or the function, with its namesakes */
	struct end entry, exit;
	const char *result; /* the field of the exit that has it */
};

typedef VECTOR(struct root *) root_list;

/*
 * Has the capture record both ends, and the graph between them. Every call is recorded, so that
 * nested ones pair up: the reader must test each end's `event.test`.
 */
struct error *roots_plan(struct callees *callees, struct plan *plan, const string_list *texts,
			 root_list *roots);
