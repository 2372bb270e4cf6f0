/* How one value is read at one site: its place, and its C type or the user's, as a fetch. */
#pragma once

#include "ftctl/event/annotation.h"
#include "ftctl/event/notation.h"
#include "ftctl/types/path_layout.h"
#include "ftctl/types/place.h"

/* Those that take no number of their own. */
#define TYPE_NAMES                                                                                 \
	"u8 u16 u32 u64 s8 s16 s32 s64 x8 x16 x32 x64 f32 f64 string ustring symbol symstr errno " \
	"be16 be32 be64 ipv4 ipv6 path"

enum reading_form {
	FORM_NUMBER,
	FORM_LIST,   /* `count` numbers in memory */
	FORM_TEXT,   /* characters in memory; `count` is their array's length, or 0 */
	FORM_KERNEL, /* of a type that the kernel deals with: `kernel_type` */
	FORM_PATH,   /* the address of a dentry, and the way up from there: `path` */
};

struct reading {
	enum reading_form form;
	struct fetch fetch;
	enum mark_kind kind; /* of a number: signed, unsigned, hexadecimal or float */
	unsigned int bits, shift;
	bool is_bitfield;
	uint32_t count;
	const struct reading *length; /* of a text that no NUL ends; or NULL */
	const char *kernel_type;
	const struct type *type;  /* or NULL */
	const char *unavailable;  /* the reason, or NULL */
	struct notation notation; /* without an enum's names, which its type has */
	const struct path_layout *path;
	const struct address_sum *sum; /* as in its place */
	const char
		*high; /* the fetch of its upper half, if `fetch` gives only the lower; or NULL */
};

/*
 * `type` is what the user wrote after a colon, or NULL. Without it, a pointer to char is read as
 * a string only if `follows_strings`: a parameter such as read()'s buffer is often none.
 */
struct error *reading_make(struct arena *arena, struct place place, const char *type,
			   bool follows_strings, struct reading *reading);
bool reading_is_string(const struct reading *reading);
/* Whether a 32-bit kernel has to fetch that number of 64 bits as two. */
bool reading_needs_halves(const struct reading *reading);
/* The type of a word of the running kernel, which holds an address: "x64" for the letter 'x'. */
const char *word_type(char letter);
