/*
 * What is written to tracefs outlives the writer, any write may be refused, and the kernel removes
 * nothing that is still in use. So each step that succeeds adds its undoing to a list, and the list
 * is run newest first. For a capture with one kprobe and one hist, that is
 *
 *   !hist:keys=...  >> instances/ftctl_ID/events/ftctl_ID/vfs_read_ID/trigger
 *   0               >  instances/ftctl_ID/events/ftctl_ID/vfs_read_ID/enable
 *   rmdir instances/ftctl_ID
 *   -:ftctl_ID/vfs_read_ID  >> dynamic_events
 *
 * Definitions go last, whenever they were made: removing an event empties each buffer that it was
 * ever enabled in. A setting needs no undoing if it goes with the plan's own instance or event.
 */
#include "ftctl/tracefs/journal.h"

#include "borrowed.h"
#include "ftctl/base/interrupt.h"
#include "ftctl/base/text.h"
#include "ftctl/tracefs/ownership.h"
#include "triggers.h"

#define BUSY_RETRIES 20
#define BUSY_WAIT_NS (50 * NS_PER_MS)
/* The kernel arms or removes all sites of an event in one call, at up to 30 ms for each. */
#define QUICK_SITES 16
#define REMOVING "Removing probes"

enum undo_role {
	UNDO_PLAIN,
	UNDO_TRIGGER,
	UNDO_BORROW,	  /* gives a borrowed setting back */
	UNDO_BORROW_NOTE, /* removes the event that notes those */
};

struct undo {
	enum undo_role role;
	const char *path;
	const char *line; /* NULL to remove the folder, and "" to empty the file */
	enum phase phase;
	size_t weight; /* for progress: the kernel's work is per probe */
	bool done;
};

/* An event that the plan defines. */
struct defined {
	size_t sites;
	size_t undo_index;
};

struct journal {
	const struct tracefs *tracefs;
	const struct plan *plan;
	struct arena *arena;
	struct reporter *reporter;
	size_t applied[PHASE_COUNT];
	size_t progress, probe_count;
	VECTOR(struct undo) undos;
	struct map defined;
	struct map instances; /* that the plan has made */
	struct map borrowed;
	bool keeps_borrow_note; /* as a borrowed setting could not be put back */
	string_list skipped;
};

struct journal *journal_new(const struct tracefs *tracefs, const struct plan *plan,
			    struct reporter *reporter)
{
	return arena_init(plan->arena, struct journal, tracefs, plan, plan->arena, reporter);
}

static struct defined *defined_find(const struct journal *journal, struct event_name event)
{
	auto_arena struct arena *arena = arena_new();

	return event.name ? map_get(&journal->defined, event_path(arena, event, "")) : NULL;
}

bool journal_skipped(const struct journal *journal, struct event_name event)
{
	const struct defined *defined = defined_find(journal, event);

	return defined && !defined->sites;
}

size_t journal_probe_count(const struct journal *journal)
{
	return journal->probe_count;
}

/* Arming an event costs as much as defining all of its sites. */
static size_t step_weight(const struct journal *journal, const struct step *step)
{
	const struct defined *defined = defined_find(journal, step->event);

	return step->action != STEP_DEFINE && defined ? defined->sites : 1;
}

static void undo_add(struct journal *journal, enum undo_role role, enum phase phase,
		     const struct step *step, const char *line)
{
	struct undo undo = { role, step_path(journal->arena, step), line, phase,
			     step_weight(journal, step) };

	vector_push(journal->arena, &journal->undos, undo);
}

/* Kernels differ in how they refuse a site, but these say that the machine is in trouble. */
static bool is_about_site(int code)
{
	return code != ENOMEM && code != EMFILE && code != ENFILE && code != EIO && code != EROFS &&
	       code != EACCES;
}

static enum undo_role definition_role(const struct plan *plan, struct event_name event)
{
	if (plan->borrowed.count && borrow_note_is(event, plan->group))
		return UNDO_BORROW_NOTE;
	return UNDO_PLAIN;
}

static struct error *definition_apply(struct journal *journal, const struct step *step)
{
	struct arena *arena = journal->arena;
	struct defined *defined = defined_find(journal, step->event);
	int fd = step->probed ? step->probed->fd : -1;
	struct error *error =
		tracefs_write(journal->tracefs, step->file, step_text(arena, step, fd));

