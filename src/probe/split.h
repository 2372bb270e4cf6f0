/* Moves a probe's fields to the probes that stand in for it: see ftctl/probe/stand_in.h. */
#pragma once

#include "ftctl/probe/stand_in.h"

/* Whether the probe, which needs a definition, takes two records. */
bool probe_needs_companion(const struct probe *probe);
/* The probe on a system call's wrapper, if that must stand in; else the probe itself. */
struct error *probe_or_wrapper(struct probe *probe, struct probe **defined);
/*
 * Parts the fields between the main record and a companion. `main` is the rest of a uprobe, or for
 * a tracepoint NULL. The probe's own fields stay as they are.
 */
struct error *probe_split(struct probe *probe, struct event_parts *parts, struct probe **main,
			  struct probe **companion);
