/*
 * Writes the fetch arguments of one site: first the values, and then the annotations that say how
 * to read them (event/annotation.h). A number that is read from memory, and the task's name, are
 *
 *   pos=+112($arg1):s64 _ftg_pos=-2147483647(+112($arg1)):ustring _ftcomm=$comm:string
 *
 * Every site must have the same arguments. So one that lacks a value reads a constant in its place,
 * and one that needs no guard gets a guard that never trips.
 */
#include "arguments.h"

#include "ftctl/base/text.h"
#include "path.h"

/* The kernel's limits. */
#define ARGUMENT_LENGTH_MAX 63
#define ARRAY_LENGTH_MAX 64
#define DEEP_FETCH_DEPTH 13
#define SHALLOW_FETCH_DEPTH 8
/* A pointer with a greater offset may be an index. */
#define MEMBER_OFFSET_MAX 65536

struct writer {
	const struct probe *probe;
	struct arena *arena;
	bool is_user;
	string_list arguments;
	bool has_strings;
};

unsigned int fetch_depth_limit(struct probe_context *context)
{
	if (feature_is_absent(context->features, FEATURE_DEEP_FETCHES))
		return SHALLOW_FETCH_DEPTH;
	return DEEP_FETCH_DEPTH;
}

/* Every kernel takes that depth, so most plans do not ask. */
static bool depth_is_taken(const struct writer *writer, unsigned int depth)
{
	return depth <= SHALLOW_FETCH_DEPTH || depth <= fetch_depth_limit(writer->probe->context);
}

static void argument_add(struct writer *writer, const char *prefix, const char *name,
			 const char *body)
{
	strings_printf(writer->arena, &writer->arguments, " %s%s=%s", prefix, name, body);
}

static struct error *value_add(struct writer *writer, const struct probe_field *field,
			       const char *name, const struct fetch *fetch, const char *type)
{
	const char *body = arena_printf(writer->arena, "%s:%s", fetch->text, type);

	if (strlen(body) > ARGUMENT_LENGTH_MAX || !depth_is_taken(writer, fetch->depth))
		return error_hint(error_new("the path %s is too deep for the kernel, which takes "
					    "%d characters and %u reads: %s",
					    field->label, ARGUMENT_LENGTH_MAX,
					    fetch_depth_limit(writer->probe->context), body),
				  "probe a function that has a pointer further along the path");
	argument_add(writer, "", name, body);
	return NULL;
}

static char type_letter(enum mark_kind kind)
{
	assert(kind <= MARK_FLOAT);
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
	const char *name = field->name;

	for (uint32_t done = 0; done < field->shape.count; done += ARRAY_LENGTH_MAX) {
		uint32_t count = MIN(ARRAY_LENGTH_MAX, field->shape.count - done);

		TRY(value_add(writer, field, name, &fetch,
			      arena_printf(arena, "%c%u[%u]", letter, bits, count)));
		name = arena_printf(arena, ANNOTATION_MORE "%zu", writer->arguments.count);
		fetch = fetch_moved(arena, fetch, ARRAY_LENGTH_MAX * bits / 8);
	}
	return NULL;
}

/* The second half continues the first, and the field's mark says how many of their bits count. */
static struct error *halves_add(struct writer *writer, const struct probe_field *field,
				const struct reading *reading, struct fetch low)
{
	struct arena *arena = writer->arena;
	struct fetch high = fetch_constant(arena, 0);
	const char *type = "u32";
	int64_t value;

	if (reading->high && !reading->unavailable) {
		high = fetch_direct(reading->high);
	} else if (*low.text == '\\' && number_parse_signed(low.text + 1, &value)) {
		low = fetch_constant(arena, (uint32_t)value);
		high = fetch_constant(arena, (int64_t)((uint64_t)value >> 32));
	} else if (reading->is_bitfield && reading->shift + reading->bits > 32) {
		return error_new("%s differs too much from site to site", field->label);
	} else if (reading->is_bitfield) {
		type = arena_printf(arena, "b%u@%u/32", reading->bits, reading->shift);
	} else if (reading->bits > 32) {
		high = fetch_moved(arena, low, 4);
	}
	TRY(value_add(writer, field, field->name, &low, type));
	return value_add(writer, field,
			 arena_printf(arena, ANNOTATION_MORE "%zu", writer->arguments.count), &high,
			 "u32");
}

static struct error *number_add(struct writer *writer, const struct probe_field *field,
				const struct reading *reading, struct fetch fetch)
{
	if (!reading->unavailable && !fetch_is_memory(&fetch) && !reading_needs_halves(reading) &&
	    reading->shift + reading->bits > kernel_word_bits())
		return error_new(
			"cannot read %s here: it has 64 bits, and a probe of a 32-bit kernel "
			"takes only 32 of a register or of an event's field",
			field->label);
	for (size_t i = 0; i < writer->probe->target->sites.count; i++)
		if (reading_needs_halves(&field->readings[i]))
			return halves_add(writer, field, reading, fetch);
	return value_add(writer, field, field->name, &fetch,
			 number_type(writer->arena, &field->shape, reading));
}

