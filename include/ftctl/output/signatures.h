/*
 * With the option funcgraph-args, the entry of a call has the six argument registers as bare words.
 * A function's signature says what they mean: a field for each parameter, laid over those words.
 *
 *   ssize_t vfs_read(struct file *file, char *buf, size_t count, loff_t *pos)
 *
 *   file   word 1, hexadecimal          count  word 3, unsigned
 *   buf    word 2, hexadecimal          pos    word 4, hexadecimal
 *
 * A capture gets signatures from BTF. A recording has those of its calls as notes, so that it needs
 * no BTF later. Each is "ADDRESS NAME:WORD:TYPE...", where an enum's TYPE goes on with its values:
 *
 *   ffffffff81234560 timer:1:x64 mode:2:u32,0=HRTIMER_MODE_ABS,1=HRTIMER_MODE_REL
 */
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/base/cursor.h"
#include "ftctl/event/consumer.h"
#include "ftctl/symbols/kallsyms.h"
#include "ftctl/types/type.h"

#define CALL_WORD_COUNT 6

struct signatures;

struct signatures *signatures_from_types(struct arena *arena, struct kallsyms *kallsyms,
					 struct type_source *types);
struct signatures *signatures_from_notes(struct arena *arena, struct cursor notes);
/* The parameters of the function that holds this address; NULL unless they are certain. */
const field_list *signature_find(struct signatures *signatures, uint64_t address,
				 unsigned int word_size);
/* A stage in front of `next` that adds to a recording's notes the signature of each call. */
struct consumer *signatures_stage_new(struct signatures *signatures, struct buffer *notes,
				      struct consumer *next);
