#include "attach.h"

#include "entry_arguments.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/lookup.h"
#include "ftctl/request/tick.h"

#define PERIOD_MIN_NS (NS_PER_MS / 10)

static const struct provider_name providers[] = {
	{ "BEGIN", "begin", PROVIDER_BEGIN },
	{ "END", "end", PROVIDER_END },
	{ "interval", "i", PROVIDER_INTERVAL },
	{ "tracepoint", "t", PROVIDER_TRACEPOINT, "t" },
	{ "kprobe", "k", PROVIDER_KPROBE, "k" },
	{ "kretprobe", "kr", PROVIDER_KPROBE, "kr" },
	{ "kfunc", "f", PROVIDER_FENTRY, "k" },
	{ "kretfunc", "fr", PROVIDER_FENTRY, "kr" },
	{ "fentry", "f", PROVIDER_FENTRY, "k" },
	{ "fexit", "fr", PROVIDER_FENTRY, "kr" },
	{ "uprobe", "u", PROVIDER_UPROBE, "u" },
	{ "uretprobe", "ur", PROVIDER_UPROBE, "ur" },
	{ "usdt", "U", PROVIDER_USDT, "usdt" },
	{ "profile", "p", PROVIDER_PROFILE },
	{ "hardware", "h", .refusal = "tracefs cannot sample by the processor's counters" },
	{ "software", "s", .refusal = "tracefs cannot sample by perf's counters" },
	{ "watchpoint", "w", .refusal = "tracefs has no watchpoints" },
	{ "asyncwatchpoint", "aw", .refusal = "tracefs has no watchpoints" },
	{ "iter", "it", .refusal = "iterators exist only in eBPF" },
	{ "rawtracepoint", "rt",
	  .refusal = "tracefs gives only a tracepoint's fields: use tracepoint:" },
	{ "self", "self", .refusal = "ftctl takes no signals for a script" },
};

struct attacher {
	struct script *script;
	struct arena *arena;
	const struct probe_block *block;
	const struct attach_point *point;
	const struct provider_name *provider;
	struct map hooks; /* by place */
	bool needs_calls; /* of a program's functions, so their other copies do not serve */
};

const struct provider_name *provider_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_COUNT(providers); i++)
		if (text_equal(name, providers[i].name) || text_equal(name, providers[i].alias))
			return &providers[i];
	return NULL;
}

static struct hook *hook_find(struct attacher *attacher, const char *place, enum provider provider,
			      struct target *target)
{
	struct hook *hook = map_get(&attacher->hooks, place);

	if (!hook) {
		hook = arena_init(attacher->arena, struct hook, provider, target);
		vector_push(attacher->arena, &attacher->script->hooks, hook);
		map_put(attacher->arena, &attacher->hooks, place, hook);
	}
	return hook;
}

/* A list may name one place twice, and the block still runs once there. */
static struct action *action_add(struct attacher *attacher, struct hook *hook, const char *name,
				 struct probe_block block)
{
	if (hook->actions.count &&
	    hook->actions.items[hook->actions.count - 1].written.body == block.body)
		return NULL;
	attacher->script->attached += name != NULL;
	return vector_push(
		attacher->arena, &hook->actions,
		(struct action){ attacher->provider->provider, name, attacher->point->at, block });
}

/* "interval:s:5", "interval:hz:99", "interval:500ms". A bare number is in nanoseconds. */
static struct error *period_parse(struct arena *arena, const string_list *words, uint64_t *ns)
{
	uint64_t number;

	if (words->count != 2 && words->count != 3)
		return error_new("an interval is written as interval:s:5 or interval:5s");
	if (words->count == 3 && text_equal(words->items[1], "hz")) {
		TRY(number_parse_count(words->items[2], NS_PER_SECOND, &number));
		*ns = NS_PER_SECOND / number;
	} else if (words->count == 3) {
		TRY(number_parse_duration(
			arena_printf(arena, "%s%s", words->items[2], words->items[1]), ns));
	} else if (!number_parse(words->items[1], ns)) {
		TRY(number_parse_duration(words->items[1], ns));
	}
	return NULL;
}

static struct error *timer_attach(struct attacher *attacher, const string_list *words)
{
	enum provider provider = attacher->provider->provider;
	struct hook *hook;
	uint64_t ns = 0;

