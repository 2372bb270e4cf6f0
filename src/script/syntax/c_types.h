/* The C types and constants that a script can name: its own, then the kernel's. */
#pragma once

#include "ftctl/probe/context.h"

/* What attributes ask for. */
struct layout {
	bool is_packed;
	uint64_t alignment; /* the least; or 0 */
};

struct declared_member {
	const char *name, *type;
	uint64_t bits; /* of a bitfield; or 0 */
	struct layout layout;
};

struct declared_constant {
	int64_t value;
	const struct type *type; /* its enum */
};

/* A struct or union as the script wrote it. It is laid out when it is first needed. */
struct declared_struct {
	const char *name;
	bool is_union;
	struct layout layout;
	VECTOR(struct declared_member) members;
	struct type *type;
	const char *problem; /* why it cannot be laid out; or NULL */
};

struct c_types {
	struct arena *arena;
	struct probe_context *context; /* NULL while the script is parsed */
	struct map structs, enums, typedefs, constants;
	struct map found;      /* types, by their text */
	struct map alignments; /* by the address of a type */
	unsigned int depth;
};

/* `text` is a type as in a cast, with "[N]" at its end for an array. */
struct error *c_type_find(struct c_types *types, const char *text, const struct type **type);
bool c_constant_find(struct c_types *types, const char *name, int64_t *value);
