/*
 * The triggers that decide, in the kernel, whether a pointer is a live object. They pass
 * synthetic events to each other:
 *
 *   source -> pick -> state -> life       remembers when the object was picked up
 *   any site -> ask -> hit                if it is alive
 *               ask -> step -> eprobe     which reads the fields
 *               ask -> state              at a site that ends it
 *
 * Each event is still open in its instance's buffer while the next one fires, and an interrupt may
 * start a second chain on top. The kernel warns at the sixth open event in one buffer. So the
 * links alternate between three instances, and no chain has more than two in any of them.
 */
#pragma once

#include "object.h"
#include "step.h"

/* A defined probe that reports to the chain. */
struct reporter_event {
	struct probe_event event;
	const char *object; /* its field's name; NULL where the pointer is carried */
	const char *rest;   /* the other parameters of `ask` */
};

struct chain {
	struct probe_context *context;
	struct plan *plan;
	const struct objtrace_request *request;
	struct object object;
	struct objtrace *objtrace;
	const char *tag; /* keeps a trigger's names apart from another's; NULL in a capture */
	const char *lives_instance; /* for pick, life, ask and hit */
	const char
		*sites_instance; /* for state, and for the probes unless the task limit applies */
	struct event_name state, life, hit, step, ask, pick;
	struct map own_functions; /* the source and the ends, which need no other probe */
};

struct error *chain_plan(struct probe_context *context, struct plan *plan,
			 const struct objtrace_request *request, const char *tag,
			 struct objtrace **objtrace);

/* What to watch at a target's sites. */
struct watch {
	enum site_kind kind;
	struct target *target;
	const struct place *objects;   /* one for each site; NULL to use the task's own */
	const struct probe_spec *spec; /* for its filter; or NULL */
	const struct map *wanted;      /* see struct station */
};

/* Defines the probe, and has it report every pointer that it sees. */
struct error *chain_watch(struct chain *chain, const struct watch *watch);
struct error *reporter_define(struct chain *chain, const struct watch *watch,
			      struct reporter_event *reporter);
void reporter_arm(struct chain *chain, const struct watch *watch,
		  const struct reporter_event *reporter, const char *filter);
/* Whether the source or an end already reports this pointer at this site. */
bool chain_has_own_probe(const struct chain *chain, const struct site *site,
			 const struct place *object);
/* The start of a hist trigger with a row for each object. */
const char *chain_table(const struct chain *chain, const char *key);
/* Where the probes are armed. A program's addresses mean nothing outside the task limit. */
const char *chain_probe_instance(const struct chain *chain);
/* The name of one of a trigger's two instances. */
const char *chain_instance(struct arena *arena, const char *tag, const char *role);
/* The stem of an event's name. */
const char *chain_stem(const struct chain *chain, const char *name);

/* Each watches one kind of place. */
struct error *ends_watch(struct chain *chain, enum site_kind kind);
struct error *typed_sites_watch(struct chain *chain);
struct error *carried_sites_watch(struct chain *chain);
