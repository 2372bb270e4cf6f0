/*
 * Parses a probe's target, in ftctl's grammar or as a line of the kernel's dynamic_events. It finds
 * only where the fields start and end, and hands the filter to event/filter.h.
 *
 *   kr:ext4:ext4_sync_file retval if retval < 0
 *       kind_kprobe, is_return, module "ext4", name "ext4_sync_file"
 *   p:mine ./app:0x11c2(0x302c) n=%di
 *       kind_uprobe, head "p", defines uprobes/mine, file "./app", file_offset, semaphore
 *
 * The hard part is where a word ends: a path can hold colons, and a C++ name blanks.
 */
#include "ftctl/probe/spec.h"

#include <ctype.h>
#include <unistd.h>

#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/plan/plan.h"
#include "words.h"

#define LENGTH_LIMIT 16384

struct parser {
	struct arena *arena;
	struct probe_spec *spec;
	const char *at;
};

static struct error *syntax_error(const struct parser *parser, const char *expected,
				  const char *example)
{
	const char *source = parser->spec->source;

	return error_hint(error_at(error_new("the probe needs %s here", expected), source,
				   parser->at - source),
			  "for example: %s", example);
}

static const char *text_take(struct parser *parser, const char *end)
{
	const char *text = arena_strndup(parser->arena, parser->at, end - parser->at);

	parser->at = end;
	return text;
}

static const char *quoted_take(struct parser *parser)
{
	const char *open = parser->at;
	const char *close = *open == '"' || *open == '\'' ? strchr(open + 1, *open) : NULL;

	if (!close)
		return NULL;
	parser->at = close + 1;
	return arena_strndup(parser->arena, open + 1, close - open - 1);
}

/* A path can hold blanks and colons, so it ends at the first colon where such a file exists. */
static const char *path_end(struct arena *arena, const char *start)
{
	for (const char *colon = start; (colon = strchr(colon, ':')); colon++)
		if (access(arena_strndup(arena, start, colon - start), F_OK) == 0)
			return colon;
	return strchrnul(start, ':');
}

static struct error *file_parse(struct parser *parser, const char *example)
{
	struct probe_spec *spec = parser->spec;

	spec->file = quoted_take(parser) ?: text_take(parser, path_end(parser->arena, parser->at));
	if (!*spec->file)
		return syntax_error(parser, "a file", example);
	if (*parser->at != ':')
		return syntax_error(parser, "a colon and a place in the file", example);
	parser->at = text_skip_blanks(parser->at + 1);
	return NULL;
}

/* The '>' that closes the '<' at the start, or NULL. That of "->" closes nothing. */
static const char *angle_close(const char *at)
{
	for (int depth = 0; *at; at++) {
		depth += (*at == '<') - (*at == '>' && at[-1] != '-');
		if (!depth)
			return at;
	}
	return NULL;
}

/* A name goes on over the blanks in "f<a, b>(int, char) const" and "<Stack<T> as Pile>::put". */
static const char *name_end(const char *start)
{
	const char *end = word_find(start, BLANKS "<");

	while (*end == '<') {
		bool is_operator = end - start >= 8 && text_after(end - 8, "operator");
		const char *close = is_operator ? NULL : angle_close(end) ?: strchr(end, '>');

		end = word_find(close ?: end + 1, BLANKS "<");
	}
	if (end > start && end[-1] == ')' && text_after(end, " const") &&
	    text_identifier_length(end + 1) == 5)
		end = word_find(end + 1, BLANKS);
	return end;
}

/* NAME[+OFFSET][%return] */
static void function_parse(struct parser *parser)
{
	struct probe_spec *spec = parser->spec;
	const char *quoted = quoted_take(parser) ?: "";
	const char *text = text_take(parser, name_end(parser->at)), *plus;
	const char *entry = text_before(parser->arena, text, "%return");

	spec->is_return |= entry != NULL;
	text = entry ?: text;
	plus = strrchr(text, '+');
	if (plus && number_parse(plus + 1, &spec->offset))
		text = arena_strndup(parser->arena, text, plus - text);
	spec->name = arena_printf(parser->arena, "%s%s", quoted, text);
}

