/*
 * Puts a probe's definitions in a plan, and describes its event for the reader. Each site is one
 * line of dynamic_events, and lines with one name append to one event. 'k:vfs_read count' is
 *
 *   p:ftctl_ID/vfs_read_ID vfs_read count=$arg3:u64 _ftcomm=$comm:string
 *   HEAD:GROUP/NAME        SITE     ARGUMENTS
 *
 * An event that exists gets no line, unless a field is more than one of its own.
 */

#include "arguments.h"
#include "computed.h"
#include "condition.h"
#include "cpu_blocks.h"
#include "file_offsets.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/oversize.h"
#include "notations.h"
#include "split.h"
#include "task_use.h"

/* A definition's first letter says what it defines, except that "p" and "r" serve files too. */
static enum feature definition_needs(const struct site *site, const char *head)
{
	if (site->file)
		return FEATURE_UPROBES;
	if (*head == 'e')
		return FEATURE_EPROBES;
	return *head == 'f' ? FEATURE_FPROBES : FEATURE_KPROBES;
}

struct step *site_plan(struct plan *plan, const struct site *site, const char *head,
		       struct event_name event, const char *arguments)
{
	const char *start = arena_printf(plan->arena, "%s:%s/%s ", head, event.system, event.name);
	const char *rest = arena_printf(plan->arena, "%s%s", site->text, arguments);
	struct step step = { STEP_DEFINE,
			     .file = "dynamic_events",
			     .event = event,
			     .subject = arena_printf(plan->arena, "probe %s", site->title),
			     .needs = definition_needs(site, head),
			     .optional_site = site->is_optional ? site->title : NULL };

	if (site->file) {
		step.text = start;
		step.probed = &site->file->probed;
		step.text_after_file = rest;
	} else {
		step.text = arena_printf(plan->arena, "%s%s", start, rest);
	}
	return plan_add(plan, PHASE_DEFINE, step);
}

bool probe_needs_definition(const struct probe *probe)
{
	if (probe->must_define || !probe->target->kind->is_event)
		return true;
	if (!probe->reader_orders &&
	    vector_any(condition, &probe->conditions, condition->is_misordered))
		return true;
	return vector_any(field, &probe->fields, !(*field)->plain);
}

static struct event_view *view_make(const struct probe *probe, const struct probe_event *event)
{
	struct arena *arena = probe->context->arena;
	struct event_view *view =
		arena_init(arena, struct event_view, probe->target->title, probe->target->label,
			   .selects = event->is_defined || probe->selects);

	vector_each(field, &probe->fields)
		if (!(*field)->is_hidden && view->selects)
			vector_push(arena, &view->fields,
				    (struct field_view){ probe_field_name(*field, event),
							 (*field)->label, (*field)->notation });
	if (!view->selects && probe->context->keeps_names)
		view_names_complete(probe, view);
	return view;
}

/* Where the kernel alone tests a program's text, by its words, nobody reads the filter's copy. */
static void hidden_texts_drop(struct probe *probe)
{
	size_t kept = 0;

	vector_each(field, &probe->fields)
		if (!(*field)->is_hidden || (*field)->shape.form != FORM_TEXT)
			probe->fields.items[kept++] = *field;
	probe->fields.count = kept;
}

/* `name` is NULL to have one made up. */
static struct error *definitions_plan(const struct probe *probe, struct plan *plan,
				      const struct event_name *name, struct probe_event *event)
{
	const struct target *target = probe->target;
	struct arena *arena = plan->arena;
	string_list *texts = arena_alloc(arena, target->sites.count * sizeof(*texts)),
		    arguments = { 0 };
	bool has_twin;

	for (size_t i = 0; i < target->sites.count; i++) {
		TRY(site_arguments_render(probe, i, plan->id != NULL, &texts[i]));
		if (texts[i].count != texts->count)
			return error_new("the sites of %s differ too much to read the task there",
					 target->title);
		vector_each(text, &texts[i])
			TRY(file_offsets_avoid(probe, &target->sites.items[i], text));
		vector_push(arena, &arguments, *texts[i].items);
	}
	event->name = name ? *name : plan_event_name(plan, target->title);
	has_twin = probe->wants_twin && texts->count == 1;
	/* Of two return probes at one site, only the one defined last sees the caller. */
	if (has_twin && *target->head == 'r')
		twin_define(probe, plan, &arguments, event);
	event->view->is_kprobe =
		!target->kind->is_user && *target->head != 'e' && !event->view->parts;
	if (event->view->is_kprobe && *target->head == 'p' && target->sites.count == 1)
		event->view->entry_site = target->sites.items->text;
	for (size_t copy = 0; copy < texts->count; copy++) {
		struct event_name defined = event->name;

		if (copy)
			defined = *vector_push(arena, &event->view->copies,
					       plan_event_name(plan, target->title));
		for (size_t i = 0; i < target->sites.count; i++)
			site_plan(plan, &target->sites.items[i], target->head, defined,
				  texts[i].items[copy]);
		plan->probe_count += target->sites.count;
	}
	if (has_twin && *target->head != 'r')
		twin_define(probe, plan, &arguments, event);
	if (probe->wants_twin && !has_twin &&
	    vector_any(field, &probe->fields, (*field)->shape.form == FORM_TEXT))
		context_note(probe->context, "the task is read by several probes here, so an event "
					     "whose strings do not fit a page is lost uncounted");
	vector_each(semaphore, &target->late_semaphores)
		vector_push(arena, &plan->late_semaphores, *semaphore);
	return NULL;
}

