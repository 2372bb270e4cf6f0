/* The journal, on a tracefs in memory that a neighbour uses too. */
#include <errno.h>
#include <limits.h>

#include "ftctl/plan/relay.h"
#include "ftctl/request/pair.h"
#include "ftctl/tracefs/journal.h"
#include "mock_tracefs.h"
#include "support.h"

#define ID "0001abcd"
#define OURS "ftctl_" ID
#define MAIN "instances/" OURS
#define SIDE MAIN "_side"
#define WAKEUP "events/sched/sched_wakeup/"
#define SWITCH "events/sched/sched_switch/"

static const struct event_name wakeup = { "sched", "sched_wakeup" };
static const struct event_name task_switch = { "sched", "sched_switch" };

struct rig {
	struct reporter reporter;
	struct arena *arena;
	struct mock_tracefs *mock;
	const struct tracefs *tracefs;
	const char *before; /* the state that the neighbour left */
	string_list notes;
};

static void note_keep(struct reporter *self, const char *text)
{
	struct rig *rig = container_of(self, struct rig, reporter);

	vector_push(rig->arena, &rig->notes, arena_strdup(rig->arena, text));
}

static void progress_check(struct reporter *self, const char *activity, size_t done, size_t total)
{
	assert_true(done <= total);
}

static struct rig *rig_new(struct arena *arena)
{
	static const struct mock_line neighbour[] = {
		{ "dynamic_events", "p:theirs/vfs_read vfs_read" },
		{ "events/theirs/vfs_read/enable", "1" },
		{ WAKEUP "enable", "1" },
		{ WAKEUP "filter", "prio < 100" },
		{ WAKEUP "trigger", "hist:keys=pid:size=2048" },
		{ WAKEUP "trigger", "stacktrace:5" },
		{ SWITCH "trigger", "enable_event:theirs:vfs_read" },
		{ "instances/theirs/" SWITCH "trigger", "traceoff" },
		{ "set_graph_function", "ksys_sync" },
		{ "buffer_size_kb", "1408" },
	};
	struct mock_tracefs *mock = mock_tracefs_new(arena);
	struct rig *rig = arena_init(arena, struct rig, { note_keep, progress_check }, arena, mock,
				     &mock->tracefs);

	assert_ok(tracefs_mkdir(rig->tracefs, "instances/theirs"));
	for (size_t i = 0; i < ARRAY_COUNT(neighbour); i++)
		assert_ok(tracefs_write(rig->tracefs, neighbour[i].path, neighbour[i].text));
	rig->before = mock_tracefs_state(mock);
	mock->log.count = 0;
	return rig;
}

static void assert_as_before(const struct rig *rig)
{
	assert_string_equal(mock_tracefs_state(rig->mock), rig->before);
}

static struct step *site_add(struct plan *plan, char kind, struct event_name event,
			     const char *place)
{
	plan->probe_count++;
	return plan_add(plan, PHASE_DEFINE,
			(struct step){ STEP_DEFINE, NULL, "dynamic_events",
				       arena_printf(plan->arena, "%c:%s/%s %s", kind, event.system,
						    event.name, place),
				       .event = event,
				       .subject = arena_printf(plan->arena, "probe %s", place) });
}

/* From a wake-up to `end`: two hists, a synthetic event, and an eprobe on that, which is read. */
static void span_plan(struct plan *plan, struct arming where, struct event_name end)
{
	struct arena *arena = plan->arena;
	struct pair pair = pair_make(wakeup, strings_of(arena, "pid"), 128);
	const char *kept = pair_keep(plan, &pair, "v", "prio");
	struct event_name read = plan_event_name(plan, "read");
	synthetic_field_list fields = { 0 };
	const struct synthetic *span;

	vector_push(arena, &fields, (struct synthetic_field){ "prio", 64 });
	span = plan_synthetic(plan, "span", fields);
	site_add(plan, 'e', read, arena_printf(arena, "synthetic.%s x=$prio", span->event.name));
	pair_start_plan(plan, &pair, where, "prio > 0");
	pair_end_plan(plan, &pair, (struct event_use){ end, where },
		      strings_of(arena, "common_pid"), span, strings_of(arena, kept));
	plan_record(plan, (struct event_use){ read, { plan->instance, PHASE_ARM }, "x > 1" });
}