	if (provider == PROVIDER_INTERVAL)
		TRY(period_parse(attacher->arena, words, &ns));
	else if (words->count > 1)
		return error_new("nothing can follow %s", *words->items);
	if (provider == PROVIDER_INTERVAL && ns < PERIOD_MIN_NS)
		return error_new("an interval must be at least 100us");
	hook = hook_find(attacher,
			 arena_printf(attacher->arena, "%s %" PRIu64, attacher->provider->name, ns),
			 provider, NULL);
	hook->period_ns = ns;
	action_add(attacher, hook, text_join(attacher->arena, words, ":"), *attacher->block);
	return NULL;
}

/* Every rate up to the tick's own is had by leaving ticks out. */
static struct error *profile_attach(struct attacher *attacher, const string_list *words)
{
	struct arena *arena = attacher->arena;
	uint64_t rate = tick_rate(), ns;
	struct probe_spec spec;
	struct target *target;
	struct hook *hook;

	if (words->count != 2 && words->count != 3)
		return error_new("a profile is written as profile:hz:99 or profile:ms:10");
	TRY(period_parse(arena, words, &ns));
	if (ns < NS_PER_SECOND / rate)
		return error_hint(
			error_new("%s is faster than this kernel's tick, by which ftctl samples",
				  text_join(arena, words, ":")),
			"the highest rate is profile:hz:%" PRIu64, rate);
	TRY(tick_resolve(attacher->script->context, "", &spec, &target));
	hook = hook_find(attacher, arena_printf(arena, "profile %" PRIu64, ns), PROVIDER_PROFILE,
			 target);
	hook->period_ns = ns;
	hook->tick_ns = NS_PER_SECOND / rate;
	action_add(attacher, hook, text_join(arena, words, ":"), *attacher->block);
	return NULL;
}

static const char *place_of(struct arena *arena, const struct target *target)
{
	const struct site *site = target->sites.items;

	return arena_printf(arena, "%d %s %s", target->is_return,
			    site->file ? site->file->probed.path : "", site->text);
}

static const char *name_of(const struct attacher *attacher, const string_list *words,
			   const struct target *target)
{
	const struct provider_name *provider = attacher->provider;
	const struct site *site = target->sites.items;
	const char *file = words->items[1];

	if (provider->provider == PROVIDER_TRACEPOINT)
		return arena_printf(attacher->arena, "tracepoint:%s", target->label);
	if (!site->file)
		return arena_printf(attacher->arena, "%s:%s", provider->name, target->title);
	return arena_printf(attacher->arena, "%s:%s:%s", provider->name,
			    strchr(file, '/') ? file : site->file->elf->place.name,
			    strchr(target->label, ':') + 1);
}

/* Where the kernel has lost the arguments by the return (6.1), a block at the entry keeps them. */
static struct error *entry_attach(struct attacher *attacher, struct action *action,
				  const struct target *exit)
{
	struct probe_block saver = { 0 };
	struct probe_spec spec;
	struct target *entry;

	if (exit->sites.items->numbering != NUMBERING_NONE ||
	    !arguments_save(&attacher->script->program, exit->title, &action->written, &saver))
		return NULL;
	TRY(target_resolve_one(attacher->script->context,
			       arena_printf(attacher->arena, "k:%s", exit->title), &spec, &entry));
	action_add(attacher,
		   hook_find(attacher, place_of(attacher->arena, entry), PROVIDER_KPROBE, entry),
		   NULL, saver);
	return NULL;
}

static struct error *spec_make(const struct attacher *attacher, const string_list *words,
			       struct probe_spec *spec)
{
	const struct provider_name *provider = attacher->provider;
	bool has_file = provider->provider >= PROVIDER_UPROBE;
	string_list rest = { words->items + 1 + has_file,
			     words->count - MIN(words->count, 1U + has_file) };
	const char *name;

	if (provider->provider == PROVIDER_UPROBE && rest.count > 1 &&
	    text_equal(*rest.items, "cpp"))
		rest = (string_list){ rest.items + 1, rest.count - 1 };
	name = text_join(attacher->arena, &rest, ":");
	if (provider->provider == PROVIDER_TRACEPOINT &&
	    (!*name || (rest.count != 2 && !text_is_glob(name))))
		return error_new("a tracepoint is written as tracepoint:SYSTEM:NAME");
	if (!*name)
		return error_new("a %s is written as %s:%s", provider->name, provider->name,
				 has_file ? "FILE:NAME" : "FUNCTION");
	TRY(probe_spec_parse(attacher->arena,
			     arena_printf(attacher->arena, "%s:%s%s", provider->prefix,
					  has_file ? "\"/\":" : "", name),
			     spec));
	spec->needs_symbol = !has_file || attacher->needs_calls;
	if (has_file)
		spec->file = *words->items[1] ? words->items[1] : "*";
	if (spec->source[spec->fields_start])
		return error_new("'%s' is not the name of a probe", name);
	return NULL;
}