static struct error *path_add(struct writer *writer, const struct probe_field *field,
			      struct fetch dentry)
{
	path_step_list steps = path_steps(writer->probe, field, dentry);

	TRY(value_add(writer, field, field->name, &dentry, word_type('x')));
	vector_each(step, &steps)
		TRY(value_add(writer, field,
			      arena_printf(writer->arena, ANNOTATION_WALK "%c%zu", step->kind,
					   writer->arguments.count),
			      &step->fetch, step->is_text ? "string" : word_type('x')));
	writer->has_strings = true;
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
		shape->form == FORM_KERNEL || (shape->form == FORM_TEXT && !writer->is_user);
	switch (shape->form) {
	case FORM_NUMBER:
		return number_add(writer, field, reading, fetch);
	case FORM_LIST:
		return array_add(writer, field, fetch, type_letter(shape->kind), shape->bits);
	case FORM_PATH:
		return path_add(writer, field, fetch);
	case FORM_KERNEL:
		return value_add(writer, field, field->name, &fetch, shape->kernel_type);
	default:
		if (!writer->is_user)
			return value_add(writer, field, field->name, &fetch, "string");
		fetch.user = false;
		return array_add(writer, field, fetch_moved(writer->arena, fetch, 0), 'x', 64);
	}
}

/* A guard reads a word. An aligned one stays within the page that the value is in. */
static struct fetch guarded_word(struct writer *writer, const struct reading *reading)
{
	struct fetch fetch = reading->fetch;
	int64_t size = (reading->shift + reading->bits + 7) / 8, word = arch_host()->word_size;

	fetch.user = fetch.user && !writer->is_user;
	if (reading->form == FORM_LIST)
		fetch = fetch_moved(writer->arena, fetch, size * (reading->count - 1));
	if (reading->form != FORM_TEXT && (fetch.offset & (word - 1)) + size <= word)
		return fetch_moved(writer->arena, fetch, -(fetch.offset & (word - 1)));
	return fetch_moved(writer->arena, fetch, 0);
}

/*
 * An array's element is read at the very address that the word holds. So the word overlaps the
 * value's by one byte, or else by all but one, and is hardly ever an address.
 */
static struct fetch misaligned_word(struct writer *writer, const struct reading *reading)
{
	struct fetch word = guarded_word(writer, reading);
	int64_t size = arch_host()->word_size;

	if (reading->form == FORM_TEXT || word.offset % size)
		return word;
	return fetch_moved(writer->arena, word, word.offset >= size ? 1 - size : 1);
}

static bool reading_can_fail(const struct reading *reading)
{
	return !reading->unavailable && fetch_is_memory(&reading->fetch) &&
	       !reading->fetch.cannot_fail;
}

/* Returns whether the guard can trip. */
static bool string_guard_add(struct writer *writer, const struct probe_field *field,
			     const struct reading *reading)
{
	bool is_array = text_equal(field->guard, ANNOTATION_ARRAY_GUARD), fits = false;
	const char *type = writer->is_user ? "string" : "ustring", *body = NULL;
	struct arena *arena = writer->arena;

	if (reading_can_fail(reading) && is_array)
		body = arena_printf(arena, "%s:ustring[1]", misaligned_word(writer, reading).text);
	else if (reading_can_fail(reading))
		body = arena_printf(arena, GUARD_DISPLACEMENT "(%s):%s",
				    guarded_word(writer, reading).text, type);
	if (body)
		fits = strlen(body) <= ARGUMENT_LENGTH_MAX &&
		       depth_is_taken(writer, reading->fetch.depth + 1);
	/* Any word of the stack can be read. */
	if (!fits)
		body = is_array ? "+1($stack):ustring[1]" : arena_printf(arena, "+0(\\0):%s", type);
	argument_add(writer, field->guard, field->name, body);
	writer->has_strings = true;
	return fits;
}

/* Adds the pointers within "+8(+16(%di))", from the outside. Each site has as many as the deepest.
 */
static void pointers_add(struct writer *writer, const struct probe_field *field,
			 const struct reading *reading)
{
	const char *text = reading_can_fail(reading) ? reading->fetch.text : "";
	struct arena *arena = writer->arena;
	unsigned int depth = 0;

	for (size_t i = 0; i < writer->probe->target->sites.count; i++)
		depth = MAX(depth, field->readings[i].fetch.depth);
	for (unsigned int level = 0; level < depth; level++) {
		const char *open = strchr(text, '(');
		bool is_pointer =
			open && strtoull(text + strspn(text, "+-u"), NULL, 0) < MEMBER_OFFSET_MAX;

		text = open ? text_before(arena, open + 1, ")") : "";
		argument_add(writer, arena_printf(arena, ANNOTATION_POINTER "%c_", 'a' + level),
			     field->name,
			     arena_printf(arena, "%s:%s", is_pointer ? text : "\\65536",
					  word_type('x')));
	}
}

