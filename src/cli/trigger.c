/* trigger add, list and rm. */
#include "ftctl/kernel/trigger.h"

#include "command.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/output/table.h"
#include "ftctl/tracefs/leftovers.h"

static struct error *kind_check(struct arena *arena, const char *kind)
{
	string_list known = text_split(arena, TRIGGER_KIND_NAMES, " ");

	if (*kind == '!')
		return error_hint(error_new("a trigger is not removed with '!' here"),
				  "use: ftctl trigger rm EVENT %s", kind + 1);
	if (text_listed(&known, kind))
		return NULL;
	return suggest_among(error_new("there is no trigger '%s'", kind), kind, &known, "triggers");
}

static const char *rest_join(struct session *session)
{
	string_list rest = strings_after_first(&session->settings.operands);

	return text_trim(session->arena, text_join(session->arena, &rest, " "));
}

static struct error *trigger_plan(struct session *session, struct plan *plan,
				  struct event_name event, const char *text)
{
	struct trigger_text parts = trigger_split(session->arena, text);
	bool is_hist = text_equal(parts.kind, "hist");
	const char *filter = NULL;
	struct step *step;

	if (text_equal(parts.kind, "objtrace"))
		return objtrace_trigger_add(&session->context, plan, event, text);
	if (!is_hist && strpbrk(parts.action, BLANKS))
		return error_hint(error_at(error_new("only 'if FILTER' can follow a trigger"), text,
					   strcspn(text, BLANKS) + 1),
				  "for example: traceoff:1 if comm == \"cat\"");
	if (parts.filter_start)
		TRY(event_filter_render(&session->context, event, text, parts.filter_start,
					&filter));
	if (is_hist)
		TRY(error_prefix(hist_text_check(session->arena, parts.action),
				 "cannot add a trigger to %s:%s", event.system, event.name));
	step = plan_trigger(plan, (struct arming){ plan->instance, PHASE_ARM }, event, parts.action,
			    filter);
	if (strstr(parts.kind, "hist"))
		step->needs = FEATURE_PLAIN_HIST;
	return NULL;
}

/* A lasting trigger does not hold its module as a capture's does: nobody would let go of it. */
static void modules_warn(struct session *session, const event_name_list *events)
{
	struct arena *arena = session->arena;
	string_list modules = { 0 };

	vector_each(event, events) {
		const char *function = arena_printf(arena, "__traceiter_%s", event->name);
		kernel_symbol_list symbols;

		if (!trigger_module_hold(arena, *event) ||
		    error_drop(context_kernel_code(&session->context, function, &symbols)))
			continue;
		vector_each(symbol, &symbols)
			strings_add_once(arena, &modules, symbol->module);
	}
	if (modules.count)
		report_note(session->reporter,
			    "remove this trigger before unloading %s: the kernel warns if a module "
			    "goes "
			    "while its event has one",
			    text_join_some(arena, &modules, 5));
}

static struct error *add_run(struct session *session)
{
	const char *text = rest_join(session);
	event_name_list events;
	struct plan *plan;

	TRY(kind_check(session->arena, trigger_split(session->arena, text).kind));
	TRY(session_plan_new(session, true, &plan));
	TRY(session_events_match(session, session->settings.operands.items[0], &events));
	vector_each(event, &events)
		TRY(trigger_plan(session, plan, *event, text));
	TRY(session_plan_apply(session, plan));
	modules_warn(session, &events);
	return NULL;
}

static struct error *lines_read(struct session *session, struct event_name event,
				string_list *lines)
{
	const char *text;

	TRY(session_event_read(session, session->settings.instance, event, "trigger", &text));
	*lines = trigger_lines(session->arena, text);
	return NULL;
}

static void json_add(struct buffer *out, const char *event, const char *kind, const char *text)
{
	json_object_start(out, "event", event);
	json_text_add(out, "kind", kind);
	json_text_add(out, "trigger", text);
	buffer_add_text(out, "}\n");
}

static struct error *list_run(struct session *session)
{
	const struct settings *settings = &session->settings;
	struct arena *arena = session->arena;
	struct table table = { arena, 2 };
	auto_buffer struct buffer out = { 0 };
	event_name_list events;

