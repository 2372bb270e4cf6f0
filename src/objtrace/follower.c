/*
 * The kernel says at each step which address it is, and when that was picked up. Those two make a
 * life: the same address with another birth is a new object, and gets the next id.
 *
 *   obj 0xa0 birth 100  source   id 1         obj 0xa0 birth 100  end      id 1, and it ends
 *   obj 0xa0 birth 100  seen     id 1         obj 0xa0 birth 250  source   id 2
 *
 * The kernel's set knows no processes, so in a program each has a life of its own at an address.
 */
#include "follower.h"

#include <stdio.h>

#include "ftctl/base/text.h"
#include "ftctl/request/task.h"
#include "ftctl/symbols/elf_lookup.h"

struct follower {
	struct printer printer;
	struct view view;
	const struct objtrace *objtrace; /* or NULL */
	struct reporter *reporter;
	void (*prepare)(struct consumer *consumer, struct event_type *type);
	struct error *(*lost)(struct consumer *consumer, int cpu, int64_t count);
	struct sightings sightings;
	struct map lives; /* by address */
	VECTOR(struct life *) all;
	struct thread_table threads;
	field_list fields;	    /* of the step in hand, if it has some of its task too */
	struct map titles;	    /* of user functions, by address */
	struct map called_by_probe; /* the functions whose latest call came from a probe */
	uint64_t born, foreign_steps, foreign_ends;
	char function[32], caller[32];
};

/* The code that runs a probe, and so calls functions that the task itself does not. */
static const char *const probe_code[] = {
	"process_fetch_insn*",
	"*kprobe*",
	"*kretprobe*",
	"*fprobe*",
	"*eprobe*",
	"fentry_*",
	"rethook_*",
	"trace_*",
	"*_trace_func",
	"ring_buffer_*",
	"*hist_*",
	"event_triggers_*",
	"tracing_*",
	"action_trace",
	"filter_*",
	"regex_match_*",
	"ftrace_*",
};

/* A call at the very end of a function returns into the next one. */
static const char *address_name(struct follower *follower, uint64_t address, bool returns_to,
				char *room, size_t size)
{
	uint64_t length, code = address - returns_to;
	const struct kernel_symbol *symbol = NULL;

	if (kallsyms_may_hold(follower->printer.kallsyms, code))
		symbol = kallsyms_at(follower->printer.kallsyms, code, &length);
	if (symbol)
		return text_after(symbol->name, "__traceiter_") ?: symbol->name;
	snprintf(room, size, "0x%" PRIx64, address);
	return room;
}

/* The site's two addresses give the distance at which its file is loaded. */
static const char *user_caller_name(struct follower *follower, const struct site *site,
				    uint64_t here, uint64_t caller)
{
	const struct elf_symbol *symbol =
		elf_function_at(site->file->elf, caller - 1 - (here - site->address));
	struct arena *arena = follower->printer.arena;

	if (!symbol)
		return NULL;
	if (!map_get_number(&follower->titles, (uintptr_t)symbol))
		map_put_number(arena, &follower->titles, (uintptr_t)symbol,
			       symbol_title(arena, symbol->name));
	return map_get_number(&follower->titles, (uintptr_t)symbol);
}

static void names_find(struct follower *follower, const struct step_site *known,
		       struct object_step *step)
{
	uint64_t here = step->sighting->function, caller = step->sighting->caller;

	step->function = known->title;
	if (!step->function)
		step->function = address_name(follower, here, false, follower->function,
					      sizeof(follower->function));
	/* A return probe has put its own address in the place of the caller's. */
	if (kallsyms_is_trampoline(follower->printer.kallsyms, caller))
		return;
	if (caller && known->site)
		step->caller = user_caller_name(follower, known->site, here, caller);
	if (caller && !step->caller)
		step->caller = address_name(follower, caller, true, follower->caller,
					    sizeof(follower->caller));
}

static bool is_probe_call(struct follower *follower, const struct object_step *step)
{
	const char *caller = step->caller ?: "";
	bool is_nested = map_get(&follower->called_by_probe, caller) == follower;

	for (size_t i = 0; i < ARRAY_COUNT(probe_code) && !is_nested; i++)
		is_nested = text_matches(probe_code[i], caller) ||
			    text_matches(probe_code[i], step->function);
	if (step->function != follower->function)
		map_put(follower->printer.arena, &follower->called_by_probe, step->function,
			is_nested ? (const void *)follower : "");
	return is_nested;
}

