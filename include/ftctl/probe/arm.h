/* From the probes on a command line to a plan's steps. */
#pragma once

#include "ftctl/probe/probe.h"

/* Makes the capture record these probes. */
struct error *probes_record(struct probe_context *context, struct plan *plan,
			    const string_list *texts);

/*
 * Defines the events that --start or --stop stand for, and adds them to `events`. Of the
 * kprobes at one site the newest fires first: define stops before, and starts after, the rest.
 */
typedef VECTOR(struct probe_event) probe_event_list;
struct error *switches_define(struct probe_context *context, struct plan *plan, const char *text,
			      probe_event_list *events);

/*
 * Calls `take` for each target. Of what a glob matched, only some may have the fields: those for
 * which it fails are left out with a note, unless that is all of them.
 */
typedef struct error *(*target_taker)(void *state, const struct probe_spec *spec,
				      struct target *target);
struct error *targets_each(struct probe_context *context, const struct probe_spec *spec,
			   target_taker take, void *state);

/* Parses and resolves a probe that must stand for one event. */
struct error *target_resolve_one(struct probe_context *context, const char *text,
				 struct probe_spec *spec, struct target **target);

/* Plans probes that outlive ftctl. `name`, "[GROUP:]NAME", may be NULL. */
struct error *probes_persist(struct probe_context *context, struct plan *plan, const char *text,
			     const char *name, bool enable, event_name_list *events);
/* A trigger's filter for an event that exists, which can test only the event's own fields. */
struct error *event_filter_render(struct probe_context *context, struct event_name event,
				  const char *source, size_t start, const char **filter);