static void graph_plan(struct plan *plan)
{
	old_setting_list borrowed = { 0 };

	vector_push(plan->arena, &borrowed, (struct old_setting){ GRAPH_LIST_FILE, "!vfs_read" });
	vector_push(plan->arena, &borrowed, (struct old_setting){ "buffer_size_kb", "1408" });
	plan_borrow(plan, borrowed);
	plan_set(plan, PHASE_INSTANCE, NULL, "buffer_size_kb", "4096");
	plan_add(plan, PHASE_DEFINE,
		 (struct step){ STEP_APPEND, NULL, GRAPH_LIST_FILE, "vfs_read",
				.subject = "choose the function" });
}

static struct plan *capture_plan(struct arena *arena)
{
	struct plan *plan = plan_new_capture(arena, ID);
	struct event_name probe = plan_event_name(plan, "probe");

	site_add(plan, 'p', probe, "vfs_read");
	site_add(plan, 'p', probe, "vfs_write");
	span_plan(plan, plan_side_instance(plan, plan_instance_name(plan, "side")), probe);
	graph_plan(plan);
	plan_record(plan, (struct event_use){ probe, { plan->instance, PHASE_LATE } });
	plan_follow_tasks(plan, PHASE_INSTANCE, "42");
	plan_switch(plan, PHASE_START, task_switch, "next_pid == 1", false);
	plan_set(plan, PHASE_START, plan->instance, "tracing_on", "1");
	return plan;
}

/* It works at the top level, on the events that the neighbour uses. */
static struct plan *lasting_plan(struct arena *arena)
{
	struct plan *plan = plan_new(arena, NULL);
	struct arming top = { NULL, PHASE_ARM }, fresh = { "fresh", PHASE_ARM };
	struct event_name probe = plan_event_name(plan, "probe");

	plan_add(plan, PHASE_INSTANCE, (struct step){ STEP_MKDIR, "fresh", .subject = "make it" });
	site_add(plan, 'p', probe, "vfs_read");
	span_plan(plan, top, probe);
	plan_record(plan, (struct event_use){ probe, fresh, "count > 1" });
	plan_record(plan, (struct event_use){ task_switch, top, "next_pid == 1" });
	plan_filter(plan, top, wakeup, "prio > 5");
	plan_enable(plan, top, wakeup, false);
	plan_trigger(plan, top, wakeup, "traceoff:3", "pid == 1");
	plan_trigger(plan, top, wakeup, "hist:keys=pid:size=2048", "pid == 1");
	plan_trigger(plan, top, task_switch, "enable_event:ftctl:probe:2", NULL);
	plan_set(plan, PHASE_START, NULL, "buffer_size_kb", "64");
	plan_set(plan, PHASE_START, NULL, "tracing_on", "1");
	return plan;
}

/* Applies all of it, and empties the log. */
static struct journal *journal_start(struct rig *rig, const struct plan *plan)
{
	struct journal *journal = journal_new(rig->tracefs, plan, &rig->reporter);

	for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
		assert_ok(journal_apply(journal, phase));
	rig->mock->log.count = 0;
	return journal;
}

/* The log must match these globs, one a line. It is then emptied. */
static void assert_log(struct rig *rig, const char *lines)
{
	string_list globs = text_split(rig->arena, lines, "\n"), *log = &rig->mock->log;
	bool matches = log->count == globs.count;

	for (size_t i = 0; matches && i < globs.count; i++)
		matches = text_matches(globs.items[i], log->items[i]);
	if (!matches)
		fail_msg("wanted:\n%s\ngot:\n%s", lines, text_join(rig->arena, log, "\n"));
	log->count = 0;
}

static void assert_among(const struct error *errors, const char *text)
{
	while (errors && !strstr(errors->message, text))
		errors = errors->next;
	if (!errors)
		fail_msg("no error says '%s'", text);
}

