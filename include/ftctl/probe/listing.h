/* What can be probed, each as a word that `trace` takes. */
#pragma once

#include "ftctl/probe/lookup.h"

/* A pattern with no prefix searches events and kernel functions, and with no wildcard finds parts
 * of names. */
struct error *probes_list(struct probe_context *context, const char *pattern,
			  listed_probe_list *probes);

/* The same for a spec of a kind that is no tracer, which is taken as it is. */
struct error *probes_list_spec(struct probe_context *context, const struct probe_spec *spec,
			       listed_probe_list *probes);

struct listed_field {
	const char *name, *type;
};

struct probe_description {
	VECTOR(struct listed_field) fields;
	const char *prototype; /* of a kernel function; or NULL */
	const char *unknown;   /* why its fields are not known; or NULL */
};

struct error *probe_describe(struct probe_context *context, const struct listed_probe *probe,
			     struct probe_description *description);