/* A word such as $1 is that parameter of the command line. */
static string_list words_of(const struct attacher *attacher)
{
	const string_list *parameters = &attacher->script->parameters;
	string_list words = { 0 };
	uint64_t number;

	vector_each(word, &attacher->point->words) {
		bool is_parameter = **word == '$' && number_parse(*word + 1, &number) &&
				    number - 1 < parameters->count;

		vector_push(attacher->arena, &words,
			    is_parameter ? parameters->items[number - 1] : *word);
	}
	return words;
}

/* Sets `is_missing` if the error comes from looking for the place. */
static struct error *point_attach(struct attacher *attacher, bool *is_missing)
{
	struct probe_context *context = attacher->script->context;
	string_list words = words_of(attacher), names = { 0 };
	const struct provider_name *provider;
	struct probe_spec spec;
	target_list targets;

	assert(words.count);
	provider = attacher->provider = provider_find(*words.items);
	for (size_t i = 0; !provider && i < ARRAY_COUNT(providers); i++)
		if (!providers[i].refusal)
			vector_push(attacher->arena, &names, providers[i].name);
	if (!provider)
		return suggest_among(error_new("there is no kind of probe %s", *words.items),
				     *words.items, &names, "kinds");
	if (provider->refusal)
		return error_new("%s probes cannot be run: %s", provider->name, provider->refusal);
	if (provider->provider == PROVIDER_PROFILE)
		return profile_attach(attacher, &words);
	if (!provider->prefix)
		return timer_attach(attacher, &words);
	TRY(spec_make(attacher, &words, &spec));
	*is_missing = true;
	TRY(targets_resolve(context, &spec, &targets));
	*is_missing = false;
	vector_each(target, &targets) {
		struct hook *hook = hook_find(attacher, place_of(attacher->arena, target),
					      provider->provider, target);
		struct action *action = action_add(
			attacher, hook, name_of(attacher, &words, target), *attacher->block);

		if (action && provider->provider == PROVIDER_FENTRY && target->is_return)
			TRY(entry_attach(attacher, action, target));
	}
	return context_limit_check(context, attacher->script->hooks.count, "narrow the glob");
}

/* By default, a list may name places that this machine lacks, so long as one is there. */
static struct error *block_attach(struct attacher *attacher)
{
	struct script *script = attacher->script;
	const char *policy = script->config.missing_probes;
	struct error *missing = NULL;
	size_t found = 0;

	vector_each(point, &attacher->block->points) {
		bool is_missing = false;
		struct error *error;

		attacher->point = point;
		error = point_attach(attacher, &is_missing);
		found += !error;
		if (error)
			source_blame(&script->program.source, point->at, error);
		if (error && (!is_missing || (error->code && error->code != ENOENT) ||
			      (policy && *policy == 'e'))) {
			error_free(missing);
			return error;
		}
		missing = error_join(missing, error);
	}
	if (!found && !policy)
		return missing;
	for (const struct error *error = missing; error && (!policy || *policy == 'w');
	     error = error->next)
		context_note(script->context, "%s; it is skipped", error->message);
	error_free(missing);
	return NULL;
}

static bool node_reads_call(const struct node *node)
{
	const char *name = node->kind == NODE_NAME || node->kind == NODE_CALL ? node->text : "";

	return text_after(name, "arg") || text_after(name, "sarg") || text_equal(name, "reg") ||
	       text_equal(name, "func") ||
	       vector_any(child, &node->children, *child && node_reads_call(*child));
}

/* An inlined copy has no return to pair with, and its registers hold no arguments. */
static bool block_needs_call(const struct probe_block *block)
{
	vector_each(point, &block->points) {
		const struct provider_name *provider = provider_find(*point->words.items);

		if (provider && provider->provider == PROVIDER_UPROBE &&
		    (text_equal(provider->prefix, "ur") || node_reads_call(block->body) ||
		     (block->predicate && node_reads_call(block->predicate))))
			return true;
	}
	return false;
}

struct error *hooks_attach(struct script *script)
{
	struct attacher attacher = { script, script->program.arena };

	attacher.needs_calls = vector_any(block, &script->program.blocks, block_needs_call(block));

	vector_each(block, &script->program.blocks) {
		attacher.block = block;
		TRY(block_attach(&attacher));
	}
	if (!script->hooks.count)
		return error_new("none of the probes of %s exists here",
				 script->program.source.name);
	return NULL;
}