/* What undoes capture_plan(). */
static const char *const undo_start = "*/sched_switch/trigger < !traceoff\n";
static const char *const undo_arm = "*/probe_*/enable < 0\n"
				    "*/read_*/enable < 0\n"
				    "*_side/*/probe_*/trigger < !hist:keys=common_pid:*\n"
				    "*_side/*/sched_wakeup/trigger < !hist:keys=pid:*\n";
static const char *const undo_rest = "set_graph_function < !vfs_read\n"
				     "buffer_size_kb < 1408\n"
				     "rmdir instances/*_side\n"
				     "rmdir " MAIN "\n"
				     "dynamic_events < -:*/read_*\n"
				     "dynamic_events < -:synthetic/*_span\n"
				     "dynamic_events < -:*/probe_*\n"
				     "dynamic_events < -:synthetic/*_loan\n";

static void undoes_newest_first_and_definitions_last(void **state)
{
	struct rig *rig = rig_new(*state);
	struct journal *journal = journal_start(rig, capture_plan(*state));

	assert_int_equal(journal_probe_count(journal), 3);
	assert_ok(journal_undo(journal));
	assert_log(rig, arena_printf(*state, "%s%s%s", undo_start, undo_arm, undo_rest));
	assert_as_before(rig);
}

static void stops_then_disarms_and_undoes_nothing_twice(void **state)
{
	struct rig *rig = rig_new(*state);
	struct journal *journal = journal_start(rig, capture_plan(*state));

	assert_ok(journal_stop(journal));
	assert_log(rig, undo_start);
	assert_ok(journal_disarm(journal));
	assert_log(rig, undo_arm);
	assert_ok(journal_undo(journal));
	assert_log(rig, undo_rest);
	assert_ok(journal_undo(journal));
	assert_log(rig, "");
	assert_as_before(rig);
}

/* Or else the other tests would pass in any order. */
static void the_mock_refuses_a_wrong_order(void **state)
{
	static const struct mock_line early[] = {
		{ "dynamic_events", "-:" OURS "/probe_" ID },
		{ "dynamic_events", "-:" OURS "/read_" ID },
		{ "dynamic_events", "-:synthetic/" OURS "_span" },
		{ SIDE "/" WAKEUP "trigger", "!hist:keys=pid:v1=prio:size=128 if prio > 0" },
	};
	struct rig *rig = rig_new(*state);
	const char *armed;

	journal_start(rig, capture_plan(*state));
	armed = mock_tracefs_state(rig->mock);
	for (size_t i = 0; i < ARRAY_COUNT(early); i++)
		assert_refused(tracefs_write(rig->tracefs, early[i].path, early[i].text), "busy");
	assert_refused(tracefs_rmdir(rig->tracefs, SIDE), "busy");
	assert_ok(tracefs_write(rig->tracefs, WAKEUP "trigger", "!hist:keys=pid"));
	assert_string_equal(mock_tracefs_state(rig->mock), armed);
}

/* Returns the number of steps. */
static size_t each_step_refuse(struct arena *arena, const struct plan *plan)
{
	size_t number = 0;

	for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
		vector_each(step, &plan->steps[phase]) {
			struct rig *rig = rig_new(arena);
			auto_error struct error *error = NULL;

			rig->mock->refused_number = ++number;
			error = plan_apply(rig->tracefs, plan, &rig->reporter);
			assert_among(error, arena_printf(arena, "cannot %s: ", step->subject));
			assert_null(error->next);
			assert_as_before(rig);
		}
	}
	return number;
}

static void a_capture_refused_at_any_step_leaves_nothing(void **state)
{
	assert_true(each_step_refuse(*state, capture_plan(*state)) >= 25);
}

static void a_lasting_plan_refused_at_any_step_leaves_nothing(void **state)
{
	assert_true(each_step_refuse(*state, lasting_plan(*state)) >= 15);
}

static void what_a_neighbour_has_is_not_taken_for_ours(void **state)
{
	struct rig *rig = rig_new(*state);
	struct plan *instance = plan_new(*state, NULL), *trigger = plan_new(*state, NULL);

	plan_side_instance(instance, "theirs");
	assert_refused(plan_apply(rig->tracefs, instance, &rig->reporter), "File exists");
	plan_trigger(trigger, (struct arming){ "theirs", PHASE_ARM }, task_switch, "traceoff",
		     NULL);
	assert_refused(plan_apply(rig->tracefs, trigger, &rig->reporter), "File exists");
	assert_as_before(rig);
}

