/*
 * The places that a probe stands for, and the values that can be read at each. A target becomes one
 * event, and each of its sites one line of that event's definition:
 *
 *   k:vfs_read          one target, with one site
 *   k:vfs_fsync*        a target for each function
 *   usdt:./app:twice    one target, with a site for each copy that the compiler made
 */
#pragma once

#include "ftctl/probe/context.h"
#include "ftctl/probe/spec.h"

/*
 * For an fprobe. "*" also matches the labels of modules on riscv64, and the kernel looks up each
 * match among all of them: for many minutes, in a write that nothing can interrupt (seen on 7.2).
 */
#define EVERY_FUNCTION_GLOB "[A-Z_a-z]*"

/* What argN means at a site. */
enum numbering {
	NUMBERING_NONE,
	NUMBERING_KERNEL,
	NUMBERING_C,
	NUMBERING_GO
};

struct site {
	const char *title; /* for messages */
	/* The place in a definition: "vfs_read+16", or what follows the path: ":0x11c2(0x302c)". */
	const char *text;
	struct user_file *file; /* NULL in the kernel */
	uint64_t address;	/* in a file: at link time */
	bool is_entry;		/* of a function, so the return address can be read */
	bool is_optional;	/* one of many that a glob or a type chose */

	variable_list variables;
	const char *unnamed; /* why its variables are not known; or NULL */
	enum numbering numbering;
	const char *unnumbered;	   /* why the numbering is NUMBERING_NONE; or NULL */
	struct type_source *types; /* that casts name, in a function of a file; or NULL */
};

/* What becomes one event. */
struct target {
	const struct probe_kind *kind;
	bool is_return;
	const char *head;  /* of its definitions: "p", "r1024", "f", "e" */
	const char *title; /* "vfs_read" */
	const char *label; /* "kprobe:vfs_read" */
	VECTOR(struct site) sites;
	bool from_glob;

	struct event_name event;       /* if its kind is_event */
	const struct event_type *type; /* its format, read on first need */
	bool wants_types;	       /* load BTF for its pointers, even where no path follows */

	VECTOR(struct late_semaphore) late_semaphores;
};

typedef VECTOR(struct target) target_list;

/* How a definition names a place in a kernel function, of which `namesakes` have that name. */
struct error *kernel_site_text(struct probe_context *context, const struct kernel_symbol *symbol,
			       size_t namesakes, uint64_t offset, const char **text);
/* A place in a file's code, with what DWARF knows about it. */
struct error *site_at_user_address(struct user_file *file, uint64_t address, const char *title,
				   bool is_entry, struct site *site);
/* An event as a target. It need not exist yet, if the caller supplies its fields' places. */
struct target target_for_event(struct arena *arena, struct event_name event);
struct error *target_event_type(struct probe_context *context, struct target *target);
/* The names of an event's fields. Other targets have none. */
string_list target_field_names(struct probe_context *context, struct target *target);
/* Why the kernel gives that field a wrong value; or NULL. */
const char *event_field_fault(const struct event_type *type, const struct event_field *field);
/* An event's field as an eprobe reads it. A pointer gets its full type only if `typed`. */
struct place event_field_place(struct probe_context *context, const struct event_type *type,
			       const struct event_field *field, bool typed);

/* Where the value of an expression is at one of the target's sites. */
struct error *site_evaluate(struct probe_context *context, struct target *target,
			    const struct site *site, const struct expr *expr, struct place *place);
/* Takes an expression's steps, from `first` on. Casts use the types of `file`, or the kernel's. */
struct error *place_walk(struct probe_context *context, struct user_file *file,
			 const struct expr *expr, size_t first, struct place *place);
/* Whether the name is that of one of the target's variables or fields. */
bool target_has_name(struct probe_context *context, struct target *target, const char *name);
