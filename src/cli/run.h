/* The parts of the command `run`. */
#pragma once

#include "command.h"

/* run_script.c: gives the request its text and parameters, from -e, a file or a tool. */
struct error *script_load(struct session *session);
const struct script_tool *tool_find(const char *name);
/* For --tools. */
struct error *tools_print(struct session *session);

/* run_list.c: for -l. */
struct error *probes_print(struct session *session);

/* run_refusals.c: the options of bpftrace that `run` lacks. */
extern const struct refused_option run_refusals[];
