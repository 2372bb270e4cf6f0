/* Writes the header of a trace.dat file, in version 6, which every trace-cmd reads. */

#include "dat_private.h"
#include "ftctl/base/text.h"

static void number_add(struct buffer *out, uint64_t value, size_t size)
{
	buffer_add(out, &value, size);
}

static void name_add(struct buffer *out, const char *name)
{
	buffer_add(out, name, strlen(name) + 1);
}

static void text_add(struct buffer *out, const char *text, size_t length_size)
{
	number_add(out, strlen(text), length_size);
	buffer_add_text(out, text);
}

static void option_add(struct buffer *out, enum dat_option id, const char *data, size_t size)
{
	number_add(out, id, 2);
	number_add(out, size, 4);
	buffer_add(out, size ? data : "", size);
}

static void formats_add(struct buffer *out, const struct dat_header *header, const char *system)
{
	size_t count = 0;

	vector_each(format, &header->formats)
		if (text_equal(format->system, system))
			count++;
	number_add(out, count, 4);
	vector_each(format, &header->formats)
		if (text_equal(format->system, system))
			text_add(out, format->text, 8);
}

static void systems_add(struct arena *arena, struct buffer *out, const struct dat_header *header)
{
	string_list systems = { 0 };

	vector_each(format, &header->formats)
		if (!text_equal(format->system, "ftrace") && !text_listed(&systems, format->system))
			vector_push(arena, &systems, format->system);
	formats_add(out, header, "ftrace");
	number_add(out, systems.count, 4);
	vector_each(system, &systems) {
		name_add(out, *system);
		formats_add(out, header, *system);
	}
}

/* The table has a row for every CPU up to the last, and the rings are in order of CPU. */
static void rings_add(struct buffer *out, struct dat_header *header, size_t cpu_count)
{
	uint64_t offset = roundup(out->length + 16 * cpu_count + 8 + strlen(header->clock),
				  header->page_size);
	uint64_t start = offset;
	struct dat_ring *ring = header->rings.items;

	for (size_t cpu = 0; cpu < cpu_count; cpu++) {
		bool is_present = (size_t)ring->cpu == cpu;

		number_add(out, offset, 8);
		number_add(out, is_present ? ring->size : 0, 8);
		if (is_present) {
			ring->offset = offset;
			offset += ring++->size;
		}
	}
	text_add(out, header->clock, 8);
	buffer_add_repeated(out, '\0', start - out->length);
}

/* A name can hold a line break, and trace-cmd stops at a line without an id and a name. */
static const char *task_names_clean(struct arena *arena, const char *text)
{
	string_list lines = text_split(arena, text, "\n");
	auto_buffer struct buffer kept = { 0 };

	vector_each(line, &lines) {
		const char *name = *line + strspn(*line, "0123456789");

		if (name > *line && *name == ' ' && *text_skip_blanks(name))
			buffer_printf(&kept, "%s\n", *line);
	}
	return arena_strdup(arena, buffer_text(&kept));
}

void dat_header_write(struct arena *arena, struct dat_header *header, struct buffer *out)
{
	size_t cpu_count;

	assert(header->rings.count);
	cpu_count = header->rings.items[header->rings.count - 1].cpu + 1;
	name_add(out, DAT_MAGIC "6");
	number_add(out, 0, 1);
	number_add(out, header->model.word_size, 1);
	number_add(out, header->page_size, 4);
	name_add(out, "header_page");
	text_add(out, header->header_page, 8);
	name_add(out, "header_event");
	text_add(out, header->header_event, 8);
	systems_add(arena, out, header);
	text_add(out, header->symbols, 4);
	text_add(out, header->constants, 4);
	text_add(out, task_names_clean(arena, header->task_names), 8);
	number_add(out, cpu_count, 4);
	name_add(out, "options  ");
	vector_each(text, &header->statistics)
		option_add(out, OPTION_STATISTICS, *text, strlen(*text) + 1);
	option_add(out, OPTION_CLOCK, "", 0);
	option_add(out, OPTION_FTCTL_NOTES, header->notes.at, header->notes.left);
	number_add(out, OPTION_DONE, 2);
	name_add(out, "flyrecord");
	rings_add(out, header, cpu_count);
}
