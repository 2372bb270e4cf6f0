/* The events and functions that a kernel offers, each read only when it is asked for. */
#pragma once

#include "ftctl/event/event.h"

/* Read access to the top of tracefs, by relative path. */
struct kernel_files {
	struct error *(*read)(struct kernel_files *self, struct arena *arena, const char *path,
			      char **text);
	struct error *(*list)(struct kernel_files *self, struct arena *arena, const char *path,
			      string_list *names);
};

/* One line of dynamic_events. A probe with several sites has several. */
struct definition {
	struct event_name event;
	const char *head; /* "p", "r16", "e", "s" */
	const char *body; /* the place and the arguments */
};

typedef VECTOR(struct definition) definition_list;

struct traceable_function {
	const char *name, *module;
};

typedef VECTOR(struct traceable_function) traceable_list;

struct catalog {
	struct arena *arena;
	struct kernel_files *files;
	struct tep_handle *parser;

	traceable_list traceable;
	unsigned int word_size; /* 0 until it is read */
};

struct catalog *catalog_new(struct arena *arena, struct kernel_files *files);

/* Splits "SYSTEM:NAME" or "SYSTEM/NAME"; a lone name gets the system "*". */
struct error *event_name_parse(struct arena *arena, const char *text, struct event_name *name);
/* "SYSTEM:NAME". */
const char *event_name_text(struct arena *arena, struct event_name event);
bool event_name_equal(struct event_name a, struct event_name b);

/* Of a long and a pointer in the kernel; the default if there is no tracefs to say. */
unsigned int catalog_word_size(struct catalog *catalog);
bool catalog_has_event(struct catalog *catalog, struct event_name event);
/* All that can be enabled, in the kernel's order. */
struct error *catalog_events(struct catalog *catalog, struct arena *arena, event_name_list *events);
/* Both parts may be globs. Matching nothing is an error that gives the nearest names. */
struct error *catalog_match(struct catalog *catalog, struct event_name pattern,
			    event_name_list *events);
/* Reads the format afresh. `view` may be NULL. */
struct error *catalog_type(struct catalog *catalog, struct event_name event,
			   const struct event_view *view, struct event_type **type);
/* Everyone's probes and synthetic events, as they are now. */
struct error *catalog_definitions(struct catalog *catalog, struct arena *arena,
				  definition_list *definitions);
/* Whether the event is one of those definitions. */
bool catalog_is_probe(struct catalog *catalog, struct event_name event);
/* The functions that ftrace can hook, which are the ones that take a kprobe. */
struct error *catalog_traceable(struct catalog *catalog, const traceable_list **functions);
/* A hist file's text. An event that the kernel refused to probe has none, and gives "". */
struct error *catalog_table_read(struct catalog *catalog, struct arena *arena, const char *path,
				 const char **text);
