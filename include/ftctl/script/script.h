/* Runs scripts in bpftrace's language. docs/scripts.md says how far that goes. */
#pragma once

#include "ftctl/output/printer.h"
#include "ftctl/script/request.h"
#include "ftctl/stacks/stacks.h"

struct script;

/* Parses it, finds its probes and checks its types. `request` must outlive it. */
struct error *script_compile(struct probe_context *context, const struct script_request *request,
			     struct script **script);

/* What the script's probes match, as `bpftrace -l` spells them. If `verbose`, with their fields. */
struct error *script_probes_list(const struct script *script, struct buffer *out);
/* The same for patterns, which have commas between them. */
struct error *script_patterns_list(struct probe_context *context,
				   const struct script_request *request, const char *patterns,
				   struct buffer *out);

/* False if it has only timers, and reads nothing. It then needs no plan. */
bool script_needs_kernel(const struct script *script);
/* `stacks` gets what the script wants of them, and `stacks_instance` where they are recorded. */
struct error *script_plan(struct script *script, struct plan *plan, struct stacks *stacks,
			  const char **stacks_instance);
struct printer *script_printer(struct script *script);
/* What it gave to exit(). */
int script_status(const struct script *script);

/* The scripts that are built in. The list ends with a NULL name. */
struct script_tool {
	const char *name, *text;
};

extern const struct script_tool script_tools[];
