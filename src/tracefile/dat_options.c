/* The options of a trace.dat file: where each CPU's pages are, what its times mean, and notes. */
#include "dat_parser.h"
#include "ftctl/base/map.h"
#include "ftctl/base/text.h"
#include "ftctl/event/clock.h"

#define RING_LIMIT 65536
#define INSTANCE_LIMIT 1024
#define CLOCKS_SIZE_MAX 1024
#define SHIFT_INTERPOLATES 1

static void ring_take(struct parser *parser, struct cursor *in, struct dat_ring ring)
{
	ring.offset = number_take(parser, in, 8);
	ring.size = number_take(parser, in, 8);
	in->failed |= ring.page_size < 64 || ring.page_size > DAT_PAGE_SIZE_MAX || ring.cpu < 0 ||
		      ring.cpu >= CPU_LIMIT;
	if (!in->failed && ring.size &&
	    limit_holds(parser, parser->header->rings.count + 1, RING_LIMIT, "buffers"))
		vector_push(parser->arena, &parser->header->rings, ring);
}

/* The text of trace_clock follows the list, or else padding. */
void dat_old_rings_take(struct parser *parser, struct cursor *in, const char *instance)
{
	const char *kind = name_take(parser, in);
	struct dat_ring ring = { instance, .page_size = parser->header->page_size };
	struct cursor after = *in, clocks;

	if (text_after(kind, "latency"))
		parser->refusal = "it holds a latency tracer's text, and no events";
	in->failed |= !text_equal(kind, "flyrecord");
	dat_bytes_take(&after, UINT64_C(16) * parser->cpu_count);
	clocks = block_take(parser, &after, 8);
	if (clocks.left < CLOCKS_SIZE_MAX)
		ring.clock = clock_chosen(parser->arena,
					  arena_strndup(parser->arena, clocks.at, clocks.left));
	for (; (uint32_t)ring.cpu < parser->cpu_count && !in->failed; ring.cpu++)
		ring_take(parser, in, ring);
}

static void buffer_take(struct parser *parser, struct cursor *in)
{
	uint64_t offset = number_take(parser, in, 8);
	struct cursor data = file_window_at(&parser->elsewhere, offset);
	struct dat_ring ring = { name_take(parser, in) };
	size_t rings_before = parser->header->rings.count;

	if (!limit_holds(parser, ++parser->instance_count, INSTANCE_LIMIT, "instances"))
		return;
	if (!parser->is_version_7) {
		dat_old_rings_take(parser, &data, ring.instance);
		if (data.failed)
			parser->header->damage = arena_printf(
				parser->arena, "the instance %s is missing", ring.instance);
		return;
	}
	parser->listed_section = offset;
	parser->header->clock = ring.clock = name_take(parser, in);
	ring.page_size = number_take(parser, in, 4);
	cursor_take(&data, 2);
	ring.is_compressed = number_take(parser, &data, 2) & SECTION_COMPRESSED;
	for (uint32_t count = number_take(parser, in, 4); count && !in->failed; count--) {
		ring.cpu = (int)number_take(parser, in, 4);
		ring_take(parser, in, ring);
	}
	/* None of it can be trusted. trace-cmd 3.1.6 writes such a list when it converts a file of
	 * the other byte order. */
	if (data.failed && in->failed)
		parser->header->rings.count = rings_before;
}

/* A count, and then that many times, offsets and scalings. */
static correction_list corrections_take(struct parser *parser, struct cursor *in)
{
	uint64_t count = number_take(parser, in, 4);
	correction_list list = { 0 };

	in->failed |= count > in->left / 24;
	while (list.count < count && !in->failed)
		vector_push(parser->arena, &list,
			    (struct time_correction){ number_take(parser, in, 8) });
	vector_each(correction, &list)
		correction->offset = (int64_t)number_take(parser, in, 8);
	vector_each(correction, &list)
		correction->scaling = number_take(parser, in, 8);
	return list;
}

static int correction_compare(const void *a, const void *b)
{
	return THREE_WAY(((const struct time_correction *)a)->time,
			 ((const struct time_correction *)b)->time);
}

