/*
 * Draws sorted paths in one pass. A box stays open for as long as the paths start with its frames,
 * and is drawn when it closes, as only then is its width known:
 *
 *   sh;read 2      opens sh and read, at 0
 *   sh;write 1     closes read, 2 wide, and opens write at 2
 *   the end        closes write, 1 wide, and sh, 3 wide
 */
#include "flame_svg.h"

#define WIDTH 1200
#define MARGIN 10
#define ROW 17
#define TOP 56
#define LEAST_SHARE 0.00005

/*
 * Each box is an inner <svg>, which clips its label where scripts do not run. A click zooms by
 * moving the boxes. A letter is 7.3 wide.
 */
static const char script[] =
	"<script>\n"
	"const boxes = [...document.querySelectorAll('svg svg')].map(e =>\n"
	"  ({e, x: +e.getAttribute('x'), w: +e.getAttribute('width'), name: "
	"[...e.lastChild.textContent]}));\n"
	"const zoom = to => {\n"
	"  const at = v => 10 + 1180 * Math.min(1, Math.max(0, (v - to.x) / to.w));\n"
	"  for (const b of boxes) {\n"
	"    const width = at(b.x + b.w) - at(b.x), room = Math.floor((width - 4) / 7.3);\n"
	"    b.e.setAttribute('x', at(b.x));\n"
	"    b.e.setAttribute('width', width);\n"
	"    b.e.lastChild.textContent = room >= b.name.length ? b.name.join('')\n"
	"      : room > 2 ? b.name.slice(0, room - 1).join('') + '\\u2026' : '';\n"
	"  }\n"
	"};\n"
	"for (const to of boxes) to.e.onclick = () => zoom(to);\n"
	"zoom({x: 10, w: 1180});\n"
	"</script>\n";

struct box {
	struct cursor name;
	uint64_t start;
};

struct drawing {
	struct buffer *out;
	const char *unit;
	uint64_t total, done;
	size_t rows;
	VECTOR(struct box) open;
};

/* XML has no place for U+FFFE and U+FFFF either. */
static void xml_add(struct buffer *out, struct cursor text)
{
	for (size_t i = 0; i < text.left; i++) {
		if (strchr("<>&\"'", text.at[i])) {
			buffer_printf(out, "&#%d;", text.at[i]);
		} else if (text.left - i >= 3 && !memcmp(text.at + i, "\xef\xbf", 2) &&
			   (text.at[i + 2] | 1) == '\xbf') {
			buffer_add_text(out, "&#xfffd;");
			i += 2;
		} else {
			buffer_add_char(out, text.at[i]);
		}
	}
}

/* The same name always has the same warm colour. */
static unsigned int shade_of(struct cursor name)
{
	unsigned int shade = 0;

	for (size_t i = 0; i < name.left; i++)
		shade = shade * 31 + (unsigned char)name.at[i];
	return shade;
}

static void box_close(struct drawing *drawing)
{
	const struct box *box = &drawing->open.items[--drawing->open.count];
	uint64_t weight = drawing->done - box->start;
	double total = (double)(drawing->total ?: 1), share = (double)weight / total;
	unsigned int shade = shade_of(box->name);
	struct buffer *out = drawing->out;

	if (share < LEAST_SHARE && drawing->open.count)
		return;
	buffer_printf(out, "<svg x=\"%.3f\" y=\"%zu\" width=\"%.3f\" height=\"%d\"><title>",
		      MARGIN + (WIDTH - 2 * MARGIN) * (double)box->start / total,
		      TOP + ROW * (drawing->rows - 1 - drawing->open.count),
		      (WIDTH - 2 * MARGIN) * share, ROW - 1);
	xml_add(out, box->name);
	buffer_printf(out, ": %" PRIu64 " ", weight);
	xml_add(out, cursor_over(drawing->unit, strlen(drawing->unit)));
	buffer_printf(out,
		      ", %.2f%%</title><rect width=\"100%%\" height=\"100%%\" "
		      "fill=\"hsl(%u,85%%,%u%%)\"/>"
		      "<text x=\"3\" y=\"12\">",
		      100 * share, 8 + shade % 42, 58 + shade / 42 % 14);
	xml_add(out, box->name);
	buffer_add_text(out, "</text></svg>\n");
}

static void path_draw(struct arena *arena, struct drawing *drawing, struct cursor path)
{
	size_t depth = 1;

	for (; path.left; depth++) {
		const char *end = memchr(path.at, ';', path.left);
		struct cursor name =
			cursor_over(path.at, end ? (size_t)(end - path.at) : path.left);
		const struct cursor *same =
			depth < drawing->open.count ? &drawing->open.items[depth].name : NULL;

		cursor_take(&path, end ? name.left + 1 : name.left);
		if (same && same->left == name.left && !memcmp(same->at, name.at, name.left))
			continue;
		while (drawing->open.count > depth)
			box_close(drawing);
		vector_push(arena, &drawing->open, (struct box){ name, drawing->done });
	}
	while (drawing->open.count > depth)
		box_close(drawing);
}

void flame_svg_add(struct buffer *out, const pointer_list *paths, const char *unit,
		   const char *remark)
{
	auto_arena struct arena *arena = arena_new();
	struct drawing drawing = { out, unit, .rows = 1 };
	size_t height;

	vector_each(path, paths) {
		struct cursor text = dict_key(*path);
		size_t rows = 2;

		for (size_t i = 0; i < text.left; i++)
			if (text.at[i] == ';')
				rows++;
		drawing.rows = MAX(drawing.rows, rows);
		drawing.total += *(uint64_t *)*path;
	}
	height = TOP + ROW * drawing.rows + MARGIN;
	buffer_printf(out,
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
		      "font-family=\"monospace\" font-size=\"12\">\n"
		      "<style>svg svg { cursor: pointer } rect { stroke: white }</style>\n"
		      "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
		      "<text x=\"%d\" y=\"24\" font-size=\"16\">Flame graph of %" PRIu64 " ",
		      WIDTH, height, MARGIN, drawing.total);
	xml_add(out, cursor_over(unit, strlen(unit)));
	buffer_printf(out,
		      "</text>\n<text x=\"%d\" y=\"42\">Click a box to zoom in, and the lowest to "
		      "zoom out. %s</text>\n",
		      MARGIN, remark ?: "");
	vector_push(arena, &drawing.open, (struct box){ cursor_over("all", 3) });
	vector_each(path, paths) {
		path_draw(arena, &drawing, dict_key(*path));
		drawing.done += *(uint64_t *)*path;
	}
	while (drawing.open.count)
		box_close(&drawing);
	buffer_printf(out, "%s</svg>\n", script);
}
