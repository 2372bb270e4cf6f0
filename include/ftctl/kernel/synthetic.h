/* A synthetic event: one that a hist trigger fires, with values of its choice. */
#pragma once

#include "ftctl/event/catalog.h"

#define SYNTHETIC_SYSTEM "synthetic"
#define SYNTHETIC_TEXT 0

struct synthetic_field {
	const char *name;
	unsigned int bits; /* of an unsigned number; or SYNTHETIC_TEXT */
};

typedef VECTOR(struct synthetic_field) synthetic_field_list;

struct synthetic {
	struct event_name event;
	synthetic_field_list fields;
};

/* Fails if the kernel would refuse it. */
struct error *synthetic_limits_check(const struct synthetic *synthetic);
/* "u64 obj; char name[]" */
const char *synthetic_fields_render(struct arena *arena, const synthetic_field_list *fields);
