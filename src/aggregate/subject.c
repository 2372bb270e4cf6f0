#include "subject.h"

#include "ftctl/base/text.h"
#include "ftctl/capture/task_log.h"
#include "ftctl/event/task_fields.h"
#include "ftctl/probe/lookup.h"

#define RUNNING_TASK "common_pid"

/* The field that has the id of the task which a key names; or NULL if it names none. */
static const char *key_subject(const struct column *key, const struct probe_field *field)
{
	static const char *const subjects[][2] = {
		{ "prev_pid", RUNNING_TASK },
		{ "prev_comm", RUNNING_TASK },
		{ "next_pid", "next_pid" },
		{ "next_comm", "next_pid" },
		{ "pid", "pid" },
		{ "comm", "pid" },
	};
	const char *name = field ? text_after(field->readings->fetch.text, "$") : NULL;

	if (field && field->plain)
		name = field->plain->name;
	for (size_t i = 0; name && i < ARRAY_COUNT(subjects); i++)
		if (text_equal(name, subjects[i][0]))
			return subjects[i][1];
	if (key->builtin == BUILTIN_TID || key->builtin == BUILTIN_COMM)
		return RUNNING_TASK;
	return NULL;
}

static const char *subject_find(const struct aggregate *aggregate, const struct source *source)
{
	const char *subject = NULL;

	if (source->feed->role != ROLE_START)
		return NULL;
	if (!aggregate->keys.count)
		return RUNNING_TASK;
	for (size_t i = 0; !subject && i < aggregate->keys.count; i++)
		subject = key_subject(&aggregate->keys.items[i], source->keys[i]);
	return subject;
}

struct error *subject_choose(struct aggregate *aggregate, struct source *source)
{
	const char *subject = subject_find(aggregate, source);
	struct probe *probe = source->probe;
	column_list columns = { 0 };

	if (!other_task_field_name(probe->target->label))
		return NULL;
	if (!subject) {
		context_note(probe->context,
			     "a switch or a wake-up counts if the task on either side is traced: "
			     "--by or a filter tells the sides apart");
		return NULL;
	}
	source->feed->tests_subject = aggregate->plan->tests_followed = true;
	if (text_equal(subject, RUNNING_TASK))
		return NULL;
	TRY(columns_parse(aggregate->arena,
			  arena_printf(aggregate->arena, SUBJECT_LABEL "=%s", subject), &columns));
	return probe_field_add(probe, &columns.items->spec, false, NULL);
}

bool subject_is_followed(const struct aggregate *aggregate, const struct feed *feed,
			 const struct event *event)
{
	int tid = event->tid;

	if (feed->subject.field)
		tid = (int)field_number(feed->subject.field, event);
	return task_log_follows(aggregate->capture->task_log, tid);
}
