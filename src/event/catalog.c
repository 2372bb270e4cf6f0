#include "ftctl/event/catalog.h"

#include "assembler.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"

struct catalog *catalog_new(struct arena *arena, struct kernel_files *files)
{
	return arena_init(arena, struct catalog, arena, files, event_parser_new(arena));
}

/* Names become paths, so nothing may pass that could leave the events folder. */
static bool part_is_valid(const char *part)
{
	static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				      "0123456789_-*?[]!^";

	return *part && !part[strspn(part, allowed)];
}

struct error *event_name_parse(struct arena *arena, const char *text, struct event_name *name)
{
	const char *trimmed = text_trim(arena, text), *separator = strpbrk(trimmed, ":/.");

	name->system = separator ? arena_strndup(arena, trimmed, separator - trimmed) : "*";
	name->name = separator ? separator + 1 : trimmed;
	if (!part_is_valid(name->system) || !part_is_valid(name->name))
		return error_hint(error_new("'%s' is not the name of an event", trimmed),
				  "write SYSTEM:NAME, such as sched:sched_switch");
	return NULL;
}

const char *event_name_text(struct arena *arena, struct event_name event)
{
	return arena_printf(arena, "%s:%s", event.system, event.name);
}

bool event_name_equal(struct event_name a, struct event_name b)
{
	return text_equal(a.system, b.system) && text_equal(a.name, b.name);
}

static struct error *event_file_read(struct catalog *catalog, struct arena *arena,
				     struct event_name event, const char *file, char **text)
{
	return catalog->files->read(
		catalog->files, arena,
		arena_printf(arena, "events/%s/%s/%s", event.system, event.name, file), text);
}

unsigned int catalog_word_size(struct catalog *catalog)
{
	struct data_model model = DATA_MODEL_DEFAULT;
	char *text;

	if (catalog->word_size)
		return catalog->word_size;
	/* Whoever opens the rings says what is wrong with it. */
	if (!error_drop(catalog->files->read(catalog->files, catalog->arena, "events/header_page",
					     &text)))
		error_drop(word_size_parse(text, &model.word_size));
	return catalog->word_size = model.word_size;
}

bool catalog_has_event(struct catalog *catalog, struct event_name event)
{
	auto_arena struct arena *arena = arena_new();
	char *text;

	return !error_drop(event_file_read(catalog, arena, event, "id", &text));
}

struct error *catalog_events(struct catalog *catalog, struct arena *arena, event_name_list *events)
{
	char *text;

	*events = (event_name_list){ 0 };
	TRY(catalog->files->read(catalog->files, arena, "available_events", &text));
	for (char *line; (line = strsep(&text, "\n"));) {
		const char *system = strsep(&line, ":");

		if (line)
			vector_push(arena, events, (struct event_name){ system, line });
	}
	return NULL;
}

static struct error *absence_error(struct arena *arena, struct event_name pattern,
				   const event_name_list *all)
{
	bool any_system = text_equal(pattern.system, "*");
	const char *wanted = any_system ? pattern.name : event_name_text(arena, pattern);
	struct suggestions suggestions = { .wanted = wanted };
	struct error *error = text_is_glob(wanted) ? error_new("no event matches %s", wanted)
						   : error_new("there is no event %s", wanted);

	vector_each(event, all) {
		const char *full = event_name_text(arena, *event);

		if (text_equal(event->name, pattern.name))
			return error_hint(error, "did you mean %s?", full);
		suggest_offer(&suggestions, any_system ? event->name : full);
	}
	return suggest_hint(error, &suggestions);
}

struct error *catalog_match(struct catalog *catalog, struct event_name pattern,
			    event_name_list *events)
{
	event_name_list all;

	*events = (event_name_list){ 0 };
	if (!text_is_glob(pattern.system) && !text_is_glob(pattern.name) &&
	    catalog_has_event(catalog, pattern)) {
		vector_push(catalog->arena, events, pattern);
		return NULL;
	}
	TRY(catalog_events(catalog, catalog->arena, &all));
	vector_each(event, &all)
		if (text_matches(pattern.system, event->system) &&
		    text_matches(pattern.name, event->name))
			vector_push(catalog->arena, events, *event);
	return events->count ? NULL : absence_error(catalog->arena, pattern, &all);
}