/* Later versions of trace-cmd add the bits of each scaling's fraction, after all CPUs. */
static void time_shift_take(struct parser *parser, struct cursor *in)
{
	struct dat_time *time = &parser->header->time;
	uint64_t cpu_count;

	cursor_take(in, 8);
	time->interpolates = number_take(parser, in, 4) & SHIFT_INTERPOLATES;
	cpu_count = number_take(parser, in, 4);
	in->failed |= cpu_count > CPU_LIMIT;
	for (time->corrections.count = 0; time->corrections.count < cpu_count && !in->failed;)
		vector_push(parser->arena, &time->corrections, corrections_take(parser, in));
	vector_each(list, &time->corrections) {
		vector_each(correction, list)
			correction->fraction_bits = in->left ? number_take(parser, in, 8) % 64 : 0;
		vector_sort(list, correction_compare);
	}
	if (!in->failed)
		return;
	time->corrections.count = 0;
	parser->header->damage =
		"its option TIME_SHIFT cannot be read, so the times are not shifted";
	in->failed = false;
}

void dat_notes_take(struct parser *parser, const struct cursor *in)
{
	if (!parser->is_unpacked || limit_holds(parser, howmany(in->left, 1 << 20),
						PACKED_NOTES_SIZE_MAX >> 20, "MiB of notes"))
		parser->header->notes =
			cursor_over(arena_copy(parser->arena, in->at, in->left), in->left);
}

/*
 * `trace-cmd extract -B` gives each instance the name of the top level's clock. But the statistics
 * are the kernel's own, and there a time has a point only if the clock counts nanoseconds:
 *
 *   Buffer: disk
 *   CPU: 0 ... now ts: 5
 */
void dat_instance_clocks_correct(struct parser *parser)
{
	struct map nows = { 0 };
	const char *instance = NULL;

	vector_each(text, &parser->header->statistics) {
		const char *name = text_after(text_skip_blanks(*text), "Buffer: ");
		const char *now = strstr(*text, "\nnow ts:");

		if (name)
			instance = arena_strndup(parser->arena, name, strcspn(name, "\n"));
		if (instance && now)
			map_put(parser->arena, &nows, instance, now + 1);
	}
	vector_each(ring, &parser->header->rings) {
		const char *now = map_get(&nows, ring->instance);
		bool counts_ticks = now && now[strcspn(now, ".\n")] != '.';

		if (now && counts_ticks != clock_counts_ticks(ring->clock))
			ring->clock = counts_ticks ? "(unnamed)" : "";
	}
}

static void option_take(struct parser *parser, struct cursor *in, enum dat_option id)
{
	struct dat_header *header = parser->header;
	auto_free char *text = memory_new(in->left + 1);

	memcpy(text, in->at, in->left);
	switch (id) {
	case OPTION_DATE:
	case OPTION_OFFSET:
		header->time.offset =
			(int64_t)(header->time.offset +
				  strtoull(text, NULL, 0) * (id == OPTION_DATE ? 1000 : 1));
		break;
	case OPTION_STATISTICS:
		if (limit_holds(parser, header->statistics.count + 1, RING_LIMIT, "buffers"))
			vector_push(parser->arena, &header->statistics,
				    arena_strdup(parser->arena, text));
		break;
	case OPTION_BUFFER:
		buffer_take(parser, in);
		break;
	case OPTION_CLOCK:
		parser->clock = clock_chosen(parser->arena, text);
		break;
	case OPTION_TIME_SHIFT:
		time_shift_take(parser, in);
		break;
	case OPTION_TICKS:
		header->time.multiplier = number_take(parser, in, 4);
		header->time.shift = number_take(parser, in, 4) % 64;
		break;
	case OPTION_TEXT_BUFFER:
		parser->refusal = "it holds a latency tracer's text, and no events";
		break;
	case OPTION_FTCTL_NOTES:
		dat_notes_take(parser, in);
		break;
	default:
		break;
	}
}

void dat_options_take(struct parser *parser, struct cursor *in)
{
	for (enum dat_option id;
	     (id = (enum dat_option)number_take(parser, in, 2)) != OPTION_DONE && !in->failed &&
	     !parser->refusal;) {
		struct cursor option = block_take(parser, in, 4);

		if (!option.failed)
			option_take(parser, &option, id);
		in->failed |= option.failed;
	}
}
