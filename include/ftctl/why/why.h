/*
 * Says where the errors of a system call or a kernel function begin. Three things are recorded:
 *
 *   the call's entry and its end     which calls fail, and with what        roots.h
 *   a call graph below it            which function called which           chain.h
 *   what those functions returned    by one fprobe, or by return probes    results.h
 *
 * tracker.h puts them together for each task, and view.c prints the failures.
 */
#pragma once

#include "ftctl/output/printer.h"
#include "ftctl/probe/arm.h"

struct why_request {
	string_list probes;
	string_list errors;  /* as the user wrote them; none for all */
	string_list watched; /* globs of functions to watch from the start */
	bool reruns;	     /* the command, if its first failure only taught */
	bool has_command;
	int_list cpus;		       /* on which a failure must end; none for all */
	const probe_event_list *stops; /* after which recording may start again; or NULL */
};

struct why;

struct error *why_plan(struct probe_context *context, struct plan *plan,
		       const struct why_request *request, struct why **why);
struct printer *why_printer_new(struct why *why);