static void what_a_neighbour_adds_meanwhile_stays(void **state)
{
	struct rig *rig = rig_new(*state), *alone = rig_new(*state);
	struct journal *journal = journal_start(rig, capture_plan(*state));
	const struct rig *both[] = { rig, alone };

	for (size_t i = 0; i < ARRAY_COUNT(both); i++) {
		assert_ok(tracefs_write(both[i]->tracefs, GRAPH_LIST_FILE, "ksys_lseek"));
		assert_ok(tracefs_write(both[i]->tracefs, "dynamic_events", "p:late/probe ip_rcv"));
		assert_ok(tracefs_write(both[i]->tracefs, SWITCH "trigger", "traceoff"));
	}
	assert_ok(journal_undo(journal));
	assert_string_equal(mock_tracefs_state(rig->mock), mock_tracefs_state(alone->mock));
}

/* The changes that undo a capture when nothing fails. */
static string_list undoing_of_capture(struct arena *arena)
{
	struct rig *rig = rig_new(arena);

	assert_ok(journal_undo(journal_start(rig, capture_plan(arena))));
	assert_int_equal(rig->mock->log.count, 13);
	return rig->mock->log;
}

static struct error *undo_with_refusal(struct rig *rig, const char *change, int refusals, int code)
{
	struct journal *journal = journal_start(rig, capture_plan(rig->arena));

	rig->mock->refused = change;
	rig->mock->refusals = refusals;
	rig->mock->code = code;
	return journal_undo(journal);
}

static void any_undoing_that_is_busy_for_a_moment_is_tried_again(void **state)
{
	string_list changes = undoing_of_capture(*state);

	vector_each(change, &changes) {
		struct rig *rig = rig_new(*state);

		assert_ok(undo_with_refusal(rig, *change, 3, EBUSY));
		assert_int_equal(rig->mock->log.count, changes.count + 3);
		assert_as_before(rig);
	}
}

static void any_undoing_that_fails_is_named_and_the_rest_is_tried(void **state)
{
	string_list changes = undoing_of_capture(*state);

	vector_each(change, &changes) {
		struct rig *rig = rig_new(*state);
		auto_error struct error *errors = undo_with_refusal(rig, *change, INT_MAX, EBUSY);
		const char *path =
			text_after(*change, "rmdir ") ?: *text_split(*state, *change, " ").items;
		bool is_borrowed =
			text_equal(path, GRAPH_LIST_FILE) || text_equal(path, "buffer_size_kb");

		assert_non_null(errors);
		assert_contains(errors->message, arena_printf(*state, "left behind in %s: ", path));
		assert_among(errors, "`ftctl clean`");
		/* The note of the old settings is all that `ftctl clean` has to go by. */
		vector_each(other, &changes)
			assert_int_equal(text_listed(&rig->mock->log, *other),
					 !is_borrowed || !strstr(*other, "_loan"));
	}
}

static void only_a_busy_instance_stays(void **state)
{
	struct rig *rig = rig_new(*state);

	assert_refused(undo_with_refusal(rig, "rmdir " MAIN, INT_MAX, EBUSY), "busy");
	rig->mock->refused = NULL;
	assert_ok(tracefs_rmdir(rig->tracefs, MAIN));
	assert_as_before(rig);
}

static void a_trigger_that_stays_in_silence_is_noticed(void **state)
{
	assert_refused(undo_with_refusal(rig_new(*state), MAIN "/" SWITCH "trigger < !traceoff",
					 INT_MAX, 0),
		       "the kernel kept the trigger");
}

static void what_somebody_else_has_removed_is_no_failure(void **state)
{
	struct rig *rig = rig_new(*state);
	struct journal *journal = journal_start(rig, capture_plan(*state));

	assert_ok(tracefs_rmdir(rig->tracefs, MAIN));
	assert_ok(tracefs_write(rig->tracefs, "dynamic_events", "-:" OURS "/read_" ID));
	assert_ok(journal_undo(journal));
	assert_as_before(rig);
}

