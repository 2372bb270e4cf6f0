#include "points.h"

#include <ctype.h>
#include <strings.h>
#include <unistd.h>

#include "files.h"
#include "ftctl/base/buffer.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "script/syntax/lexer.h"

#define KINDS_OF_KERNEL "fentry kprobe rawtracepoint tracepoint"
#define KINDS_OF_PROGRAMS "uprobe usdt"

static const struct provider_name providers[] = {
	{ "BEGIN", "begin", PROVIDER_BEGIN },
	{ "END", "end", PROVIDER_END },
	{ "self", "self", PROVIDER_SIGNAL },
	{ "interval", "i", PROVIDER_INTERVAL },
	{ "tracepoint", "t", PROVIDER_TRACEPOINT, "t" },
	{ "rawtracepoint", "rt", PROVIDER_RAW_TRACEPOINT, "k" },
	{ "kprobe", "k", PROVIDER_KPROBE, "k" },
	{ "kretprobe", "kr", PROVIDER_KPROBE, "kr", .is_return = true },
	{ "kfunc", "f", PROVIDER_FENTRY, "k", .newer = "fentry" },
	{ "kretfunc", "fr", PROVIDER_FENTRY, "kr", .is_return = true, .newer = "fexit" },
	{ "fentry", "f", PROVIDER_FENTRY, "k" },
	{ "fexit", "fr", PROVIDER_FENTRY, "kr", .is_return = true },
	{ "uprobe", "u", PROVIDER_UPROBE, "u" },
	{ "uretprobe", "ur", PROVIDER_UPROBE, "ur", .is_return = true },
	{ "usdt", "U", PROVIDER_USDT, "usdt" },
	{ "profile", "p", PROVIDER_PROFILE },
	{ "test", "test", .is_idle = true },
	{ "bench", "bench", .is_idle = true },
	{ "hardware", "h", .refusal = "tracefs cannot sample by the processor's counters" },
	{ "software", "s", .refusal = "tracefs cannot sample by perf's counters" },
	{ "watchpoint", "w", .refusal = "tracefs has no watchpoints" },
	{ "asyncwatchpoint", "aw", .refusal = "tracefs has no watchpoints" },
	{ "iter", "it", .refusal = "iterators exist only in eBPF" },
};

/* "u" and "U" differ, so the exact spelling comes first. */
const struct provider_name *provider_find(const char *name)
{
	const struct provider_name *found = NULL;

	for (size_t i = 0; i < ARRAY_COUNT(providers); i++) {
		if (text_equal(name, providers[i].name) || text_equal(name, providers[i].alias))
			return &providers[i];
		if (!found &&
		    (!strcasecmp(name, providers[i].name) || !strcasecmp(name, providers[i].alias)))
			found = &providers[i];
	}
	return found;
}

const char *provider_spelling(const struct provider_name *provider, enum dialect dialect)
{
	return dialect == DIALECT_NEW && provider->newer ? provider->newer : provider->name;
}

string_list point_words_split(struct arena *arena, const char *text)
{
	string_list words = { 0 };

	for (char *rest = arena_strdup(arena, text); rest;)
		vector_push(arena, &words, strsep(&rest, ":"));
	return words;
}

/* A "$" and a number for which there is no parameter may be part of a symbol. */
static const char *parameters_bind(struct arena *arena, const char *word,
				   const string_list *parameters)
{
	auto_buffer struct buffer text = { 0 };

	while (*word) {
		char *end = NULL;
		uint64_t number = 0;

		if (*word == '$' && isdigit((unsigned char)word[1]))
			number = strtoull(word + 1, &end, 10);
		if (number && number <= parameters->count) {
			buffer_add_text(&text, parameters->items[number - 1]);
			word = end;
		} else {
			buffer_add_char(&text, *word++);
		}
	}
	return arena_strdup(arena, buffer_text(&text));
}

/* A parameter can stand for several words, unless it is the path of a file. */
string_list point_words_bind(struct arena *arena, const string_list *words,
			     const string_list *parameters)
{
	string_list bound = { 0 };

	vector_each(word, words) {
		const char *text = parameters_bind(arena, *word, parameters);
		string_list parts = point_words_split(arena, text);

		if (text_equal(text, *word) || (bound.count == 1 && access(text, F_OK) == 0))
			parts = strings_of(arena, text);
		vector_each(part, &parts)
			vector_push(arena, &bound, *part);
	}
	assert(bound.count);
	*bound.items = text_last_part(*bound.items, '=');
	return bound;
}

/* "./app@main.c" and "12" are the file "./app", and the words "main.c" and "12". */
static void source_file_split(struct arena *arena, struct point *point)
{
	const char *sign = strrchr(point->file, '@');
	string_list words = { 0 };
	uint64_t line;

	if (!sign || !point->words.count || !number_parse(*point->words.items, &line) ||
	    access(point->file, F_OK) == 0)
		return;
	point->file = arena_strndup(arena, point->file, sign - point->file);
	vector_push(arena, &words, sign + 1);
	vector_each(word, &point->words)
		vector_push(arena, &words, *word);
	point->words = words;
}

static void file_take(struct probe_context *context, struct point *point)
{
	bool is_usdt = point->provider->provider == PROVIDER_USDT;

	/* With a process to look in, a USDT probe's name is enough. */
	point->file = "*";
	if (is_usdt && point->words.count == 1 && (context->pids.count || context->command.count))
		return;
	if (**point->words.items)
		point->file = *point->words.items;
	point->words = strings_after_first(&point->words);
	point->is_cpp =
		!is_usdt && point->words.count > 1 && text_equal(*point->words.items, "cpp");
	if (point->is_cpp || (is_usdt && point->words.count > 1 && !**point->words.items))
		point->words = strings_after_first(&point->words);
	else if (!is_usdt)
		source_file_split(context->arena, point);
}