static struct error *word_parse(struct parser *parser, const char *expected, const char *example)
{
	parser->spec->name = text_take(parser, parser->at + strcspn(parser->at, BLANKS));
	return *parser->spec->name ? NULL : syntax_error(parser, expected, example);
}

/* The file's name has a dot, which tells a line in the kernel from MODULE:ADDRESS. */
bool probe_spec_is_line(const struct probe_spec *spec)
{
	const char *colon = strrchr(spec->name, ':');
	uint64_t line;

	if (!colon || !number_parse(colon + 1, &line))
		return false;
	return spec->kind == &kind_uprobe ||
	       (spec->kind == &kind_kprobe && memchr(spec->name, '.', colon - spec->name));
}

/* What follows the prefix: [FILE:]NAME, where a kernel function may have a module in front. */
static struct error *target_parse(struct parser *parser)
{
	struct probe_spec *spec = parser->spec;
	const struct probe_kind *kind = spec->kind;
	const char *colon;

	if (kind->is_user)
		TRY(file_parse(parser, kind->example));
	if (!kind->names_function)
		return word_parse(parser, kind->noun, kind->example);
	function_parse(parser);
	if (!*spec->name)
		return syntax_error(parser, kind->noun, kind->example);
	colon = strchr(spec->name, ':');
	if (kind->is_user || !colon || (probe_spec_is_line(spec) && !strchr(colon + 1, ':')))
		return NULL;
	spec->module = arena_strndup(parser->arena, spec->name, colon - spec->name);
	spec->name = colon + 1;
	return *spec->name ? NULL : syntax_error(parser, kind->noun, "k:ext4:ext4_sync_file");
}

static bool is_event_word(const char *text)
{
	return text_is_identifier(text) && strlen(text) <= EVENT_NAME_MAX;
}

struct error *probe_name_parse(struct arena *arena, const char *text, struct event_name *name)
{
	const char *separator = strpbrk(text, "/:."), *last = separator ? separator + 1 : text;
	char *group = separator ? arena_strndup(arena, text, separator - text) : NULL;

	if ((group && !is_event_word(group)) || ((*last || !group) && !is_event_word(last)))
		return error_hint(error_new("'%s' cannot be the name of a probe", text),
				  "write [GROUP:]NAME, each at most %d letters, digits and _",
				  EVENT_NAME_MAX);
	if (group)
		name->system = group;
	if (*last)
		name->name = last;
	return NULL;
}

/* PATH:OFFSET[%return][(SEMAPHORE)] */
static struct error *file_offset_parse(struct parser *parser)
{
	static const char example[] = "p:name ./app:0x11c2";
	struct probe_spec *spec = parser->spec;
	int64_t number;

	TRY(file_parse(parser, example));
	if (!isdigit((unsigned char)*parser->at) || !number_scan(&parser->at, &number))
		return syntax_error(parser, "a file offset", example);
	spec->file_offset = number;
	for (int part = 0; part < 2; part++) {
		if (text_after(parser->at, "%return")) {
			spec->is_return = true;
			parser->at += strlen("%return");
		} else if (*parser->at == '(') {
			parser->at++;
			if (!number_scan(&parser->at, &number) || *parser->at != ')')
				return syntax_error(parser, "a semaphore's offset and a )",
						    example);
			parser->at++;
			spec->semaphore = number;
		}
	}
	spec->name = arena_printf(parser->arena, "0x%" PRIx64, spec->file_offset);
	return NULL;
}

static struct error *kernel_place_parse(struct parser *parser)
{
	struct probe_spec *spec = parser->spec;

	if (*spec->head == 'e')
		return word_parse(parser, "an event", "e:name sched.sched_switch");
	if (memchr(parser->at, '/', word_find(parser->at, BLANKS) - parser->at)) {
		spec->kind = &kind_uprobe;
		return file_offset_parse(parser);
	}
	spec->kind = &kind_kprobe;
	return target_parse(parser);
}

/* The name that the kernel gives to the event of a line that has none. */
static struct event_name default_name(struct arena *arena, const struct probe_spec *spec)
{
	const char *name = spec->name, *separator = strpbrk(name, "./:");

