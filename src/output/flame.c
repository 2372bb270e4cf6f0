#include "ftctl/output/flame.h"

#include "flame_svg.h"
#include "ftctl/base/escape.h"

void flame_start(struct arena *arena, struct flame *flame, const char *unit)
{
	*flame = (struct flame){ { sizeof(uint64_t) }, .unit = unit };
	dict_defer(arena, &flame->weights);
	buffer_defer(arena, &flame->path);
}

void flame_frame_add(struct flame *flame, const char *name, size_t length)
{
	buffer_add_if(&flame->path, flame->path.length > 0, ";");
	buffer_add_if(&flame->path, !length, "\"\"");
	for (size_t i = 0; i < length; i++) {
		if (name[i] == ';')
			buffer_add_text(&flame->path, "\\x3b");
		else
			buffer_add_char(&flame->path, name[i]);
	}
}

void flame_stack_add(struct flame *flame, struct cursor lines)
{
	while (lines.left) {
		const char *end = lines.at + lines.left - 1,
			   *before = memrchr(lines.at, '\n', lines.left - 1);
		const char *start = before ? before + 1 : lines.at;

		flame_frame_add(flame, start, end - start);
		lines.left = start - lines.at;
	}
}

void flame_text_add(struct flame *flame, const char *text)
{
	auto_buffer struct buffer name = { 0 };

	escape_terminal_text(&name, text);
	flame_frame_add(flame, name.data, name.length);
}

void flame_frames_add(struct flame *flame, const struct stack *stack)
{
	auto_buffer struct buffer lines = { 0 };

	stack_lines_add(&lines, stack);
	flame_stack_add(flame, cursor_over(lines.data, lines.length));
}

void flame_weigh(struct flame *flame, uint64_t weight)
{
	*(uint64_t *)dict_add(&flame->weights, flame->path.data, flame->path.length) += weight;
	flame->path.length = 0;
}

/* Paths with the same first frames must be neighbours, so ';' comes before all else. */
static int path_rank(char c)
{
	return c == ';' ? 0 : (unsigned char)c;
}

static int path_compare(const void *left, const void *right)
{
	struct cursor a = dict_key(*(void *const *)left), b = dict_key(*(void *const *)right);

	for (size_t i = 0; i < a.left && i < b.left; i++)
		if (a.at[i] != b.at[i])
			return path_rank(a.at[i]) - path_rank(b.at[i]);
	return THREE_WAY(a.left, b.left);
}

void flame_print(const struct flame *flame, enum output_format format, const char *remark,
		 struct buffer *out)
{
	auto_arena struct arena *arena = arena_new();
	pointer_list paths = dict_values(&flame->weights, arena);

	vector_sort(&paths, path_compare);
	if (format == FORMAT_SVG) {
		flame_svg_add(out, &paths, flame->unit, remark);
		return;
	}
	vector_each(path, &paths) {
		buffer_add(out, dict_key(*path).at, dict_key(*path).left);
		buffer_printf(out, " %" PRIu64 "\n", *(uint64_t *)*path);
	}
}
