/* A probe as the user wrote it: TARGET [[NAME=]EXPR[:TYPE]]... [if FILTER]. */
#pragma once

#include "ftctl/event/catalog.h"
#include "ftctl/event/filter.h"
#include "ftctl/probe/expr.h"
#include "ftctl/probe/kind.h"

/* The kernel's limit of fetch arguments. 6.1 drops the 129th without a word. */
#define FIELD_LIMIT 128

struct field_spec {
	const char *name; /* or NULL */
	struct expr expr;
	const char *type; /* or NULL */
	size_t type_column;
};

typedef VECTOR(struct field_spec) field_spec_list;

struct probe_spec {
	const char *source;
	const struct probe_kind *kind;
	bool is_return;
	const char *file;   /* of a uprobe or USDT probe */
	const char *module; /* of a kernel function, or NULL */
	const char *name;   /* a function, an address, FILE:LINE, or a pattern for events or USDT */
	uint64_t offset;    /* from the function's start */
	unsigned int column; /* of a line; or 0 */
	bool needs_symbol;   /* registers are read as they are, so other copies are not probed */
	bool needs_return;   /* it is paired with its return, which an inlined copy lacks */

	/* A line in the kernel's own syntax.  */
	const char *head;		 /* "p", "r16", "e", "f"; NULL in ftctl's grammar */
	struct event_name defines;	 /* as the kernel would name it */
	uint64_t file_offset, semaphore; /* of a uprobe */

	size_t fields_start, fields_end; /* in the source; see probe_spec_fields() */
	struct filter *filter;		 /* or NULL */
};

typedef VECTOR(struct probe_spec) probe_spec_list;

struct error *probe_spec_parse(struct arena *arena, const char *text, struct probe_spec *spec);
/* Whether its name is FILE:LINE. */
bool probe_spec_is_line(const struct probe_spec *spec);
/* The fields are parsed apart, since `probe add` passes those of a kernel line on unread. */
struct error *probe_spec_fields(struct arena *arena, const struct probe_spec *spec,
				field_spec_list *fields);
/*
 * For a probe whose fields nobody sees: refuses any that its filter does not test. `what` names
 * the probe, as in "--start".
 */
struct error *field_unshown_check(const struct probe_spec *spec, const struct field_spec *field,
				  const char *what);
/* The same for all of its fields from the one at `first`. */
struct error *fields_unshown_check(struct arena *arena, const struct probe_spec *spec, size_t first,
				   const char *what);
/* Adds the fields between two bytes of `source`. Blanks or commas part them. */
struct error *field_specs_parse(struct arena *arena, const char *source, size_t start, size_t end,
				field_spec_list *fields);
/* Parses "[GROUP/]NAME", where ':' and '.' also part the two. A missing part is left as it is. */
struct error *probe_name_parse(struct arena *arena, const char *text, struct event_name *name);
