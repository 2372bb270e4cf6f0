/* From the probes on a command line to a plan's steps. */
#pragma once

#include "ftctl/probe/lookup.h"
#include "ftctl/probe/probe.h"

/* Makes the capture record these probes. */
struct error *probes_record(struct probe_context *context, struct plan *plan,
			    const string_list *texts);
/* The same in two steps. The first adds to `specs`. */
struct error *probe_specs_parse(struct arena *arena, const string_list *texts,
				probe_spec_list *specs);
struct error *probe_specs_record(struct probe_context *context, struct plan *plan,
				 const probe_spec_list *specs);

/*
 * Defines the events that --start or --stop stand for, and adds them to `events`. Of the
 * kprobes at one site the newest fires first: define stops before, and starts after, the rest.
 */
typedef VECTOR(struct probe_event) probe_event_list;
struct error *switches_define(struct probe_context *context, struct plan *plan, const char *text,
			      probe_event_list *events);
/* The same for switches that the reader works: has the capture record their events. */
struct error *switches_record(struct probe_context *context, struct plan *plan, const char *text,
			      bool on);

/* Plans probes that outlive ftctl. `name`, "[GROUP:]NAME", may be NULL. */
struct error *probes_persist(struct probe_context *context, struct plan *plan, const char *text,
			     const char *name, bool enable, event_name_list *events);
/* A trigger's filter for an event that exists, which can test only the event's own fields. */
struct error *event_filter_render(struct probe_context *context, struct event_name event,
				  const char *source, size_t start, const char **filter);