static void guard_add(struct writer *writer, const struct probe_field *field,
		      const struct reading *reading)
{
	size_t place = writer->arguments.count;
	bool is_checked = reading_can_fail(reading);

	/* The first byte goes before its guard. */
	if (field->shape.form == FORM_TEXT && !writer->is_user)
		vector_push(writer->arena, &writer->arguments, NULL);
	if (text_equal(field->guard, ANNOTATION_POINTER))
		pointers_add(writer, field, reading);
	else
		is_checked = string_guard_add(writer, field, reading);
	if (field->shape.form == FORM_TEXT && !writer->is_user)
		writer->arguments.items[place] =
			arena_printf(writer->arena, " " ANNOTATION_FIRST_BYTE "%s=%s:u8",
				     field->name, is_checked ? reading->fetch.text : "\\1");
	else if (reading_can_fail(reading) && !is_checked)
		context_note(writer->probe->context,
			     "the path %s is too deep to be checked: if a pointer on it is bad, "
			     "its value is stale",
			     field->label);
}

static uint32_t mark_of(const struct reading *reading)
{
	if (reading->unavailable)
		return mark_make(MARK_UNAVAILABLE, 0);
	if (reading->form == FORM_TEXT)
		return mark_make(MARK_TEXT, reading->count);
	return reading->form == FORM_NUMBER ? mark_make(reading->kind, reading->bits) : MARK_NONE;
}

/* Names would not fit, and a path is told by its steps. */
static bool needs_notation(const struct probe_field *field)
{
	return !field->is_hidden && field->notation.kind >= NOTATION_ERRNO &&
	       field->notation.kind != NOTATION_PATH;
}

static struct error *root_check(const struct probe *probe, const struct probe_field *field,
				const struct reading *reading)
{
	const struct register_list *lost = &arch_host()->lost_at_return;
	const char *root;

	if (!lost->count || *probe->target->head != 'r' || probe->target->kind->is_user)
		return NULL;
	root = fetch_root(probe->context->arena, &reading->fetch);
	for (size_t i = 0; i < lost->count; i++)
		if (text_after(root, lost->names[i]))
			return error_new(
				"cannot read %s: on %s, a kernel's return probe does not have %s",
				field->label, arch_host()->name, lost->names[i]);
	return NULL;
}

struct error *arguments_render(const struct probe *probe, size_t site, bool names_task,
			       const char **text)
{
	const struct target *target = probe->target;
	struct writer writer = { probe, probe->context->arena, target->kind->is_user };
	const char *caller =
		target->sites.items[site].is_entry ? arch_host()->return_address : "\\0";

	vector_each(field, &probe->fields) {
		TRY(root_check(probe, *field, &(*field)->readings[site]));
		TRY(field_add(&writer, *field, &(*field)->readings[site]));
	}
	vector_each(field, &probe->fields) {
		const struct reading *reading = &(*field)->readings[site];

		if ((*field)->is_marked && !probe->is_unread)
			argument_add(&writer, ANNOTATION_MARK, (*field)->name,
				     arena_printf(writer.arena, "\\%#x:u32", mark_of(reading)));
		if (probe->is_lasting && needs_notation(*field))
			argument_add(&writer,
				     arena_printf(writer.arena, ANNOTATION_NOTATION "%c_",
						  notation_letter((*field)->notation)),
				     (*field)->name, "\\0:u8");
		if ((*field)->guard)
			guard_add(&writer, *field, reading);
	}
	if (!probe->is_unread && writer.is_user && probe->context->wants_ustack)
		argument_add(&writer, "", ANNOTATION_CALLER,
			     arena_printf(writer.arena, "%s:%s", caller, word_type('x')));
	if (!probe->is_unread && probe->is_stand_in)
		argument_add(&writer, "", ANNOTATION_STAND_IN, "\\0:u8");
	if (!probe->is_unread && (names_task || writer.has_strings))
		argument_add(&writer, "", ANNOTATION_COMM,
			     target->kind->is_event ? "$COMM:string" : "$comm:string");
	if (writer.arguments.count > FIELD_LIMIT)
		return error_hint(error_new("%s needs %zu fetch arguments, and the kernel takes %d",
					    target->title, writer.arguments.count, FIELD_LIMIT),
				  "name fewer fields; each that is read from memory counts twice");
	*text = text_join(writer.arena, &writer.arguments, "");
	return NULL;
}