	TRY(session_instance_require(session));
	TRY(session_events_match(
		session, settings->operands.count ? settings->operands.items[0] : "*", &events));
	vector_each(event, &events) {
		const char *name = event_name_text(arena, *event);
		string_list lines;

		if ((objtrace_owns(*event) && !settings->verbose) ||
		    error_drop(lines_read(session, *event, &lines)))
			continue;
		vector_each(line, &lines) {
			const char *text = objtrace_trigger_text(arena, *line) ?: *line;

			if (session->format == FORMAT_JSON)
				json_add(&out, name, trigger_split(arena, text).kind, text);
			else
				table_row(&table, name, text);
		}
	}
	table_print(&table, &out);
	return session_print(session, &out);
}

/* The kernel shows a trigger with its defaults filled in, so more than a kind matches a start. */
static bool trigger_matches(struct arena *arena, const char *wanted, const char *text)
{
	struct trigger_text parts = trigger_split(arena, wanted);
	const char *rest = text_after(text, parts.action);

	if (!*wanted || text_equal(wanted, text))
		return true;
	if (!text_equal(parts.kind, "hist") && !text_equal(parts.kind, "objtrace"))
		rest = text_after(text, trigger_removal(arena, wanted) + 1);
	else if (parts.filter_start && !strstr(text, text_skip_blanks(wanted + parts.filter_start)))
		return false;
	return rest && strchr(": ", *rest);
}

static struct error *removals_plan(struct session *session, struct plan *plan,
				   struct event_name event, const char *wanted)
{
	struct arena *arena = session->arena;
	string_list lines;

	TRY(lines_read(session, event, &lines));
	for (size_t i = lines.count; i-- > 0;) {
		const char *line = lines.items[i], *typed = objtrace_trigger_text(arena, line);

		if (!trigger_matches(arena, wanted, typed ?: line))
			continue;
		if (typed)
			TRY(objtrace_trigger_remove(&session->context, plan, event, line));
		else
			plan_untrigger(plan, plan->instance, event, line);
	}
	return NULL;
}

static struct error *rm_run(struct session *session)
{
	const char *wanted = rest_join(session), *pattern = session->settings.operands.items[0];
	event_name_list events;
	struct plan *plan;

	if (*wanted)
		TRY(kind_check(session->arena, trigger_split(session->arena, wanted).kind));
	TRY(session_plan_new(session, false, &plan));
	TRY(session_events_match(session, pattern, &events));
	vector_each(event, &events)
		if (!objtrace_owns(*event))
			TRY(removals_plan(session, plan, *event, wanted));
	if (!plan->steps[PHASE_INSTANCE].count)
		return error_hint(
			error_new("%s has no trigger%s%s", pattern, *wanted ? " " : "", wanted),
			"`ftctl trigger list` shows those that exist");
	if (plan->steps[PHASE_DEFINE].count)
		removal_warn(session->tracefs, session->reporter);
	plan->must_complete = true;
	return session_plan_apply(session, plan);
}

const struct command command_trigger_add = {
	.name = "trigger add",
	.operands = "EVENT TRIGGER",
	.summary = "make an event do something when it fires",
	.description =
		"A trigger is KIND[:ARGUMENTS][:COUNT] [if FILTER], and fires even if its "
		"event is disabled.\nThe kinds are traceon, traceoff, stacktrace, snapshot, "
		"enable_event, disable_event, hist,\nenable_hist, disable_hist and objtrace.\n",
	.examples =
		"  ftctl trigger add sched:sched_process_exit 'traceoff:1 if comm == \"make\"'\n"
		"  ftctl trigger add kmem:kmalloc hist:keys=bytes_req\n"
		"  ftctl trigger add kprobes:p_bio_add_page_0 "
		"'objtrace:0x28(arg1):u32:1 if comm == \"cat\"'\n",
	.options = "instance dry-run max-probes btf vmlinux",
	.least = 2,
	.most = ANY_NUMBER,
	.run = add_run,
};

const struct command command_trigger_list = {
	.name = "trigger list",
	.operands = "[EVENT]",
	.summary = "list everyone's triggers",
	.description = "-v adds the parts of objtrace triggers.\n",
	.examples = "  ftctl trigger list\n  ftctl trigger list 'sched:*'\n",
	.options = "verbose instance format output",
	.most = 1,
	.run = list_run,
};

const struct command command_trigger_rm = {
	.name = "trigger rm",
	.operands = "EVENT [KIND]",
	.summary = "remove an event's triggers, or those of one kind",
	.examples = "  ftctl trigger rm sched:sched_process_exit traceoff\n"
		    "  ftctl trigger rm kmem:kmalloc hist:keys=bytes_req\n",
	.options = "instance dry-run",
	.least = 1,
	.most = ANY_NUMBER,
	.run = rm_run,
};