static void life_close(struct follower *follower, struct life *life)
{
	if (life->step_count && follower->view.close)
		follower->view.close(&follower->view, life);
	buffer_release(&life->memory);
	life->step_count = 0;
}

/* NULL if the pointer is another process's, and only looks like the object. */
static struct life *life_find(struct follower *follower, const struct object_step *step,
			      enum site_kind kind)
{
	const struct event *event = step->event;
	struct arena *arena = follower->printer.arena;
	uint64_t address = step->sighting->object, birth = step->sighting->birth;
	const struct objtrace *objtrace = follower->objtrace;
	bool in_program = objtrace && objtrace->in_program;
	pid_t process = in_program ? thread_table_process(&follower->threads, event->tid) : 0;
	struct life *first = map_get_number(&follower->lives, address), *life = first;
	bool is_claimed = false;

	for (; life && life->process != process; life = life->next)
		continue;
	if (life && life->birth == birth && !life->has_ended)
		return life;
	for (const struct life *other = first; other; other = other->next)
		is_claimed |= process && other->birth == birth;
	if (is_claimed &&
	    (kind != SITE_SOURCE || (objtrace->count && follower->born >= objtrace->count))) {
		follower->foreign_ends += kind == SITE_END;
		follower->foreign_steps++;
		return NULL;
	}
	if (!life) {
		life = arena_init(arena, struct life, address, .process = process, .next = first);
		map_put_number(arena, &follower->lives, address, life);
		vector_push(arena, &follower->all, life);
	}
	life_close(follower, life);
	life->has_ended = false;
	life->birth = birth;
	life->id = kind == SITE_REBIRTH ? 0 : ++follower->born;
	life->generation += kind != SITE_REBIRTH;
	life->first_ts = life->last_ts = event->ts;
	return life;
}

/* A place of --at may also take the object, and then reports the one call twice. */
static bool is_repeat(const struct object_step *step, enum site_kind kind)
{
	const struct life *life = step->life;

	return life->step_count && (kind == SITE_CARRIED) != (life->last_kind == SITE_CARRIED) &&
	       !step->is_end && life->last_cpu == step->event->cpu &&
	       text_equal(life->last_function, step->function) &&
	       life->last_caller == step->sighting->caller;
}

static void step_take(struct follower *follower, const struct object_step *step,
		      enum site_kind kind)
{
	struct life *life = step->life;

	if (is_repeat(step, kind)) {
		life->last_cpu = -1;
		return;
	}
	if (kind != SITE_REBIRTH) {
		follower->view.step(&follower->view, step);
		life->step_count++;
		life->last_ts = step->event->ts;
	}
	life->last_function =
		step->function == follower->function ? "an unknown function" : step->function;
	life->last_caller = step->sighting->caller;
	life->last_kind = kind;
	life->last_cpu = step->event->cpu;
	life->has_ended = kind >= SITE_END;
	if (life->has_ended)
		life_close(follower, life);
}

static field_list fields_join(struct follower *follower, field_list own)
{
	struct arena *arena = follower->printer.arena;

	if (!follower->objtrace || !follower->objtrace->task_fields.count)
		return own;
	follower->fields.count = 0;
	vector_each(field, &own)
		vector_push(arena, &follower->fields, *field);
	vector_each(field, &follower->objtrace->task_fields)
		vector_push(arena, &follower->fields, *field);
	return follower->fields;
}

static struct error *follower_event(struct consumer *consumer, const struct event *record)
{
	struct follower *follower = container_of(consumer, struct follower, printer.consumer);
	const struct objtrace *objtrace = follower->objtrace;
	struct sighting sighting;
	struct step_site known = { 0 };
	struct event event = *record;
	struct object_step step = { &event, &sighting };
	enum site_kind kind;

