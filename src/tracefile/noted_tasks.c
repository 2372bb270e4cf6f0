#include "ftctl/tracefile/noted_tasks.h"

#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/event/task_fields.h"

#define NOTE_FACTS "task-facts"
#define NOTE_TASK "task"

/* What a task was from that time on. */
struct version {
	uint64_t since;
	struct task_facts facts;
	struct version *next;
};

void task_noter_start(struct task_noter *noter, struct buffer *notes, unsigned int facts)
{
	auto_arena struct arena *arena = arena_new();
	string_list labels = text_split(arena, TASK_FIELD_LABELS, " "), kept = { 0 };

	dict_clear(&noter->latest);
	*noter = (struct task_noter){ { sizeof(struct task_facts) }, notes };
	vector_each(label, &labels)
		if (facts & task_field_find(*label)->offset)
			vector_push(arena, &kept, *label);
	if (kept.count)
		dat_notes_add(notes, NOTE_FACTS, text_join(arena, &kept, " "));
}

static void number_add(struct buffer *out, bool is_known, uint64_t number)
{
	if (is_known)
		buffer_printf(out, " %" PRIu64, number);
	else
		buffer_add_text(out, " -");
}

void task_noter_add(struct task_noter *noter, uint64_t ts, int tid, struct task_facts facts)
{
	struct task_facts *latest = dict_add(&noter->latest, &tid, sizeof(tid));
	auto_buffer struct buffer value = { 0 };

	if (latest->known == facts.known && latest->pid == facts.pid && latest->uid == facts.uid &&
	    latest->cgroup == facts.cgroup)
		return;
	*latest = facts;
	buffer_printf(&value, "%" PRIu64 " %d", ts, tid);
	number_add(&value, facts.known & TASK_PID, facts.pid);
	number_add(&value, facts.known & TASK_UID, facts.uid);
	buffer_printf(&value, " %s", facts.known & TASK_CGROUP ? facts.cgroup : "-");
	dat_notes_add(noter->notes, NOTE_TASK, buffer_text(&value));
}

unsigned int noted_facts(struct arena *arena, struct cursor notes)
{
	string_list values = dat_notes_find(arena, notes, NOTE_FACTS);
	string_list labels = text_split(arena, values.count ? *values.items : "", " ");
	unsigned int facts = 0;

	vector_each(label, &labels)
		if (task_field_find(*label))
			facts |= task_field_find(*label)->offset;
	return facts;
}

/* Moves past a word and its blank. Returns whether that is a number. */
static bool number_take(const char **at, uint64_t *number)
{
	char *end;
	bool is_number;

	*number = strtoull(*at, &end, 10);
	is_number = end != *at;
	*at = text_skip(strchrnul(*at, ' '), " ");
	return is_number;
}

struct map noted_tasks_read(struct arena *arena, struct cursor notes)
{
	string_list values = dat_notes_find(arena, notes, NOTE_TASK);
	struct map tasks = { 0 }, cgroups = { 0 };

	for (size_t i = values.count; i-- > 0;) {
		const char *at = values.items[i];
		struct task_facts facts = { 0 };
		uint64_t since, tid, pid, uid;

		if (!number_take(&at, &since) || !number_take(&at, &tid))
			continue;
		facts.known |= number_take(&at, &pid) ? TASK_PID : 0;
		facts.known |= number_take(&at, &uid) ? TASK_UID : 0;
		facts.known |= *at == '/' ? TASK_CGROUP : 0;
		map_add(arena, &cgroups, at);
		facts = (struct task_facts){ facts.known, (int)pid, (uint32_t)uid,
					     map_get(&cgroups, at) };
		map_put_number(arena, &tasks, tid,
			       arena_init(arena, struct version, since, facts,
					  map_get_number(&tasks, tid)));
	}
	return tasks;
}

struct task_facts noted_task_find(const struct map *tasks, int tid, uint64_t ts)
{
	struct version *version = map_get_number(tasks, tid);

	if (!version || version->since > ts)
		return (struct task_facts){ 0 };
	while (version->next && version->next->since <= ts)
		*version = *version->next;
	return version->facts;
}
