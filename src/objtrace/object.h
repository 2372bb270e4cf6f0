/* Which pointer is the object, and which of its fields to read. */
#pragma once

#include "ftctl/objtrace/objtrace.h"

struct object_field {
	const char *label;
	struct field_spec spec;
	size_t first_step; /* the steps before it lead to the object */
};

struct object {
	struct probe_spec spec;
	struct target *target;
	struct place *places;	 /* at each site of the source */
	const struct type *type; /* that it points to, if that is a known struct or union */
	struct user_file *file;	 /* NULL for the kernel's */
	VECTOR(struct object_field) fields;
	field_list task_fields; /* that are shown after those: see event/task_fields.h */
};

struct error *object_choose(struct probe_context *context, const struct objtrace_request *request,
			    struct object *object);
/* The object at each site of another probe: its first field, or else its likeliest pointer. */
struct error *object_find_at(struct probe_context *context, const struct object *object,
			     const struct probe_spec *spec, struct target *target,
			     struct place **places);
