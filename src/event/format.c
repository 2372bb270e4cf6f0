/*
 * Turns an event's format into a field layout, once, so that reading a record parses nothing.
 * libtraceevent splits the text into fields, but their C types still have to be understood:
 *
 *   field:__data_loc char[] name;  offset:8;  size:4;  signed:1;     text, STORAGE_DYNAMIC
 *   field:u8 mac[6];               offset:12; size:6;  signed:0;     a list of 6 bytes
 *   field:void * page;             offset:24; size:8;  signed:0;     a number in hexadecimal
 *
 * The library also parses the print format, which it gets wrong or crashes on unless
 * format_prepare() goes first. A probe's annotations are left to probe_format.c.
 */
#include <event-parse.h>

#include "brackets.h"
#include "ftctl/base/text.h"
#include "ftctl/event/event.h"
#include "ftctl/event/task_fields.h"
#include "print_notations.h"
#include "probe_format.h"

#define STRING_TYPE "field:__data_loc char[]"
#define PRINT_FORMAT "\nprint fmt: "

static void parser_release(void *parser)
{
	tep_free(parser);
}

void event_parser_model_set(struct tep_handle *parser, struct data_model model)
{
	tep_set_long_size(parser, (int)model.word_size);
	tep_set_file_bigendian(parser, model.is_big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
}

struct tep_handle *event_parser_new(struct arena *arena)
{
	struct tep_handle *parser = tep_alloc();

	if (!parser)
		memory_exhausted();
	tep_set_loglevel(TEP_LOG_NONE);
	event_parser_model_set(parser, DATA_MODEL_DEFAULT);
	arena_defer(arena, parser_release, parser);
	return parser;
}

/* A system call's format gives every argument as an unsigned word, whatever its C type. */
static void syscall_narrow(struct event_field *field)
{
	static const struct {
		const char *name;
		unsigned int bits;
		enum value_kind kind;
	} types[] = {
		{ "int", 32, VALUE_SIGNED },	    { "pid_t", 32, VALUE_SIGNED },
		{ "clockid_t", 32, VALUE_SIGNED },  { "timer_t", 32, VALUE_SIGNED },
		{ "key_t", 32, VALUE_SIGNED },	    { "key_serial_t", 32, VALUE_SIGNED },
		{ "mqd_t", 32, VALUE_SIGNED },	    { "__s32", 32, VALUE_SIGNED },
		{ "rwf_t", 32, VALUE_SIGNED },	    { "long", 64, VALUE_SIGNED },
		{ "off_t", 64, VALUE_SIGNED },	    { "loff_t", 64, VALUE_SIGNED },
		{ "unsigned", 32, VALUE_UNSIGNED }, { "unsigned int", 32, VALUE_UNSIGNED },
		{ "u32", 32, VALUE_UNSIGNED },	    { "__u32", 32, VALUE_UNSIGNED },
		{ "uid_t", 32, VALUE_UNSIGNED },    { "gid_t", 32, VALUE_UNSIGNED },
		{ "umode_t", 16, VALUE_UNSIGNED },
	};
	const char *name = text_skip(field->c_type, "const ");

	for (size_t i = 0; i < ARRAY_COUNT(types); i++) {
		if (text_equal(name, types[i].name)) {
			field->bits = MIN(types[i].bits, field->bits);
			field->kind = types[i].kind;
		}
	}
}

/* libtraceevent knows an element's size only where the format gives the array's length. */
static uint32_t element_size_guess(const char *type, unsigned int word_size)
{
	const struct {
		const char *part;
		uint32_t size;
	} sizes[] = {
		{ "*", word_size },
		{ "64", 8 },
		{ "long long", 8 },
		{ "long", word_size },
		{ "cpumask", word_size },
		{ "32", 4 },
		{ "16", 2 },
		{ "short", 2 },
		{ "8", 1 },
		{ "int", 4 },
		{ "size_t", word_size },
	};
	size_t length = strcspn(type, "[");

	for (size_t i = 0; i < ARRAY_COUNT(sizes); i++)
		if (memmem(type, length, sizes[i].part, strlen(sizes[i].part)))
			return sizes[i].size;
	return 1;
}

static bool is_word_size(uint32_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static struct event_field field_build(const struct tep_format_field *parsed, unsigned int word_size)
{
	struct event_field field = {
		.name = parsed->name,
		.label = parsed->name,
		.c_type = parsed->type,
		.offset = parsed->offset,
		.size = parsed->size,
		.element_size = parsed->size,
		.kind = parsed->flags & TEP_FIELD_IS_SIGNED ? VALUE_SIGNED : VALUE_UNSIGNED,
		.is_array = parsed->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC) ||
			    !is_word_size(parsed->size),
	};

	if (text_after(field.c_type, "__data_loc"))
		field.storage = STORAGE_DYNAMIC;
	else if (text_after(field.c_type, "__rel_loc"))
		field.storage = STORAGE_RELATIVE;
	else if (!field.size)
		field.storage = STORAGE_REST;
	if (field.is_array && parsed->arraylen && field.storage == STORAGE_FIXED)
		field.element_size = field.size / parsed->arraylen;
	else if (field.is_array)
		field.element_size = element_size_guess(field.c_type, word_size);
	if (!is_word_size(field.element_size))
		field.element_size = 1;
	field.bits = field.element_size * 8;
	if (strchr(field.c_type, '*')) {
		field.kind = VALUE_HEX;
	} else if (field.is_array && strstr(field.c_type, "char") &&
		   !strstr(field.c_type, "unsigned")) {
		field.kind = VALUE_TEXT;
		/* Only a probe has an array of strings: several descriptors in a row. */
		field.is_array = field.storage == STORAGE_DYNAMIC && field.size > 4;
	}
	return field;
}

const struct event_field *event_field_find(const struct event_type *type, const char *name)
{
	return vector_find(field, &type->fields, text_equal(field->name, name))
		       ?: task_field_named(name);
}

const struct event_field *event_shown_find(const struct event_type *type, const char *label)
{
	vector_each(field, &type->shown)
		if (text_equal((*field)->label, label))
			return *field;
	return NULL;
}

struct error *event_field_retype(struct event_field *field, const struct notation_type *type)
{
	bool is_integer = !field->is_array && field->kind <= VALUE_HEX;
	bool has_bytes = field->is_array && field->storage == STORAGE_FIXED;
	unsigned int bits = has_bytes ? field->size * 8 : field->bits;
	bool fits = is_integer && bits >= type->bits;

	if (type->kind == NOTATION_PATH && !field->path)
		return error_hint(error_new("%s was not recorded as a path", field->label),
				  "a path is read as the event happens: record %s:path",
				  field->label);
	if (type->kind == NOTATION_PATH)
		return NULL;
	if (type->kind == NOTATION_ERRNO)
		fits = is_integer && (field->kind == VALUE_SIGNED || bits >= 32);
	else if (has_bytes && type->kind != NOTATION_BIG_ENDIAN)
		fits = bits == type->bits;
	if (!fits && !is_integer && !has_bytes)
		return error_new("%s is no number, so it cannot be read as %s", field->label,
				 type->name);
	if (!fits)
		return error_new("%s has %u bytes, so it cannot be read as %s", field->label,
				 bits / 8, type->name);
	if (field->is_reordered && type->kind != NOTATION_ERRNO) {
		if (type->kind != NOTATION_BIG_ENDIAN || bits != type->bits)
			return error_new(
				"%s is a number of a big-endian kernel, so it cannot be read as %s",
				field->label, type->name);
		field->notation = (struct notation){ 0 };
	} else {
		field->notation = (struct notation){ type->kind };
	}
	if (is_integer && type->bits) {
		field->kind = VALUE_UNSIGNED;
		field->bits = type->bits;
	}
	return NULL;
}

bool format_is_of_probe(const char *system, const char *format)
{
	return text_equal(system, "synthetic") || strstr(format, " __probe_ip;") ||
	       strstr(format, " __probe_func;");
}

/* A uprobe's format is like a kprobe's, so only a view can say that it is one. */
static bool symbols_are_needed(const struct event_type *type, const char *print)
{
	if (text_equal(type->label, "ftrace:user_stack"))
		return false;
	return strcasestr(print, "%ps") || strcasestr(print, "%pf") ||
	       (type->site && !text_after(type->label, "u") &&
		!(type->view && type->view->is_internal));
}

/* libtraceevent crashes on a print format that names a field which the event lacks. */
static bool fields_are_declared(struct arena *arena, const char *format, const char *print)
{
	for (const char *at = print; (at = strstr(at, "REC->"));) {
		const char *name = at += strlen("REC->");
		int length = (int)text_identifier_length(name);
		const char *plain = arena_printf(arena, " %.*s;", length, name),
			   *array = arena_printf(arena, " %.*s[", length, name);

		if (!memmem(format, print - format, plain, length + 2) &&
		    !memmem(format, print - format, array, length + 2))
			return false;
	}
	return true;
}

const char *format_mend(struct arena *arena, const char *format)
{
	for (const char *at; (at = strstr(format, STRING_TYPE "["));) {
		at += strlen(STRING_TYPE);
		format = arena_printf(arena, "%.*s%s", (int)(at - format), format,
				      at + strcspn(at, " "));
	}
	return format;
}

/* Leaves out a print format that cannot serve, and a probe's, which is printed from its fields. */
static const char *format_prepare(struct arena *arena, const char *format, const char *print,
				  bool *is_dynamic)
{
	auto_buffer struct buffer out = { 0 };

	buffer_add(&out, format, print - format);
	buffer_add_text(&out, PRINT_FORMAT);
	*is_dynamic = *is_dynamic || !fields_are_declared(arena, format, print) ||
		      !brackets_add(&out, print + strlen(PRINT_FORMAT));
	if (*is_dynamic) {
		out.length = print - format + strlen(PRINT_FORMAT);
		buffer_add_text(&out, "\"\"\n");
	}
	return arena_strdup(arena, buffer_text(&out));
}

void event_view_apply(struct arena *arena, struct event_type *type, const struct event_view *view)
{
	type->view = view;
	type->title = view->title ?: type->title;
	type->label = view->label ?: type->label;
	if (view->selects)
		type->shown = (field_list){ 0 };
	vector_each(wanted, &view->fields) {
		const struct event_field *found = event_field_find(type, wanted->name);
		struct event_field *field = (struct event_field *)found;

		if (!field)
			continue;
		if (field_is_of_task(field))
			field = arena_copy(arena, field, sizeof(*field));
		/* One field may be shown twice, under two labels. */
		if (view->selects)
			field = arena_copy(arena, field, sizeof(*field));
		field->label = wanted->label;
		if (wanted->notation.kind)
			field->notation = wanted->notation;
		/* Whoever knows what the probe fetched asks by name. */
		if (field->fetched || view->parts)
			((struct event_field *)found)->notation = field->notation;
		if (view->selects)
			vector_push(arena, &type->shown, field);
	}
}

struct error *event_type_parse(struct arena *arena, struct tep_handle *parser, const char *system,
			       const char *format, bool is_dynamic, const struct event_view *view,
			       struct event_type **out)
{
	struct event_type *type = arena_make(arena, struct event_type);
	const char *print;

	if (strlen(format) > FORMAT_SIZE_MAX)
		return error_new("the format of an event in %s has over %d bytes", system,
				 FORMAT_SIZE_MAX);
	format = format_mend(arena, format);
	print = strstr(format, PRINT_FORMAT);
	if (print)
		format = format_prepare(arena, format, print, &is_dynamic);
	tep_parse_format(parser, &type->parsed, format, strlen(format), system);
	if (!type->parsed || !type->parsed->format.common_fields)
		return error_new("cannot parse the format of an event in %s", system);
	type->id = type->parsed->id;
	type->system = type->parsed->system;
	type->name = type->title = type->parsed->name;
	type->label = arena_printf(arena, "%s:%s", system, type->name);
	type->is_dynamic = is_dynamic;
	type->model =
		(struct data_model){ tep_get_long_size(parser), tep_is_file_bigendian(parser) };
	for (const struct tep_format_field *at = type->parsed->format.fields; at; at = at->next) {
		struct event_field *field =
			vector_push(arena, &type->fields, field_build(at, type->model.word_size));

		if (text_equal(system, "syscalls") && field->size == type->model.word_size)
			syscall_narrow(field);
		if (field->offset > UINT16_MAX || field->size > UINT16_MAX)
			return error_new("the format of %s has a field outside any record",
					 type->label);
		type->fixed_size = MAX(type->fixed_size, field->offset + field->size);
	}
	if (is_dynamic)
		probe_format_apply(arena, type, print ?: "");
	else
		vector_each(field, &type->fields)
			vector_push(arena, &type->shown, field);
	if (!is_dynamic && print)
		print_notations_apply(arena, type, print);
	if (view)
		event_view_apply(arena, type, view);
	type->needs_symbols = symbols_are_needed(type, print ?: "");
	*out = type;
	return NULL;
}
