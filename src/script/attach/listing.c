/* Lists probes as scripts spell them. */
#include "ftctl/probe/listing.h"

#include "ftctl/base/escape.h"
#include "ftctl/base/text.h"
#include "ftctl/script/script.h"
#include "points.h"
#include "raw_tracepoints.h"

struct lister {
	struct probe_context *context;
	struct arena *arena;
	enum dialect dialect;
	bool with_fields;
	struct buffer *out;
	struct map listed;
};

/* Returns false if it is listed already. */
static bool name_add(struct lister *lister, const char *name)
{
	if (!map_add(lister->arena, &lister->listed, name))
		return false;
	escape_terminal_text(lister->out, name);
	buffer_add_char(lister->out, '\n');
	return true;
}

static void field_add(struct lister *lister, const char *type, const char *name)
{
	buffer_add_text(lister->out, "    ");
	escape_terminal_text(lister->out, type);
	buffer_add_char(lister->out, ' ');
	escape_terminal_text(lister->out, name);
	buffer_add_char(lister->out, '\n');
}

static struct error *event_fields_add(struct lister *lister, const char *label)
{
	struct probe_description description;

	TRY(probe_describe(lister->context, &(struct listed_probe){ label }, &description));
	vector_each(field, &description.fields)
		field_add(lister, field->type, field->name);
	return NULL;
}

/* Under the names that a block with that provider has for them. */
static void variables_add(struct lister *lister, enum provider provider,
			  const struct target *target)
{
	bool is_numbered = provider == PROVIDER_KPROBE || provider == PROVIDER_USDT;
	const struct site *site = target->sites.items;

	vector_each(variable, &site->variables) {
		const struct type *type = variable->place.type;
		bool is_result = target->is_return && text_equal(variable->name, "retval");
		const char *name = variable->name;

		if (is_result && type && type->kind == TYPE_VOID)
			continue;
		if (!is_result && provider != PROVIDER_FENTRY &&
		    (target->is_return || (!site->is_entry && variable->place.unavailable)))
			continue;
		if (is_numbered && !is_result)
			name = arena_printf(lister->arena, "arg%td",
					    variable - site->variables.items);
		field_add(lister, type ? type_spelling(lister->arena, type) : "?", name);
	}
}

static bool shows_fields(const struct lister *lister, enum provider provider)
{
	return lister->with_fields && provider > PROVIDER_PROFILE &&
	       (provider != PROVIDER_KPROBE || lister->dialect == DIALECT_NEW);
}

/* To resolve a function by its name is to search all symbols for its clones, so this does not. */
static struct error *function_fields_add(struct lister *lister, enum provider provider,
					 const struct probe_spec *pattern,
					 const struct listed_probe *probe)
{
	struct probe_spec spec = *pattern;
	struct lookup lookup = { lister->arena, lister->context, &spec };
	struct target target = { .is_return = spec.is_return };

	spec.module = probe->group;
	TRY(lookup_kernel_sites_add(&lookup, probe->name, &target));
	if (target.sites.count)
		variables_add(lister, provider, &target);
	return NULL;
}

/* A function that cannot be probed, or not at its return, is listed without fields. */
static struct error *fields_add(struct lister *lister, enum provider provider,
				const struct probe_spec *pattern, const struct listed_probe *probe)
{
	struct probe_spec spec;
	target_list targets;

	if (provider == PROVIDER_TRACEPOINT)
		return event_fields_add(lister, probe->probe);
	if (!pattern->file)
		return function_fields_add(lister, provider, pattern, probe);
	TRY(probe_spec_parse(lister->arena, probe->probe, &spec));
	spec.is_return = pattern->is_return;
	if (!error_drop(targets_resolve(lister->context, &spec, &targets)))
		variables_add(lister, provider, targets.items);
	return NULL;
}

static const char *listed_name(const struct lister *lister, const struct point *point,
			       const struct listed_probe *probe)
{
	const char *kind = provider_spelling(point->provider, lister->dialect);
	enum provider provider = point->provider->provider;

	if (lister->dialect != DIALECT_NEW || point->file || provider == PROVIDER_TRACEPOINT)
		return arena_printf(lister->arena, "%s%s", kind, strchr(probe->probe, ':'));
	if (provider == PROVIDER_KPROBE && point->words.count == 1)
		return arena_printf(lister->arena, "%s:%s", kind, probe->name);
	return arena_printf(lister->arena, "%s:%s:%s", kind, probe->group, probe->name);
}

static int raw_compare(const void *left, const void *right)
{
	const struct raw_tracepoint *a = left, *b = right;

	return strcmp(a->module, b->module) ?: strcmp(a->event.name, b->event.name);
}

static struct error *raw_list(struct lister *lister, const struct probe_spec *spec)
{
	raw_tracepoint_list matches;

	TRY(raw_tracepoints_match(lister->context, spec, &matches));
	vector_sort(&matches, raw_compare);
	vector_each(raw, &matches)
		if (name_add(lister, arena_printf(lister->arena, "rawtracepoint:%s:%s", raw->module,
						  raw->event.name)) &&
		    lister->with_fields)
			variables_add(lister, PROVIDER_RAW_TRACEPOINT, &raw->target);
	return NULL;
}

/* A return probe has the same places as one at the entry. */
static struct error *point_list_out(struct lister *lister, struct point point)
{
	enum provider provider = point.provider->provider;
	struct probe_spec spec, entry;
	listed_probe_list probes;

