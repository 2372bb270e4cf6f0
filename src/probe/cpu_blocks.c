#include "cpu_blocks.h"

#include <unistd.h>

#include "arguments.h"
#include "ftctl/base/text.h"
#include "ftctl/event/annotation.h"

#define CPU_OFFSETS "__per_cpu_offset"
/* Of a definition's line: its head and site, and what a later CPU's names and offsets have more. */
#define HEAD_LENGTH 256
#define ARGUMENT_GROWTH 12

bool field_reads_task(const struct probe_field *field)
{
	const char *root = text_last_part(field->readings->fetch.text ?: "", '(');

	return text_equal(root, TASK_ROOT) || text_after(root, TASK_ROOT ")");
}

static size_t cpu_count(void)
{
	return (size_t)sysconf(_SC_NPROCESSORS_CONF);
}

struct fetch task_of_cpu(struct arena *arena, uint64_t task_offset, size_t cpu)
{
	return fetch_memory(arena, fetch_global(arena, CPU_OFFSETS, (int64_t)cpu * 8),
			    (int64_t)task_offset, false);
}

/* The first block has the fields' own names. Each has a last string of its own. */
static struct error *block_render(const struct probe *probe, size_t site, size_t cpu, size_t block,
				  string_list *arguments)
{
	struct arena *arena = probe->context->arena;
	struct fetch task = task_of_cpu(arena, probe->task_offset, cpu);
	struct probe part = { probe->context, probe->target };
	string_list words;
	const char *text;

	vector_each(entry, &probe->fields) {
		struct probe_field *field;

		if (!field_reads_task(*entry))
			continue;
		field = *vector_push(arena, &part.fields,
				     arena_copy(arena, *entry, sizeof(**entry)));
		field->readings = arena_copy(arena, field->readings,
					     probe->target->sites.count * sizeof(*field->readings));
		field->readings[site].fetch =
			fetch_rebased(arena, field->readings[site].fetch, task);
	}
	TRY(arguments_render(&part, site, false, &text));
	words = text_split(arena, text, " ");
	for (size_t i = 0; i < words.count; i++) {
		const char *word = words.items[i];

		if (block || text_after(word, ANNOTATION_COMM "="))
			word = arena_printf(arena, ANNOTATION_BLOCK "%zu_%zu%s", block, i,
					    strchr(word, '='));
		vector_push(arena, arguments, word);
	}
	return NULL;
}

static size_t cpus_of_copy(size_t copies)
{
	return (cpu_count() + copies - 1) / copies;
}

struct error *site_arguments_render(const struct probe *probe, size_t site, bool names_task,
				    string_list *texts)
{
	struct arena *arena = probe->context->arena;
	string_list block = { 0 };
	struct probe rest = *probe;
	size_t room, used, copies, cpus;
	const char *common;

	rest.fields = (typeof(rest.fields)){ 0 };
	vector_each(field, &probe->fields)
		if (!probe->task_offset || !field_reads_task(*field))
			vector_push(arena, &rest.fields, *field);
	TRY(arguments_render(&rest, site, names_task, &common));
	*texts = strings_of(arena, common);
	if (rest.fields.count == probe->fields.count)
		return NULL;
	TRY(block_render(probe, site, 0, 0, &block));
	assert(block.count);
	room = (FIELD_LIMIT - text_split(arena, common, " ").count) / block.count;
	used = MIN(HEAD_LENGTH + strlen(common), LINE_LENGTH_MAX);
	room = MIN(room, (LINE_LENGTH_MAX - used) / (strlen(text_join(arena, &block, " ")) +
						     ARGUMENT_GROWTH * block.count));
	if (!room)
		return error_new("%s reads too much of the task: the kernel takes %d fetch "
				 "arguments, in a line of %d characters",
				 probe->target->title, FIELD_LIMIT, LINE_LENGTH_MAX);
	copies = (cpu_count() + room - 1) / room;
	cpus = cpus_of_copy(copies);
	texts->count = 0;
	for (size_t copy = 0; copy < copies; copy++) {
		block.count = 0;
		for (size_t i = 0; i < cpus; i++)
			TRY(block_render(probe, site, copy * cpus + i, i, &block));
		strings_printf(arena, texts, "%s %s", common, text_join(arena, &block, " "));
	}
	return NULL;
}

const char *copy_filter(struct arena *arena, size_t index, size_t count)
{
	size_t cpus = cpus_of_copy(count);

	if (count == 1)
		return NULL;
	return arena_printf(arena, "CPU >= %zu && CPU < %zu", index * cpus, (index + 1) * cpus);
}