bool catalog_is_probe(struct catalog *catalog, struct event_name event)
{
	auto_arena struct arena *arena = arena_new();
	definition_list definitions;

	error_drop(catalog_definitions(catalog, arena, &definitions));
	return vector_any(definition, &definitions, event_name_equal(definition->event, event));
}

/* Only an eprobe's format has no sure sign, but its print format starts with a blank or is empty.
 */
static bool format_is_dynamic(struct catalog *catalog, struct event_name event, const char *format)
{
	if (format_is_of_probe(event.system, format))
		return true;
	return (strstr(format, "\nprint fmt: \" ") || strstr(format, "\nprint fmt: \"\"")) &&
	       catalog_is_probe(catalog, event);
}

static struct error *type_read(struct catalog *catalog, struct event_name event,
			       struct event_type **type, const struct event_view *view)
{
	auto_arena struct arena *scratch = arena_new();
	char *format;

	TRY(event_file_read(catalog, scratch, event, "format", &format));
	event_parser_model_set(catalog->parser, (struct data_model){ catalog_word_size(catalog) });
	return event_type_parse(catalog->arena, catalog->parser, event.system, format,
				format_is_dynamic(catalog, event, format), view, type);
}

/* The view is applied to the whole. */
static struct error *parts_read(struct catalog *catalog, struct event_name event,
				const struct event_view *view, struct event_type **type,
				struct assembly **assembly)
{
	struct event_type *main, *companion;

	TRY(type_read(catalog, view->parts->main, &main, NULL));
	TRY(type_read(catalog, view->parts->companion, &companion, NULL));
	*type = event_name_equal(event, view->parts->main) ? main : companion;
	*assembly = assembly_make(catalog->arena, view, *type, main, companion);
	event_view_apply(catalog->arena, *type, view);
	return NULL;
}

struct error *catalog_type(struct catalog *catalog, struct event_name event,
			   const struct event_view *view, struct event_type **type)
{
	struct assembly *assembly = NULL;
	struct event_type *copy;

	if (view && view->parts)
		TRY(parts_read(catalog, event, view, type, &assembly));
	else
		TRY(type_read(catalog, event, type, view));
	if (view && !assembly && (view->copies.count || type_has_blocks(*type)))
		assembly = assembly_make(catalog->arena, view, *type, *type, NULL);
	for (size_t i = 0; assembly && i < view->copies.count; i++) {
		TRY(type_read(catalog, view->copies.items[i], &copy, NULL));
		vector_push(catalog->arena, &assembly->ids, (int)copy->id);
	}
	return NULL;
}

struct error *catalog_definitions(struct catalog *catalog, struct arena *arena,
				  definition_list *definitions)
{
	char *text = NULL;

	*definitions = (definition_list){ 0 };
	TRY(error_unless(ENOENT,
			 catalog->files->read(catalog->files, arena, "dynamic_events", &text)));
	for (char *line; (line = strsep(&text, "\n"));) {
		struct definition definition = { .head = strsep(&line, ":") };

		definition.event.system = strsep(&line, "/");
		definition.event.name = strsep(&line, " \t");
		definition.body = line ?: "";
		if (definition.event.name)
			vector_push(arena, definitions, definition);
	}
	return NULL;
}

struct error *catalog_traceable(struct catalog *catalog, const traceable_list **functions)
{
	char *text;

	*functions = &catalog->traceable;
	if (catalog->traceable.count)
		return NULL;
	TRY(catalog->files->read(catalog->files, catalog->arena, "available_filter_functions",
				 &text));
	for (char *line; (line = strsep(&text, "\n"));) {
		struct traceable_function function = { .name = strsep(&line, " ") };

		if (line && *line++ == '[')
			function.module = strsep(&line, "]");
		if (*function.name && !text_after(function.name, "__ftrace_invalid_address"))
			vector_push(catalog->arena, &catalog->traceable, function);
	}
	return NULL;
}

struct error *catalog_table_read(struct catalog *catalog, struct arena *arena, const char *path,
				 const char **text)
{
	*text = "";
	return error_unless(ENOENT,
			    catalog->files->read(catalog->files, arena, path, (char **)text));
}
