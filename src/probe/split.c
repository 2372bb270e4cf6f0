#include "split.h"

#include "cpu_blocks.h"
#include "ftctl/base/text.h"
#include "ftctl/event/annotation.h"
#include "ftctl/probe/lookup.h"

/* Newer kernels enter a uretprobe (6.11) or a uprobe (7.3) by a system call, and not by a trap. */
static const char *const uprobe_syscalls[] = { "uprobe_handle_trampoline",
					       "handle_syscall_uprobe" };

/* An eprobe has no registers, and no word for the task. */
static bool eprobe_serves(const struct probe *probe)
{
	vector_each(field, &probe->fields) {
		if (field_reads_task(*field) && !probe->task_offset)
			return false;
		/* With 32 bits, it copies only half of a wider number. */
		if ((*field)->plain && (*field)->readings->form == FORM_NUMBER &&
		    (*field)->readings->bits > kernel_word_bits())
			return false;
		/* It cannot copy the 16 bytes of an address. */
		if ((*field)->plain && notation_is_address((*field)->notation) &&
		    (*field)->readings->unavailable && !(*field)->is_default)
			return false;
		if (target_syscall(probe->target, "sys_exit_") &&
		    *fetch_root(probe->context->arena, &(*field)->readings->fetch) == '%')
			return false;
	}
	return !feature_is_absent(probe->context->features, FEATURE_EPROBES);
}

static returns_error struct error *refusal(const struct probe *probe, const char *what,
					   const char *hint)
{
	struct error *error = feature_require(probe->context->features, FEATURE_EPROBES, what);

	return error_hint(error ?: error_new("%s is not possible on this kernel", what), "%s",
			  hint);
}

/* A kprobe with no fields yet, under the names of the probe that it stands in for. */
static struct error *stand_in_new(const struct probe *probe, struct probe **stand_in)
{
	struct probe_context *context = probe->context;
	const struct target *original = probe->target;
	struct arena *arena = context->arena;
	const char *function = stand_in_function(arena, original);
	struct target *target = arena_init(arena, struct target, &kind_kprobe, false, "p",
					   original->title, original->label);

	if (!function_takes_kprobe(context, function))
		return refusal(
			probe,
			arena_printf(arena, "more than the plain fields of %s", original->label),
			arena_printf(
				arena,
				"a kprobe on %s could stand in, but this kernel takes none there",
				function));
	if (context->verbose && original->kind->is_event)
		context_note(context, "reading through tracepoints by kprobes, as %s",
			     feature_is_absent(context->features, FEATURE_EPROBES)
				     ? "there are no eprobes"
				     : "an eprobe cannot read it all");
	if (target_syscall(original, "sys_exit_"))
		target->head = "r1024";
	vector_push(arena, &target->sites,
		    (struct site){ function, function, .is_optional = original->from_glob });
	for (size_t i = 0; original->kind->is_user && i < ARRAY_COUNT(uprobe_syscalls); i++)
		if (function_takes_kprobe(context, uprobe_syscalls[i]))
			vector_push(arena, &target->sites,
				    (struct site){ uprobe_syscalls[i], uprobe_syscalls[i] });
	*stand_in = probe_new(context, target);
	(*stand_in)->task_offset = probe->task_offset;
	(*stand_in)->is_stand_in = true;
	return NULL;
}

/* `root` replaces the start of its fetch, unless that is NULL. */
static void field_move(struct probe *stand_in, const struct probe_field *field,
		       const struct fetch *root)
{
	struct arena *arena = stand_in->context->arena;
	struct probe_field *moved = arena_copy(arena, field, sizeof(*field));

	struct reading reading = *field->readings;

	if (root)
		reading.fetch = fetch_rebased(arena, reading.fetch, *root);
	else if (text_equal(reading.fetch.text ?: "", "$COMM"))
		reading.fetch = fetch_direct("$comm");
	moved->plain = NULL;
	moved->readings = arena_alloc(arena, stand_in->target->sites.count * sizeof(reading));
	for (size_t i = 0; i < stand_in->target->sites.count; i++)
		moved->readings[i] = reading;
	vector_push(arena, &stand_in->fields, moved);
}

/* The event's own field that a fetch starts at; or NULL. */
static const struct event_field *start_find(const struct probe *probe,
					    const struct probe_field *field)
{
	const char *name =
		text_after(fetch_root(probe->context->arena, &field->readings->fetch), "$");

	return name && probe->target->type ? event_field_find(probe->target->type, name) : NULL;
}

static struct error *start_refusal(const struct probe *probe, const struct probe_field *field)
{
	return refusal(probe,
		       arena_printf(probe->context->arena, "reading %s at %s", field->label,
				    probe->target->label),
		       "without those, a path can start only at a field that is named after one of "
		       "the tracepoint's "
		       "arguments in BTF: probe a function that has the pointer");
}