/* The probe's user looks at the shapes and marks of its own fields. */
static struct error *stand_in_settle(struct probe *stand_in, struct probe *probe)
{
	TRY(fields_settle(stand_in));
	vector_each(field, &probe->fields) {
		struct probe_field **moved = vector_find(
			other, &stand_in->fields, text_equal((*other)->name, (*field)->name));

		(*field)->shape = moved ? (*moved)->shape : *(*field)->readings;
		(*field)->is_marked = moved && (*moved)->is_marked;
		(*field)->guard = moved ? (*moved)->guard : NULL;
	}
	return NULL;
}

/* Every uprobe's companion fires for all of them, so those that read the same are one. */
static struct error *shared_companion_plan(struct probe *companion, struct plan *plan,
					   struct probe_event *event)
{
	const struct probe_event *shared;
	string_list texts;

	TRY(site_arguments_render(companion, 0, true, &texts));
	shared = map_get(&plan->companions, *texts.items);
	if (!shared) {
		struct event_name name = plan_event_name(plan, "task");

		event->view = arena_make(plan->arena, struct event_view);
		TRY(definitions_plan(companion, plan, &name, event));
		shared = arena_copy(plan->arena, event, sizeof(*event));
		map_put(plan->arena, &plan->companions, *texts.items, shared);
	}
	*event = *shared;
	return NULL;
}

/* The event has the name of its uprobe, or for a tracepoint that of the companion. */
static struct error *parts_plan(struct probe *probe, struct plan *plan,
				const struct event_name *name, struct probe_event *event)
{
	struct event_parts *parts = arena_make(plan->arena, struct event_parts);
	struct probe_event shared = { 0 };
	struct probe *main, *companion;

	TRY(probe_split(probe, parts, &main, &companion));
	TRY(stand_in_settle(companion, probe));
	if (main)
		TRY(fields_settle(main));
	event->view = view_make(probe, event);
	event->view->parts = parts;
	event->view->recheck = probe->filter;
	vector_each(condition, &probe->conditions)
		if (condition->field)
			condition->node->field_name = condition->field->name;
	if (!main) {
		TRY(definitions_plan(companion, plan, name, event));
		parts->companion = event->name;
		map_add(plan->arena, &plan->assembled, event_name_text(plan->arena, parts->main));
		return NULL;
	}
	TRY(definitions_plan(main, plan, name, event));
	TRY(shared_companion_plan(companion, plan, &shared));
	*parts = (struct event_parts){ event->name, shared.name };
	event->view->copies = shared.view->copies;
	return NULL;
}

static struct error *direct_plan(struct probe *probe, struct plan *plan,
				 const struct event_name *name, struct probe_event *event)
{
	const struct target *target = probe->target;
	struct probe *defined = probe;

	assert(target->sites.count);
	*event = (struct probe_event){ target->event, .test = probe->filter,
				       .is_defined = probe_needs_definition(probe) };
	event->phase = target->late_semaphores.count ? PHASE_LATE : PHASE_ARM;
	if (event->is_defined && probe_needs_companion(probe))
		return parts_plan(probe, plan, name, event);
	if (event->is_defined) {
		TRY(probe_or_wrapper(probe, &defined));
		TRY(defined == probe ? fields_settle(probe) : stand_in_settle(defined, probe));
	}
	event->view = view_make(probe, event);
	TRY(conditions_render(probe, event));
	if (!event->is_defined)
		return NULL;
	if (probe->context->verbose && plan->id && defined->target->kind->is_event &&
	    !text_equal(target->event.system, SYNTHETIC_SYSTEM))
		context_note(probe->context, "reading through tracepoints by eprobes");
	if (probe->kernel_decides && target->kind->is_user)
		hidden_texts_drop(probe);
	return definitions_plan(defined, plan, name, event);
}

static struct error *fetched_plan(struct probe *probe, struct plan *plan,
				  const struct event_name *name, struct probe_event *event)
{
	struct computation computation;
	struct probe_event source;

	probe->is_lasting = !plan->id && !probe->is_unread;
	if (!probe_computes_address(probe))
		return direct_plan(probe, plan, name, event);
	TRY(computation_start(probe, plan, &computation));
	TRY(direct_plan(computation.source, plan, NULL, &source));
	TRY(computation_relay(&computation, plan, &source));
	return direct_plan(computation.reader, plan, name, event);
}

struct error *probe_plan(struct probe *probe, struct plan *plan, const struct event_name *name,
			 struct probe_event *event)
{
	const struct probe all = *probe;
	struct error *error;

	event->view = NULL;
	error = task_fields_remove(probe, plan) ?: fetched_plan(probe, plan, name, event);
	if (!probe_task_field(probe))
		task_fields_restore(probe, &all, event->view);
	return error;
}
