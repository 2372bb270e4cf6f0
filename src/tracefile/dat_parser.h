/* What the two halves of the reader of a trace.dat header share: its sections, and its options. */
#pragma once

#include <limits.h>

#include "dat_private.h"

struct parser {
	struct arena *arena;
	struct file_window file;
	struct file_window elsewhere; /* for what an option points to */
	struct dat_header *header;
	bool is_version_7;
	bool is_unpacked;  /* the section in hand was compressed */
	const char *clock; /* of the top level, by an option; or NULL */
	uint32_t cpu_count;
	uint64_t listed_section; /* the offset of the last pages that an option has listed */
	size_t unpacked_size, system_count, instance_count;
	const char *refusal;
};

static inline uint64_t number_take(const struct parser *parser, struct cursor *in, size_t size)
{
	return dat_number_take(parser->header, in, size);
}

static inline bool limit_holds(struct parser *parser, uint64_t count, int limit, const char *what)
{
	if (count > (uint64_t)limit && !parser->refusal)
		parser->refusal = arena_printf(parser->arena, "it has over %d %s", limit, what);
	return !parser->refusal;
}

static inline struct cursor block_take(struct parser *parser, struct cursor *in, size_t length_size)
{
	uint64_t size = number_take(parser, in, length_size);
	const char *bytes = dat_bytes_take(in, size);

	return bytes && !in->failed ? cursor_over(bytes, size) : (struct cursor){ "", 0, true };
}

static inline const char *name_take(struct parser *parser, struct cursor *in)
{
	return arena_strndup(parser->arena, cursor_string(in) ?: "", NAME_MAX);
}

/* Up to the option that ends them. */
void dat_options_take(struct parser *parser, struct cursor *in);
/* All of an option, or of a section. */
void dat_notes_take(struct parser *parser, const struct cursor *in);
/* Version 6's list of an instance's CPUs. */
void dat_old_rings_take(struct parser *parser, struct cursor *in, const char *instance);
/* Once all options are read. */
void dat_instance_clocks_correct(struct parser *parser);