	if (*spec->head == 'e')
		return (struct event_name){ "eprobes", separator ? separator + 1 : name };
	if (spec->file) {
		const char *base = basename(spec->file);

		name = arena_printf(arena, "p_%.*s_%s", (int)strcspn(base, ".-_"), base, name);
		return (struct event_name){ "uprobes", name };
	}
	if (spec->module)
		name = arena_printf(arena, "%s_%s", spec->module, name);
	if (*spec->head == 'f') {
		name = arena_printf(arena, "%s__%s", name, spec->is_return ? "exit" : "entry");
		return (struct event_name){ "fprobes", name };
	}
	name = arena_printf(arena, "%c_%s_%" PRIu64, spec->is_return ? 'r' : 'p', name,
			    spec->offset);
	return (struct event_name){ "kprobes", name };
}

/* The length of the "p", "r16", "e" or "f" that starts a kernel line, or 0. */
static size_t head_length(const char *text)
{
	size_t length = 1;

	if (!*text || !strchr("pref", *text))
		return 0;
	if (*text == 'r' || *text == 'f')
		length += strspn(text + 1, "0123456789");
	return text[length] && strchr(":" BLANKS, text[length]) ? length : 0;
}

static struct error *kernel_line_parse(struct parser *parser)
{
	struct probe_spec *spec = parser->spec;
	const char *name;

	spec->head = text_take(parser, parser->at + head_length(parser->at));
	spec->is_return = *spec->head == 'r';
	name = text_take(parser, parser->at + strcspn(parser->at, BLANKS));
	parser->at = text_skip_blanks(parser->at);
	if (!*parser->at)
		return syntax_error(parser, "a place", "'p:name vfs_read', or in short k:vfs_read");
	TRY(kernel_place_parse(parser));
	spec->defines = default_name(parser->arena, spec);
	if (!is_event_word(spec->defines.name))
		spec->defines.name =
			text_to_identifier(parser->arena, spec->defines.name, EVENT_NAME_MAX);
	return *name ? probe_name_parse(parser->arena, name + 1, &spec->defines) : NULL;
}

static struct error *start_parse(struct parser *parser)
{
	struct probe_spec *spec = parser->spec;
	const struct prefix *prefix;

	if (text_after(parser->at, "t "))
		return error_hint(
			error_new("ftctl does not take the kernel's lines for tracepoint probes"),
			"read the tracepoint's fields, or paths from them: 't:sched:sched_switch "
			"prev_pid'");
	if (head_length(parser->at))
		return kernel_line_parse(parser);
	prefix = prefix_find(parser->at, &parser->at);
	if (!prefix)
		return target_parse(parser);
	spec->kind = prefix->kind;
	spec->is_return = prefix->is_return;
	parser->at = text_skip_blanks(parser->at);
	if (!prefix->stem)
		return target_parse(parser);
	TRY(word_parse(parser, prefix->description, prefix->example));
	spec->name = arena_printf(parser->arena, "%s%s", prefix->stem, spec->name);
	return NULL;
}

struct error *probe_spec_parse(struct arena *arena, const char *text, struct probe_spec *spec)
{
	struct parser parser = { arena, spec };
	const char *filter;
	char *source;

	if (strlen(text) > LENGTH_LIMIT)
		return error_new("a probe may have at most %d characters", LENGTH_LIMIT);
	source = text_trim(arena, text);
	*spec = (struct probe_spec){ source, &kind_tracepoint };
	parser.at = spec->source;
	TRY(start_parse(&parser));
	if (*parser.at && !strchr(BLANKS, *parser.at))
		return syntax_error(&parser, "a blank", "k:vfs_read count if count > 100");
	filter = word_find_filter(parser.at);
	spec->fields_start = parser.at - spec->source;
	spec->fields_end = filter - spec->source;
	if (*filter)
		TRY(filter_parse(arena, spec->source, spec->fields_end + 2, &spec->filter));
	/* Parts of the rest go to tracefs as they are, where a line break would end the command. */
	for (char *at = source + spec->fields_start; (at = strchr(at, '\n'));)
		*at = ' ';
	return NULL;
}
