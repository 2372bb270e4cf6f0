/*
 * Plans how objects are followed. The live objects are a set of addresses (request/set.h). The
 * source adds to it. Every watched site tests its pointer, and at an end takes it out. One eprobe
 * reads the fields at each step that passes. For `objtrace k:bio_add_page bio->bi_iter.bi_size`:
 *
 *   p:G/source bio_add_page obj=$arg1 site=\1 caller=$stack0     fires pick, and then ask
 *   p:G/see    submit_bio   obj=$arg1 site=\0 caller=$stack0     fires ask
 *   p:G/end    bio_free     obj=$arg1 site=\4 caller=$stack0     fires ask, which takes it out
 *   e:G/value  synthetic.step object=$obj ... bi_size=+40($obj)  is all that is recorded
 *
 * A place of --at has no pointer. It takes the one of its task's latest step, as a pair.
 *
 * Where the kernel can make no chain, the same sites are recorded instead: see recorded.c.
 */
#pragma once

#include "ftctl/request/pair.h"
#include "ftctl/request/set.h"
#include "object.h"
#include "step.h"

/* A defined probe that reports to the chain. */
struct watch_probe {
	struct probe_event event;
	/* The names of its fields. */
	const char *object; /* NULL where the pointer is carried */
	const char *site, *function, *caller;
	const char *plain_site; /* of a source in a program: `site`, without its kind */
};

struct chain {
	struct probe_context *context;
	struct plan *plan;
	const struct objtrace_request *request;
	struct object object;
	struct objtrace *objtrace;
	const char *tag;  /* keeps a trigger's names apart from another's; NULL in a capture */
	bool is_recorded; /* there is no chain in the kernel, so the next three are unused */

	struct set live;
	struct pair carrying; /* from each step to the places of --at */
	const char *carried;  /* the object that it keeps */
	/* The sites that need no other probe: the source, the ends and the places of --at. */
	struct map own_functions;
	struct map narrowed_functions; /* places of --at that have a condition */
	struct map file_identities;    /* by path */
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
	const struct map *wanted;      /* see struct step_site */
};

/* Defines the probe, and has it report every pointer that it sees. */
struct error *chain_watch(struct chain *chain, const struct watch *watch);
struct error *watch_define(struct chain *chain, const struct watch *watch,
			   struct watch_probe *defined);
/* Where the probes are armed. A program's addresses mean nothing outside the task limit. */
struct arming watch_arming(const struct chain *chain, enum phase phase);
void watch_arm(struct chain *chain, const struct watch *watch, const struct watch_probe *defined,
	       const char *filter);
/* Whether the source, an end or a place of --at already reports this pointer at this site. */
bool chain_has_own_probe(struct chain *chain, const struct site *site, const struct place *object);
/* Where the task limit applies. */
const char *chain_limited_instance(const struct chain *chain);
/* The name of one of a trigger's two instances. */
const char *chain_instance(struct arena *arena, const char *tag, const char *role);
/* The stem of an event's name. */
const char *chain_stem(const struct chain *chain, const char *name);

/* A field of the object, whose address `pointer` gives in a kernel probe or in a uprobe. */
struct error *object_field_place(struct chain *chain, const struct object_field *field,
				 struct fetch pointer, bool in_uprobe, struct place *place);
struct error *object_field_add(struct probe *probe, const struct object_field *field,
			       const struct place *places);
/* What a watch reports besides the object, for each site. */
struct site_places {
	struct place *numbers, *plain_numbers, *callers;
};

struct site_places watch_places_make(struct chain *chain, const struct watch *watch);
/* An event has no address. That of its tracepoint's function lets a later reader name it. */
struct error *event_address_find(struct probe_context *context, const struct target *target,
				 struct place *place);
/* Notes the sites at which no other probe is needed, and gives the name for the watch's event. */
struct event_name watch_enlist(struct chain *chain, const struct watch *watch);

/* The way without a chain. */
struct error *recorded_plan(struct chain *chain);
struct error *watch_record(struct chain *chain, const struct watch *watch);
/* Refuses to read an object's fields at a place of --at that is not passed it. */
struct error *carried_check(const struct chain *chain);

/* Each watches one kind of place. */
struct error *ends_watch(struct chain *chain, enum site_kind kind);
struct error *typed_sites_watch(struct chain *chain);
struct error *carried_sites_watch(struct chain *chain);
