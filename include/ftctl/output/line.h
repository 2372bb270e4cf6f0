/* The pieces that lines of output are made of, as text and as JSON. */
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/event/consumer.h"
#include "ftctl/event/value.h"
#include "ftctl/symbols/kallsyms.h"

enum output_format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CHROME,
	FORMAT_FOLDED,
	FORMAT_SVG,
	FORMAT_PCAPNG
};

static inline bool format_is_flame(enum output_format format)
{
	return format == FORMAT_FOLDED || format == FORMAT_SVG;
}

#define INEXACT_REMARK "Events were lost or missed, so these numbers may be too low."
/* Stands last in a stack that goes on beyond what the kernel records. */
#define CUT_FRAME "[cut]"

enum symbol_style {
	SYMBOL_NAME,   /* vfs_read */
	SYMBOL_OFFSET, /* vfs_read+0x4/0x90 [module] */
	SYMBOL_MODULE, /* vfs_read [module] */
};

/* A kernel address by name; in hexadecimal if it has none. */
void symbol_add(struct buffer *out, struct kallsyms *kallsyms, uint64_t address,
		enum symbol_style style);

#define HEAD_CACHE_SLOTS 16
#define HEAD_SIZE_MAX 64

/* The part of a line that names the task and the CPU, which the next events there will repeat. */
struct head_cache {
	struct cached_head {
		int tid, cpu;
		char comm[COMM_LENGTH_MAX + 1];
		size_t length; /* 0 if it is empty */
		char text[HEAD_SIZE_MAX];
	} slots[HEAD_CACHE_SLOTS];
};

/* Adds what `write` makes of the event's task and CPU. */
void head_cache_add(struct buffer *out, struct head_cache *cache, const struct event *event,
		    void (*write)(struct buffer *out, const struct event *event));

/* "cat-95  [000] ..... 1.412066: " */
void text_head_add(struct buffer *out, struct head_cache *cache, const struct event *event);
void text_value_add(struct buffer *out, struct kallsyms *kallsyms, const struct value *value);
/* A field's value, or its list of values. */
void text_field_add(struct buffer *out, struct kallsyms *kallsyms, const struct event_field *field,
		    const struct event *event);
/* " name=value" for each. */
void text_fields_add(struct buffer *out, struct kallsyms *kallsyms, const field_list *fields,
		     const struct event *event);

/* The shown fields, without a tracer's "args" if this record has none. */
field_list fields_recorded(const struct event *event);

/* The start of an object, up to and with the member "comm". */
void json_head_add(struct buffer *out, struct head_cache *cache, const char *type,
		   const struct event *event);
/* ,"name": for a name that needs no escaping. */
void json_key_add(struct buffer *out, const char *name);
/* The start of an object, with a string as its first member. */
void json_object_start(struct buffer *out, const char *name, const char *text);
/* ,"name": and a string; null for NULL. */
void json_text_add(struct buffer *out, const char *name, const char *text);
void json_address_add(struct buffer *out, uint64_t address);
void json_value_add(struct buffer *out, struct kallsyms *kallsyms, const struct value *value);
/* Returns whether the field belongs in the list "cut" or "unavailable". */
bool json_field_add(struct buffer *out, struct kallsyms *kallsyms, const struct event_field *field,
		    const struct event *event);
/* ,"fields":{...} and, if there are any, the lists "cut" and "unavailable". */
void json_fields_add(struct buffer *out, struct kallsyms *kallsyms, const field_list *fields,
		     const struct event *event);

/* Fit for a terminal: its function, or else "FILE+0xADDRESS", or else its address. */
void frame_name_add(struct buffer *out, const struct frame *frame);
/* A stack, which may be NULL, in the form that the next three take: a line for each frame. */
void stack_lines_add(struct buffer *out, const struct stack *stack);
bool stack_line_take(struct cursor *lines, struct cursor *frame);
void json_stack_add(struct buffer *out, struct cursor lines);
void text_stack_add(struct buffer *out, struct cursor lines, const char *indent);
/* Whole lines of text, or members of a JSON object. */
void event_stacks_add(struct buffer *out, enum output_format format, const struct event *event);

/* "1.50ms": three digits and a unit. */
const char *duration_text(struct arena *arena, uint64_t ns);