	if (!sightings_own(&follower->sightings, record)) {
		if (!objtrace)
			return printer_event(consumer, record);
		thread_table_take(&follower->threads, record);
		return NULL;
	}
	if (!sighting_read(&follower->sightings, record, &sighting)) {
		consumer->is_done |= follower->sightings.has_ended;
		return NULL;
	}
	kind = (enum site_kind)(sighting.site % SITE_KIND_COUNT);
	if (objtrace && sighting.site / SITE_KIND_COUNT < objtrace->sites.count)
		known = objtrace->sites.items[sighting.site / SITE_KIND_COUNT];
	event.preempt_count = sighting.depth;
	step.fields = fields_join(follower, sighting.fields);
	step.is_end = kind == SITE_END;
	names_find(follower, &known, &step);
	if ((known.wanted && !map_get(known.wanted, step.function)) ||
	    (kind == SITE_CARRIED && objtrace && objtrace->at_every_function &&
	     is_probe_call(follower, &step)))
		return NULL;
	step.life = life_find(follower, &step, kind);
	if (step.life)
		step_take(follower, &step, kind);
	return sink_offer(follower->printer.sink);
}

static void follower_prepare(struct consumer *consumer, struct event_type *type)
{
	struct follower *follower = container_of(consumer, struct follower, printer.consumer);
	size_t field_count;

	if (!sightings_prepare(&follower->sightings, type, &field_count))
		follower->prepare(consumer, type);
	else if (field_count)
		follower->view.names_values =
			field_count > 1 || (follower->objtrace && follower->objtrace->names_value);
}

static struct error *follower_lost(struct consumer *consumer, int cpu, int64_t count)
{
	struct follower *follower = container_of(consumer, struct follower, printer.consumer);

	sightings_forget(&follower->sightings);
	return follower->lost(consumer, cpu, count);
}

static int life_compare(const void *a, const void *b)
{
	return THREE_WAY((*(struct life *const *)a)->id, (*(struct life *const *)b)->id);
}

static struct error *follower_finish(struct consumer *consumer, struct losses *losses)
{
	struct follower *follower = container_of(consumer, struct follower, printer.consumer);

	vector_sort(&follower->all, life_compare);
	vector_each(life, &follower->all)
		if (!consumer->limit || consumer->shown < consumer->limit)
			life_close(follower, *life);
	sightings_losses_add(&follower->sightings, losses);
	if (follower->sightings.forgotten)
		report_note(follower->reporter,
			    "stopped following %" PRIu64
			    " object%s where events were lost, as an end may be among those: "
			    "narrow the functions with --only, or raise -b",
			    follower->sightings.forgotten,
			    text_plural(follower->sightings.forgotten));
	if (follower->objtrace && !follower->born)
		report_note(
			follower->reporter,
			"no object was seen: the source never fired, or never passed the filter");
	if (follower->foreign_steps)
		report_note(follower->reporter,
			    "left out %" PRIu64 " step%s of other processes at an object's address",
			    follower->foreign_steps, text_plural(follower->foreign_steps));
	if (follower->foreign_ends)
		report_note(follower->reporter,
			    "%" PRIu64 " object%s ended early, as another process ended its own at "
			    "the same address",
			    follower->foreign_ends, text_plural(follower->foreign_ends));
	return printer_finish(consumer, losses);
}

void objtrace_counts_settle(struct printer *printer, struct plan *plan)
{
	struct follower *follower = container_of(printer, struct follower, printer);
	size_t live = sightings_live_count(&follower->sightings);

	vector_each(pick, &follower->sightings.used_up)
		plan_enable(plan, (struct arming){ plan->instance, PHASE_ARM }, *pick, false);
	if (live)
		report_note(follower->reporter,
			    "no end was seen of %zu object%s, and without chains of triggers the "
			    "next stream does not know them",
			    live, text_plural(live));
}

static void follower_release(void *pointer)
{
	vector_each(life, &((struct follower *)pointer)->all)
		buffer_release(&(*life)->memory);
}

struct printer *objtrace_printer_new(struct arena *arena, const struct objtrace *objtrace,
				     enum objtrace_view view, struct reporter *reporter)
{
	struct follower *follower = arena_make(arena, struct follower);
	struct consumer *consumer = &follower->printer.consumer;

	*follower = (struct follower){ .printer.arena = arena,
				       .view.printer = &follower->printer,
				       .objtrace = objtrace,
				       .threads.arena = arena,
				       .reporter = reporter };
	printer_start(&follower->printer);
	view_start(&follower->view, view);
	sightings_start(&follower->sightings, arena, objtrace);
	follower->lost = consumer->lost;
	consumer->lost = follower_lost;
	follower->prepare = consumer->prepare;
	consumer->prepare = follower_prepare;
	consumer->event = follower_event;
	consumer->finish = follower_finish;
	arena_defer(arena, follower_release, follower);
	return &follower->printer;
}
