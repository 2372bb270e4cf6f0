#include "ftctl/event/task_fields.h"

#include "ftctl/base/cgroup.h"
#include "ftctl/base/text.h"

static const struct event_field fields[] = {
	{ ANNOTATION_TASK "pid", "pid", "pid_t", TASK_PID, .bits = 32, STORAGE_TASK, VALUE_SIGNED },
	{ ANNOTATION_TASK "uid", "uid", "uid_t", TASK_UID, .bits = 32, STORAGE_TASK,
	  VALUE_UNSIGNED },
	{ ANNOTATION_TASK "cgroup", "cgroup", "char *", TASK_CGROUP, .bits = 8, STORAGE_TASK,
	  VALUE_TEXT },
};

const struct event_field *task_field_find(const char *label)
{
	for (size_t i = 0; i < ARRAY_COUNT(fields); i++)
		if (text_equal(label, fields[i].label))
			return &fields[i];
	return NULL;
}

const struct event_field *task_field_named(const char *name)
{
	const char *label = text_after(name, ANNOTATION_TASK);

	return label ? task_field_find(label) : NULL;
}

const struct event_field *task_field_of_type(const struct event_type *type, const char *label)
{
	const struct event_field *field = task_field_find(label);

	return field && type->task_facts & field->offset ? field : NULL;
}

void task_literal_clean(struct arena *arena, const struct event_field *field, struct filter *node)
{
	if (field_is_of_task(field) && field->offset == TASK_CGROUP &&
	    !strchr("*?[!", *node->literal))
		node->literal = cgroup_path_clean(arena, node->literal);
}

struct error *task_field_explain(struct error *error, const char *label)
{
	if (!task_field_find(label))
		return error;
	return error_hint(error, "`ftctl record` saves each task's pid and cgroup, and its uid if "
				 "a probe names that");
}

const char *other_task_field_name(const char *label)
{
	const char *name = text_after(label, "sched:sched_") ?: "";

	if (text_equal(name, "switch"))
		return "next_pid";
	if (text_equal(name, "waking") || text_equal(name, "wakeup") ||
	    text_equal(name, "wakeup_new"))
		return "pid";
	return NULL;
}