static struct error *point_add(struct probe_context *context, struct point point,
			       point_list *points)
{
	enum provider provider = point.provider->provider;
	string_list files;

	if (point.provider->refusal)
		return error_new("%s probes cannot be run: %s", point.provider->name,
				 point.provider->refusal);
	if (provider == PROVIDER_FENTRY && point.words.count > 1 &&
	    text_equal(*point.words.items, "bpf"))
		return error_new("tracefs cannot probe an eBPF program");
	if (provider >= PROVIDER_UPROBE && point.words.count)
		file_take(context, &point);
	/* The kind usdt has a "*" of its own, with one event for a probe that several files have.
	 */
	if (!point.file || !point.words.count || !file_is_pattern(point.file) ||
	    (provider == PROVIDER_USDT && context->pids.count && text_equal(point.file, "*"))) {
		vector_push(context->arena, points, point);
		return NULL;
	}
	TRY(files_match(context, point.file, provider == PROVIDER_USDT, &files));
	point.is_guess = true;
	vector_each(file, &files) {
		point.file = *file;
		vector_push(context->arena, points, point);
	}
	return NULL;
}

/* The kinds of programs are meant where a path follows, or where no other kind matches. */
static string_list kinds_match(struct arena *arena, const string_list *words)
{
	string_list kinds = text_split(arena, KINDS_OF_KERNEL, " "), matches = { 0 };

	if ((words->count > 1 && strchr(words->items[1], '/')) ||
	    !vector_any(kind, &kinds, text_matches(*words->items, *kind)))
		kinds = text_split(arena, KINDS_OF_PROGRAMS, " ");
	vector_each(kind, &kinds)
		if (text_matches(*words->items, *kind))
			vector_push(arena, &matches, *kind);
	return matches;
}

static returns_error struct error *unknown_kind_error(struct arena *arena, const char *word)
{
	string_list names = { 0 };

	for (size_t i = 0; i < ARRAY_COUNT(providers); i++)
		if (!providers[i].refusal && !providers[i].is_idle)
			vector_push(arena, &names, providers[i].name);
	return suggest_among(error_new("there is no kind of probe %s", word), word, &names,
			     "kinds");
}

struct error *points_expand(struct probe_context *context, const string_list *words,
			    point_list *points)
{
	struct point point = { provider_find(*words->items), .words = strings_after_first(words) };
	string_list kinds;

	*points = (point_list){ 0 };
	if (point.provider)
		return point_add(context, point, points);
	kinds = kinds_match(context->arena, words);
	if (!kinds.count)
		return unknown_kind_error(context->arena, *words->items);
	vector_each(kind, &kinds) {
		struct point own = { provider_find(*kind), .words = point.words, .is_guess = true };

		if (own.provider->provider == PROVIDER_TRACEPOINT && own.words.count == 1)
			own.words = strings_of(context->arena, "*", *own.words.items);
		TRY(point_add(context, own, points));
	}
	return NULL;
}

static returns_error struct error *spelling_error(const struct provider_name *provider)
{
	const char *rest = "FUNCTION";

	if (provider->provider == PROVIDER_TRACEPOINT)
		rest = "SYSTEM:NAME";
	else if (provider->provider == PROVIDER_RAW_TRACEPOINT)
		rest = "NAME";
	else if (provider->provider >= PROVIDER_UPROBE)
		rest = "FILE:NAME";
	return error_new("a %s is written as %s:%s", provider->name, provider->name, rest);
}

/* FILE:LINE:COLUMN */
static bool column_take(string_list *words, uint64_t *column)
{
	uint64_t line;

	if (words->count != 3 || !number_parse(words->items[1], &line) ||
	    !number_parse(words->items[2], column))
		return false;
	words->count--;
	return true;
}

struct error *point_spec_make(struct arena *arena, const struct point *point,
			      struct probe_spec *spec)
{
	const struct provider_name *provider = point->provider;
	string_list words = point->words;
	uint64_t column = 0;
	const char *name;

	if (provider->provider == PROVIDER_UPROBE && column_take(&words, &column) &&
	    (!column || column > INT32_MAX))
		return error_new("a line has no column %" PRIu64 ": they count from 1", column);
	name = text_join(arena, &words, ":");
	if (!*name ||
	    (provider->provider == PROVIDER_TRACEPOINT && words.count != 2 && !text_is_glob(name)))
		return spelling_error(provider);
	TRY(probe_spec_parse(
		arena,
		arena_printf(arena, "%s:%s%s", provider->prefix, point->file ? "\"/\":" : "", name),
		spec));
	if (spec->source[spec->fields_start])
		return error_new("'%s' is not the name of a probe", name);
	spec->file = point->file;
	spec->column = (unsigned int)column;
	return NULL;
}

struct error *point_period_parse(struct arena *arena, const string_list *words, uint64_t *ns)
{
	const char *time;
	uint64_t rate;

	if (words->count != 1 && words->count != 2)
		return error_new("an interval is written as interval:s:5 or interval:5s");
	if (words->count == 2 && text_equal(words->items[0], "hz")) {
		if (!literal_parse(arena, words->items[1], &rate) || !rate || rate > NS_PER_SECOND)
			TRY(number_parse_count(words->items[1], NS_PER_SECOND, &rate));
		*ns = NS_PER_SECOND / rate;
		return NULL;
	}
	time = words->items[words->count - 1];
	if (words->count == 2)
		time = arena_printf(arena, "%s%s", time, words->items[0]);
	if (literal_parse(arena, time, ns) || number_parse(time, ns))
		return NULL;
	return number_parse_duration(time, ns);
}