	if (!defined) {
		defined = arena_make(arena, struct defined);
		map_put(arena, &journal->defined, event_path(arena, step->event, ""), defined);
	}
	if (error && step->optional_site && is_about_site(error->code)) {
		if (!step->is_twin)
			vector_push(arena, &journal->skipped, step->optional_site);
		error_free(error);
		return NULL;
	}
	TRY(error);
	if (!defined->sites++) {
		defined->undo_index = journal->undos.count;
		undo_add(journal, definition_role(journal->plan, step->event), PHASE_DEFINE, step,
			 step_undo_text(arena, step));
	}
	journal->undos.items[defined->undo_index].weight = defined->sites;
	journal->probe_count += !step->synthetic && !step->is_twin && !step->is_service &&
				!borrow_note_is(step->event, journal->plan->group);
	return NULL;
}

/* What to write to put a setting back; NULL if it goes with the plan's own instance or event. */
static struct error *setting_save(struct journal *journal, const struct step *step,
				  const char **old)
{
	struct arena *arena = journal->arena;
	bool enables = step->event.name && text_before(arena, step->file, "/enable");
	char *text;

	*old = enables ? "0" : NULL;
	if (journal->plan->id || defined_find(journal, step->event) ||
	    map_get(&journal->instances, step->instance ?: ""))
		return NULL;
	TRY(tracefs_read(journal->tracefs, arena, step_path(arena, step), &text));
	/* An enable file adds "*" to its digit while a trigger is there. */
	*old = enables ? arena_strndup(arena, text, 1) : text_trim(arena, text);
	if (text_equal(*old, "none") || strchr(*old, '\n'))
		*old = "0";
	return NULL;
}

/*
 * A setting goes back with the instances: after the buffers are read, as that may empty them, and
 * before the event that notes it is removed.
 */
static struct error *borrow_record(struct journal *journal, const struct step *step)
{
	const struct old_setting *old = step_old_setting(journal->plan, step);

	if (!old || (*old->was != '!' && map_get(&journal->borrowed, old->file)))
		return NULL;
	if (!journal->borrowed.count)
		TRY(top_level_lock(journal->tracefs, journal->arena));
	map_put(journal->arena, &journal->borrowed, old->file, old);
	undo_add(journal, UNDO_BORROW, PHASE_INSTANCE, step, old->was);
	return NULL;
}

static struct error *step_apply(struct journal *journal, enum phase phase, const struct step *step)
{
	const char *path = step_path(journal->arena, step), *undo = NULL;

	TRY(borrow_record(journal, step));

	switch (step->action) {
	case STEP_MKDIR:
		if (journal->plan->id && step->instance == journal->plan->instance)
			TRY(capture_instance_make(journal->tracefs, journal->arena,
						  step->instance));
		else
			TRY(tracefs_mkdir(journal->tracefs, path));
		map_put(journal->arena, &journal->instances, step->instance, journal);
		undo_add(journal, UNDO_PLAIN, phase, step, NULL);
		return NULL;
	case STEP_RMDIR:
		return tracefs_rmdir(journal->tracefs, path);
	case STEP_DEFINE:
		return definition_apply(journal, step);
	case STEP_TRIGGER:
		TRY(tracefs_write(journal->tracefs, path, step->text));
		undo_add(journal, UNDO_TRIGGER, phase, step, step_undo_text(journal->arena, step));
		return NULL;
	case STEP_UNTRIGGER:
		return trigger_remove(journal->tracefs, path, step->text);
	case STEP_SET:
		/* The undoing is noted first, as a refused filter also drops the old one. */
		TRY(setting_save(journal, step, &undo));
		if (undo)
			undo_add(journal, UNDO_PLAIN, phase, step, undo);
		break;
	case STEP_UNDEFINE:
	case STEP_APPEND:
		break;
	}
	return tracefs_write(journal->tracefs, path, step->text);
}

static struct error *skipped_report(struct journal *journal)
{
	const char *names = text_join_some(journal->arena, &journal->skipped, 5);
	size_t count = journal->skipped.count;

	journal->skipped.count = 0;
	if (count && !journal->probe_count)
		return error_new("the kernel refuses to probe %s", names);
	if (count)
		report_note(journal->reporter,
			    "skipped %zu site%s that the kernel refuses to probe: %s", count,
			    text_plural(count), names);
	return NULL;
}

/*
 * Has a thread answer Ctrl-C if one write may take seconds. Not while a capture records, which
 * would show the thread. A removal's sites are not known.
 */
static void interrupt_thread_start(const struct journal *journal, struct arena *arena)
{
	const struct plan *plan = journal->plan;

	if (plan->traces_functions || plan->must_complete ||
	    plan->probe_count > plan->names.count + QUICK_SITES)
		interrupt_relay_start(arena);
}