struct error *probe_or_wrapper(struct probe *probe, struct probe **defined)
{
	struct arena *arena = probe->context->arena;
	struct probe *wrapper = probe;

	*defined = probe;
	if (!target_syscall(probe->target, "sys_enter_") || eprobe_serves(probe))
		return NULL;
	TRY(target_event_type(probe->context, probe->target));
	TRY(stand_in_new(probe, &wrapper));
	vector_each(field, &probe->fields) {
		const struct event_field *start = start_find(probe, *field);
		struct fetch root;

		if (start &&
		    !syscall_field_at_entry(arena, probe->target->type, start->name, &root))
			return start_refusal(probe, *field);
		field_move(wrapper, *field, start ? &root : NULL);
	}
	wrapper->is_unread = probe->is_unread;
	wrapper->wants_twin = probe->wants_twin;
	*defined = wrapper;
	return NULL;
}

bool probe_needs_companion(const struct probe *probe)
{
	const struct target *target = probe->target;

	if (target->kind->is_user)
		return vector_any(field, &probe->fields, field_reads_task(*field));
	return target->kind->is_event && !target_syscall(target, "sys_enter_") &&
	       !eprobe_serves(probe);
}

/* The argument of __traceiter_NAME that has the value of a field. The reader checks that it has. */
static bool argument_find(struct probe *companion, const struct event_field *start,
			  struct fetch *fetch)
{
	struct probe_context *context = companion->context;
	struct arena *arena = context->arena;
	const char *stem =
		text_before(arena, start->name, "_addr") ?: text_before(arena, start->name, "addr");
	const char *same = arena_printf(arena, ANNOTATION_SAME "%s", start->name);
	const struct variable *argument;
	struct probe_field *check;
	struct probe_spec spec;
	struct target *target;

	if (*companion->target->head != 'p' || start->size != arch_host()->word_size ||
	    error_drop(target_resolve_one(
		    context, arena_printf(arena, "k:%s", companion->target->sites.items->text),
		    &spec, &target)))
		return false;
	argument = vector_find(variable, &target->sites.items->variables,
			       text_equal(variable->name, start->name) ||
				       text_equal(variable->name, stem ?: ""));
	if (!argument || argument->place.unavailable)
		return false;
	*fetch = argument->place.fetch;
	if (vector_any(field, &companion->fields, text_equal((*field)->name, same)))
		return true;
	if (error_drop(probe_places_add(companion, NULL, &(struct place){ *fetch }, word_type('x'),
					&check)))
		return false;
	check->name = same;
	return true;
}

/* The event's own field that has the very value; or NULL. */
static const struct event_field *own_field_find(const struct probe *probe,
						const struct probe_field *field)
{
	const struct event_field *start = start_find(probe, field);
	const struct reading *reading = field->readings;

	if (field->plain || !start)
		return field->plain;
	if (start->kind == VALUE_TEXT && reading->form == FORM_TEXT && reading->fetch.depth == 1 &&
	    !reading->fetch.offset)
		return start;
	return own_field_cast(probe, reading);
}

static struct error *event_split(const struct probe *probe, struct event_parts *parts,
				 struct probe *companion)
{
	struct arena *arena = probe->context->arena;

	*parts = (struct event_parts){ probe->target->event, .renames = true };
	vector_each(field, &probe->fields) {
		const struct event_field *own = own_field_find(probe, *field),
					 *start = start_find(probe, *field);
		struct fetch root;

		if (own)
			vector_push(arena, &parts->fields, *own)->name = (*field)->name;
		else if (start && !argument_find(companion, start, &root))
			return start_refusal(probe, *field);
		else
			field_move(companion, *field, start ? &root : NULL);
	}
	return NULL;
}

struct error *probe_split(struct probe *probe, struct event_parts *parts, struct probe **main,
			  struct probe **companion)
{
	struct arena *arena = probe->context->arena;

	*main = NULL;
	if (probe->kernel_decides || probe->is_unread)
		return refusal(probe,
			       arena_printf(arena,
					    "more than the plain fields of %s in a lasting probe, "
					    "a trigger, --start or --stop",
					    probe->target->label),
			       "probe a function that has the value");
	TRY(stand_in_new(probe, companion));
	if (probe->target->kind->is_event) {
		TRY(target_event_type(probe->context, probe->target));
		return event_split(probe, parts, *companion);
	}
	*main = arena_copy(arena, probe, sizeof(*probe));
	(*main)->fields = (typeof(probe->fields)){ 0 };
	vector_each(field, &probe->fields) {
		if (field_reads_task(*field))
			field_move(*companion, *field, NULL);
		else
			vector_push(arena, &(*main)->fields, *field);
	}
	return NULL;
}
