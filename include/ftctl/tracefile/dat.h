/* trace-cmd's file format: in its versions 6 and 7. */
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/base/cursor.h"
#include "ftctl/event/consumer.h"

#define DAT_MAGIC "\x17\x08\x44tracing"
#define DAT_MAGIC_LENGTH 10

enum dat_compression {
	DAT_PLAIN,
	DAT_ZLIB,
	DAT_ZSTD
};

/* The pages of one CPU of one instance. */
struct dat_ring {
	const char *instance; /* "" for the top level */
	int cpu;
	uint64_t offset, size;
	size_t page_size;
	bool is_compressed;
	const char *clock; /* by name. Only read; NULL if the file does not say */
};

struct dat_format {
	const char *system, *text;
};

/* From `time` on, a guest's CPU is that far from its host: see src/tracefile/dat_time.h. */
struct time_correction {
	uint64_t time, scaling;
	int64_t offset;
	unsigned int fraction_bits; /* of the scaling */
};

typedef VECTOR(struct time_correction) correction_list;

/* What the options say about times. All zeros leave them as they are. */
struct dat_time {
	VECTOR(correction_list) corrections; /* by CPU, each in order of time */
	bool interpolates;
	uint32_t multiplier, shift;
	int64_t offset;
};

/* All that a file says besides its pages. No text is NULL. */
struct dat_header {
	size_t page_size;
	const char *header_page, *header_event, *clock;
	const char *symbols, *constants, *task_names;
	VECTOR(struct dat_format) formats;
	string_list statistics; /* the text of each CPU's stats file */
	struct cursor notes;	/* ftctl's own: see below */
	VECTOR(struct dat_ring) rings;
	struct data_model model; /* of the kernel */

	enum dat_compression compression; /* with any, version 7 is written */

	/* Only read. */
	struct dat_time time;
	const char *damage; /* of a header that could be read in part; or NULL */
};

struct error *dat_header_read(struct arena *arena, int fd, const char *name,
			      struct dat_header *header);
/*
 * Sets the rings' offsets from their sizes, and gives the bytes that go before their pages. Those
 * follow with no gap. The header must be little-endian, and plain or compressed with zstd.
 */
void dat_header_write(struct arena *arena, struct dat_header *header, struct buffer *out);

/*
 * The notes say what the formats cannot: the names that the user gave, the values of enums, the
 * part of a filter that the kernel could not test, and the misses of probes. They are pairs of a
 * key and a value, each ending in a NUL. Recordings outlive ftctl: add keys, and never change one.
 */
void dat_notes_add(struct buffer *notes, const char *key, const char *value);
/* The values of every note with that key. */
string_list dat_notes_find(struct arena *arena, struct cursor notes, const char *key);

struct dat_note {
	const char *value;
	const char
		*sequel; /* the value of the note after it, if that has the second key; or NULL */
};

typedef VECTOR(struct dat_note) dat_note_list;

dat_note_list dat_notes_pair(struct arena *arena, struct cursor notes, const char *key,
			     const char *sequel_key);
void dat_notes_add_type(struct arena *arena, struct buffer *notes, const struct event_type *type);
void dat_notes_add_losses(struct buffer *notes, const struct losses *losses);

/* "TIME TID NAME": a name that a thread had up to then, and that the table of names lacks. */
#define NOTE_NAMED_UNTIL "named-until"

struct dat_notes {
	struct map views;    /* by id */
	struct map rechecks; /* their text, by id */
	struct map probes;   /* the ids of dynamic events */
	uint64_t missed, oversized;
};

void dat_notes_read(struct arena *arena, struct cursor bytes, struct dat_notes *notes);