struct error *journal_apply(struct journal *journal, enum phase phase)
{
	auto_arena struct arena *arena = arena_new();
	static const char *const activities[PHASE_COUNT] = {
		[PHASE_DEFINE] = "Defining probes", [PHASE_ARM] = "Arming"
	};
	const char *activity = activities[phase];
	const struct step *steps = journal->plan->steps[phase].items;
	size_t count = journal->plan->steps[phase].count, total = 0, done = 0;

	if (journal->plan->must_complete)
		activity = REMOVING;
	for (size_t i = journal->applied[phase]; i < count; i++)
		total += step_weight(journal, &steps[i]);
	if (total && phase <= PHASE_ARM)
		interrupt_thread_start(journal, arena);
	while (journal->applied[phase] < count) {
		const struct step *step = &steps[journal->applied[phase]++];

		if (interrupt_requested() && !journal->plan->must_complete)
			return error_cancelled();
		if (step->action != STEP_DEFINE && journal_skipped(journal, step->event))
			continue;
		if (activity)
			journal->reporter->progress(journal->reporter, activity, done, total);
		done += step_weight(journal, step);
		TRY(error_prefix(step_apply(journal, phase, step), "cannot %s", step->subject));
	}
	if (activity)
		journal->reporter->progress(journal->reporter, activity, total, total);
	return skipped_report(journal);
}

static struct error *undo_try(const struct journal *journal, const struct undo *undo)
{
	if (!undo->line)
		return tracefs_rmdir(journal->tracefs, undo->path);
	if (undo->role == UNDO_TRIGGER)
		return trigger_remove(journal->tracefs, undo->path, undo->line);
	return tracefs_restore(journal->tracefs, undo->path, undo->line);
}

/* A failure may pass: somebody who lists every instance's files holds ours busy for a moment. */
static struct error *undo_run(struct journal *journal, struct undo *undo, int *retries)
{
	struct error *error;

	for (;; --*retries) {
		error = error_unless(ENOENT, error_unless(ENODEV, undo_try(journal, undo)));
		if (!error || !*retries)
			break;
		error_free(error);
		clock_sleep_ns(BUSY_WAIT_NS);
	}
	undo->done = true;
	journal->keeps_borrow_note |= error && undo->role == UNDO_BORROW;
	return error_prefix(error, "left behind in %s", undo->path);
}

/* Undoes the phases whose bits are set, newest step first. With a `total`, it shows progress. */
static struct error *phases_undo(struct journal *journal, unsigned int phases, size_t total)
{
	struct error *errors = NULL;
	int retries = BUSY_RETRIES;

	for (size_t i = journal->undos.count; i-- > 0;) {
		struct undo *undo = &journal->undos.items[i];

		if (undo->done || !(phases & 1U << undo->phase))
			continue;
		if (journal->keeps_borrow_note && undo->role == UNDO_BORROW_NOTE)
			continue;
		if (total)
			journal->reporter->progress(journal->reporter, REMOVING, journal->progress,
						    total);
		journal->progress += undo->weight;
		errors = error_join(errors, undo_run(journal, undo, &retries));
	}
	return errors;
}

struct error *journal_stop(struct journal *journal)
{
	return phases_undo(journal, 1U << PHASE_START, 0);
}

struct error *journal_disarm(struct journal *journal)
{
	auto_arena struct arena *arena = arena_new();

	interrupt_thread_start(journal, arena);
	return phases_undo(journal, 1U << PHASE_LATE | 1U << PHASE_ARM, 0);
}

struct error *journal_undo(struct journal *journal)
{
	auto_arena struct arena *arena = arena_new();
	struct error *errors;
	size_t total = 0;

	interrupt_thread_start(journal, arena);
	journal->progress = 0;
	vector_each(undo, &journal->undos)
		if (!undo->done)
			total += undo->weight;
	errors = phases_undo(journal, ~(1U << PHASE_DEFINE), total);
	errors = error_join(errors, phases_undo(journal, 1U << PHASE_DEFINE, total));
	journal->reporter->progress(journal->reporter, REMOVING, total, total);
	if (errors && journal->plan->id)
		errors = error_join(errors, error_new("once that is mended, `ftctl clean` or the "
						      "next capture removes the rest"));
	return errors;
}

struct error *plan_apply(const struct tracefs *tracefs, const struct plan *plan,
			 struct reporter *reporter)
{
	struct journal *journal = journal_new(tracefs, plan, reporter);
	struct error *error = NULL;

	for (enum phase phase = 0; phase < PHASE_COUNT && !error; phase++)
		error = journal_apply(journal, phase);

	return error ? error_join(error, journal_undo(journal)) : NULL;
}