	if (provider == PROVIDER_TRACEPOINT && point.words.count == 1) {
		struct event_name event;

		TRY(event_name_parse(lister->arena, *point.words.items, &event));
		point.words = strings_of(lister->arena, event.system, event.name);
	}
	TRY(point_spec_make(lister->arena, &point, &spec));
	if (provider == PROVIDER_RAW_TRACEPOINT)
		return raw_list(lister, &spec);
	entry = spec;
	entry.is_return = false;
	TRY(probes_list_spec(lister->context, &entry, &probes));
	vector_each(probe, &probes)
		if (name_add(lister, listed_name(lister, &point, probe)) &&
		    shows_fields(lister, provider))
			TRY(fields_add(lister, provider, &spec, probe));
	return NULL;
}

/* "k:", "u:./app" and "t:sched:" mean all that is there. */
static struct error *words_list(struct lister *lister, string_list words)
{
	const struct provider_name *provider = provider_find(*words.items);
	point_list points;

	if (provider && !provider->prefix)
		return error_new("there are no %s probes to list", provider->name);
	if (!*words.items[words.count - 1])
		words.items[words.count - 1] = "*";
	if (words.count == 2 &&
	    (provider ? provider->provider >= PROVIDER_UPROBE : !!strchr(words.items[1], '/')))
		vector_push(lister->arena, &words, "*");
	TRY(points_expand(lister->context, &words, &points));
	vector_each(point, &points) {
		struct error *error = point_list_out(lister, *point);

		if (error && !(point->is_guess && error_is_absence(error)))
			return error;
		error_free(error);
	}
	return NULL;
}

/* 0.17's has events and kernel functions, each with its fields. */
static struct error *kindless_list(struct lister *lister, const char *pattern)
{
	const struct probe_spec function = { .kind = &kind_kprobe, .name = pattern };
	listed_probe_list probes;

	TRY(probes_list(lister->context, pattern, &probes));
	vector_each(probe, &probes) {
		bool is_event = text_equal(probe->kind, kind_tracepoint.name);

		if (name_add(lister, arena_printf(lister->arena, "%s%s", probe->kind,
						  strchr(probe->probe, ':'))) &&
		    lister->with_fields)
			TRY(fields_add(lister, is_event ? PROVIDER_TRACEPOINT : PROVIDER_FENTRY,
				       &function, probe));
	}
	return NULL;
}

/* A pattern with no kind is matched against the kernel's probes, and those of the processes. */
static struct error *pattern_list(struct lister *lister, const char *pattern)
{
	struct arena *arena = lister->arena;
	string_list words = point_words_split(arena, pattern);
	bool is_new = lister->dialect == DIALECT_NEW;
	const char *name = pattern;

	/* A path in quotes may have colons. */
	if (words.count > 2 && *words.items[1] == '"' && strchr(strchr(pattern, '"') + 1, '"')) {
		const char *open = strchr(pattern, '"') + 1, *close = strchr(open, '"');

		words = strings_of(arena, *words.items, arena_strndup(arena, open, close - open),
				   text_skip(close + 1, ":"));
	}
	if (words.count > 1 &&
	    (provider_find(*words.items) || (is_new && text_is_glob(*words.items))))
		return words_list(lister, words);
	if (text_is_identifier(pattern))
		name = arena_printf(arena, "*%s*", pattern);
	if (is_new && words.count == 1)
		TRY(words_list(lister, strings_of(arena, "*", name)));
	else
		TRY(kindless_list(lister, pattern));
	if (words.count > 1 || !lister->context->pids.count)
		return NULL;
	return words_list(lister, strings_of(arena, "u*", "*", name));
}

/* The comma in a C++ name such as "f(int, char)" parts no patterns. */
static const char *pattern_end(const char *at)
{
	bool is_quoted = false;

	for (int depth = 0; *at && (*at != ',' || depth > 0 || is_quoted); at++) {
		is_quoted ^= *at == '"';
		depth += (strchr("(<[", *at) != NULL) - (strchr(")>]", *at) != NULL);
	}
	return at;
}

struct error *script_patterns_list(struct probe_context *context,
				   const struct script_request *request, const char *patterns,
				   struct buffer *out)
{
	struct arena *arena = context->arena;
	struct lister lister = { context, arena, request->dialect, request->verbose, out };
	const char *at = patterns;

	context->reads_no_values = !request->verbose;
	do {
		const char *end = pattern_end(at);
		const char *pattern = text_trim(arena, arena_strndup(arena, at, end - at));

		if (*pattern || !*end)
			TRY(pattern_list(&lister, *pattern ? pattern : "*"));
		at = text_skip_blanks(end + (*end == ','));
	} while (*at);
	return NULL;
}

struct error *script_probes_list(const struct script *script, struct buffer *out)
{
	struct lister lister = { script->context, script->program.arena, script->program.dialect,
				 script->request->verbose, out };

	vector_each(hook, &script->hooks) {
		vector_each(action, &(*hook)->actions) {
			if (hook_is_timer(*hook) || !action->name ||
			    !name_add(&lister, action->name) ||
			    !shows_fields(&lister, action->provider))
				continue;
			if (action->provider == PROVIDER_TRACEPOINT)
				TRY(event_fields_add(&lister, action->name));
			else
				variables_add(&lister, action->provider, (*hook)->target);
		}
	}
	return NULL;
}