static void a_refused_optional_site_is_skipped_with_its_steps(void **state)
{
	struct rig *rig = rig_new(*state);
	struct plan *plan = capture_plan(*state);
	struct event_name closed = plan_event_name(plan, "closed");
	struct step *site = site_add(plan, 'p', closed, "do_int3");
	struct journal *journal;

	site->optional_site = "do_int3";
	rig->mock->refused = arena_printf(*state, "dynamic_events < %s", site->text);
	rig->mock->refusals = INT_MAX;
	plan_record(plan, (struct event_use){ closed, { plan->instance, PHASE_ARM } });
	/* EIO is not about the site. */
	assert_refused(plan_apply(rig->tracefs, plan, &rig->reporter), "cannot probe do_int3");
	rig->mock->code = EINVAL;
	journal = journal_start(rig, plan);
	assert_true(journal_skipped(journal, closed));
	assert_string_equal(text_join(*state, &rig->notes, "\n"),
			    "skipped 1 site that the kernel refuses to probe: do_int3");
	assert_ok(journal_undo(journal));
	assert_as_before(rig);
}

static void lasting_steps_stay(void **state)
{
	static const char *const lines[] = {
		"dynamic_events: p:ftctl/probe vfs_read\n",
		"dynamic_events: s:ftctl_span u64 prio\n",
		"instances/fresh/events/ftctl/probe/enable: 1\n",
		WAKEUP "filter: prio > 5\n",
		WAKEUP "trigger: stacktrace:5\n",
		WAKEUP "trigger: traceoff:3 if pid == 1\n",
		"buffer_size_kb: 64\n",
	};
	struct rig *rig = rig_new(*state);

	assert_ok(plan_apply(rig->tracefs, lasting_plan(*state), &rig->reporter));
	for (size_t i = 0; i < ARRAY_COUNT(lines); i++)
		assert_contains(mock_tracefs_state(rig->mock), lines[i]);
}

static void a_removal_takes_just_what_it_names(void **state)
{
	struct rig *rig = rig_new(*state);
	struct plan *add = plan_new(*state, NULL), *removal = plan_new(*state, NULL);
	struct plan *absent = plan_new(*state, NULL);
	struct event_name probe = plan_event_name(add, "probe");

	site_add(add, 'p', probe, "vfs_read");
	plan_trigger(add, (struct arming){ NULL, PHASE_ARM }, task_switch,
		     "enable_event:ftctl:probe:2", "next_pid == 1");
	assert_ok(plan_apply(rig->tracefs, add, &rig->reporter));
	plan_undefine(removal, probe);
	assert_refused(plan_apply(rig->tracefs, removal, &rig->reporter),
		       "cannot remove ftctl:probe");
	plan_untrigger(removal, NULL, task_switch,
		       "enable_event:ftctl:probe:count=2 if next_pid == 1");
	assert_ok(plan_apply(rig->tracefs, removal, &rig->reporter));
	plan_untrigger(absent, NULL, wakeup, "hist:keys=prio");
	assert_refused(plan_apply(rig->tracefs, absent, &rig->reporter), "kept the trigger");
	assert_as_before(rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(undoes_newest_first_and_definitions_last),
		TEST(stops_then_disarms_and_undoes_nothing_twice),
		TEST(the_mock_refuses_a_wrong_order),
		TEST(a_capture_refused_at_any_step_leaves_nothing),
		TEST(a_lasting_plan_refused_at_any_step_leaves_nothing),
		TEST(what_a_neighbour_has_is_not_taken_for_ours),
		TEST(what_a_neighbour_adds_meanwhile_stays),
		TEST(any_undoing_that_is_busy_for_a_moment_is_tried_again),
		TEST(any_undoing_that_fails_is_named_and_the_rest_is_tried),
		TEST(only_a_busy_instance_stays),
		TEST(a_trigger_that_stays_in_silence_is_noticed),
		TEST(what_somebody_else_has_removed_is_no_failure),
		TEST(a_refused_optional_site_is_skipped_with_its_steps),
		TEST(lasting_steps_stay),
		TEST(a_removal_takes_just_what_it_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
