#include "arguments.h"

#include <sys/param.h>

#include "ftctl/base/text.h"

/* The kernel's limits. 6.1 drops the 129th argument without a word. */
#define ARGUMENT_COUNT_MAX 128
#define ARGUMENT_LENGTH_MAX 63
#define ARRAY_LENGTH_MAX 64
#define DEPTH_MAX 13

struct writer {
	const struct probe *probe;
	struct arena *arena;
	bool in_program;
	string_list arguments;
	bool has_strings;
};

static void argument_add(struct writer *writer, const char *prefix, const char *name,
			 const char *body)
{
	vector_push(writer->arena, &writer->arguments,
		    arena_printf(writer->arena, " %s%s=%s", prefix, name, body));
}

static struct error *value_add(struct writer *writer, const struct probe_field *field,
			       const char *name, const struct fetch *fetch, const char *type)
{
	const char *body = arena_printf(writer->arena, "%s:%s", fetch->text, type);

	if (strlen(body) > ARGUMENT_LENGTH_MAX || fetch->depth > DEPTH_MAX)
		return error_hint(error_new("the path %s is too deep for the kernel, which takes "
					    "%d characters: %s",
					    field->label, ARGUMENT_LENGTH_MAX, body),
				  "probe a function that has a pointer further along the path");
	argument_add(writer, "", name, body);
	return NULL;
}

static char type_letter(enum mark_kind kind)
{
	return "usuxx"[kind];
}

/* A bitfield has the type of its container, so that is the same at every site. */
static const char *number_type(struct arena *arena, const struct reading *shape,
			       const struct reading *reading)
{
	unsigned int container = 8;

	while (container < shape->shift + shape->bits)
		container *= 2;
	if (!reading->unavailable && reading->is_bitfield)
		return arena_printf(arena, "b%u@%u/%u", reading->bits, reading->shift, container);
	return arena_printf(arena, "%c%u", shape->is_bitfield ? 'u' : type_letter(shape->kind),
			    container);
}

static struct error *array_add(struct writer *writer, const struct probe_field *field,
			       struct fetch fetch, char letter, unsigned int bits)
{
	struct arena *arena = writer->arena;

	for (uint32_t done = 0; done < field->shape.count; done += ARRAY_LENGTH_MAX) {
		const char *name =
			done ? arena_printf(arena, ANNOTATION_MORE "%zu", writer->arguments.count)
			     : field->name;

		TRY(value_add(writer, field, name, &fetch,
			      arena_printf(arena, "%c%u[%u]", letter, bits,
					   MIN(ARRAY_LENGTH_MAX, field->shape.count - done))));
		fetch = fetch_moved(arena, fetch, ARRAY_LENGTH_MAX * bits / 8);
	}
	return NULL;
}

static struct error *field_add(struct writer *writer, const struct probe_field *field,
			       const struct reading *reading)
{
	const struct reading *shape = &field->shape;
	struct fetch fetch = reading->fetch;

	if (reading->unavailable)
		fetch = fetch_constant(writer->arena, 0);
	if (reading->unavailable && shape->form != FORM_NUMBER)
		fetch = fetch_memory(writer->arena, fetch, 0, false);
	writer->has_strings |=
		shape->form == FORM_KERNEL || (shape->form == FORM_TEXT && !writer->in_program);
	switch (shape->form) {
	case FORM_NUMBER:
		return value_add(writer, field, field->name, &fetch,
				 number_type(writer->arena, shape, reading));
	case FORM_LIST:
		return array_add(writer, field, fetch, type_letter(shape->kind), shape->bits);
	case FORM_KERNEL:
		return value_add(writer, field, field->name, &fetch, shape->kernel_type);
	default:
		if (!writer->in_program)
			return value_add(writer, field, field->name, &fetch, "string");
		fetch.user = false;
		return array_add(writer, field, fetch_moved(writer->arena, fetch, 0), 'x', 64);
	}
}

/* A guard reads 8 bytes. An aligned word stays within the page that the value is in. */
static struct fetch guarded_word(struct writer *writer, const struct reading *reading)
{
	struct fetch fetch = reading->fetch;
	int64_t size = (reading->shift + reading->bits + 7) / 8;

	fetch.user = fetch.user && !writer->in_program;
	if (reading->form == FORM_LIST)
		fetch = fetch_moved(writer->arena, fetch, size * (reading->count - 1));
	return fetch_moved(writer->arena, fetch,
			   reading->form != FORM_TEXT && (fetch.offset & 7) + size <= 8
				   ? -(fetch.offset & 7)
				   : 0);
}

static void guard_add(struct writer *writer, const struct probe_field *field,
		      const struct reading *reading)
{
	const char *type = writer->in_program ? "string" : "ustring";
	const char *body = NULL;

	if (!reading->unavailable && fetch_is_memory(&reading->fetch) &&
	    !reading->fetch.cannot_fail)
		body = arena_printf(writer->arena, GUARD_DISPLACEMENT "(%s):%s",
				    guarded_word(writer, reading).text, type);
	if (field->shape.form == FORM_TEXT && !writer->in_program) {
		bool fits = body && strlen(body) <= ARGUMENT_LENGTH_MAX &&
			    reading->fetch.depth < DEPTH_MAX;

		argument_add(
			writer, ANNOTATION_FIRST_BYTE, field->name,
			arena_printf(writer->arena, "%s:u8", fits ? reading->fetch.text : "\\1"));
		body = fits ? body : NULL;
	}
	if (body && (strlen(body) > ARGUMENT_LENGTH_MAX || reading->fetch.depth >= DEPTH_MAX)) {
		context_note(writer->probe->context,
			     "the path %s is too deep to be checked: if a pointer on it is bad, "
			     "its value is stale",
			     field->label);
		body = NULL;
	}
	argument_add(writer, field->guard, field->name,
		     body ?: arena_printf(writer->arena, "+0(\\0):%s", type));
	writer->has_strings = true;
}

static uint32_t mark_of(const struct reading *reading)
{
	if (reading->unavailable)
		return mark_make(MARK_UNAVAILABLE, 0);
	if (reading->form == FORM_TEXT)
		return mark_make(MARK_TEXT, reading->count);
	return reading->form == FORM_NUMBER ? mark_make(reading->kind, reading->bits) : MARK_NONE;
}

struct error *arguments_render(const struct probe *probe, size_t site, bool names_task,
			       const char **text)
{
	struct writer writer = { probe, probe->context->arena, probe->target->kind->is_user };

	vector_each(field, &probe->fields)
		TRY(field_add(&writer, *field, &(*field)->readings[site]));
	vector_each(field, &probe->fields) {
		const struct reading *reading = &(*field)->readings[site];

		if ((*field)->is_marked && !probe->is_unread)
			argument_add(&writer, ANNOTATION_MARK, (*field)->name,
				     arena_printf(writer.arena, "\\%#x:u32", mark_of(reading)));
		if ((*field)->guard)
			guard_add(&writer, *field, reading);
	}
	if (!probe->is_unread && writer.in_program && probe->context->wants_ustack)
		argument_add(&writer, "", ANNOTATION_CALLER,
			     arena_printf(writer.arena, "%s:x64",
					  probe->target->sites.items[site].is_entry
						  ? arch_host()->return_address
						  : "\\0"));
	if (!probe->is_unread && (names_task || writer.has_strings))
		argument_add(&writer, "", ANNOTATION_COMM,
			     probe->target->kind->is_event ? "$COMM:string" : "$comm:string");
	if (writer.arguments.count > ARGUMENT_COUNT_MAX)
		return error_hint(error_new("%s needs %zu fetch arguments, and the kernel takes %d",
					    probe->target->title, writer.arguments.count,
					    ARGUMENT_COUNT_MAX),
				  "name fewer fields; each that is read from memory counts twice");
	*text = text_join(writer.arena, &writer.arguments, "");
	return NULL;
}
