#include "attach.h"

#include <regex.h>

#include "absences.h"
#include "entry_arguments.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/lookup.h"
#include "ftctl/request/tick.h"
#include "probe_names.h"
#include "raw_tracepoints.h"

#define PERIOD_MIN_NS (NS_PER_MS / 10)

struct attacher {
	struct script *script;
	struct arena *arena;
	const struct probe_block *block;
	const char *at; /* of the attach point in hand */
	const struct point *point;
	struct map hooks; /* by place */
	bool needs_calls; /* of a program's functions, so their other copies do not serve */
	regex_t *filter;  /* or NULL */
	size_t chosen;	  /* by that */
	bool has_idle;	  /* a probe that is left out for its kind */
};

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

/* Whether --probe-filter leaves the probe in. */
static bool name_is_chosen(struct attacher *attacher, const char *name)
{
	if (!attacher->filter || attacher->point->provider->provider <= PROVIDER_END)
		return true;
	if (regexec(attacher->filter, name, 0, NULL, 0) != 0)
		return false;
	attacher->chosen++;
	return true;
}

/* A timer is ftctl's own, and so no process's. */
static int_list processes_choose(const struct attacher *attacher)
{
	enum provider provider = attacher->point->provider->provider;
	const struct script *script = attacher->script;
	const struct script_request *request = script->request;
	int_list pids = { 0 };

	if (provider >= PROVIDER_UPROBE || (script_is_new(script) && provider > PROVIDER_INTERVAL))
		pids = script->context->pids;
	if (!pids.count && provider == PROVIDER_USDT && script_is_new(script) && request->child &&
	    !request->child_is_shell)
		vector_push(attacher->arena, &pids, request->child);
	return pids;
}

/* A list may name one place twice, and the block still runs once there. */
static struct action *action_add(struct attacher *attacher, struct hook *hook, const char *name,
				 struct probe_block block)
{
	enum provider provider = attacher->point->provider->provider;

	if (vector_any(other, &hook->actions,
		       other->provider == provider && other->block == attacher->block &&
			       !other->name == !name))
		return NULL;
	attacher->script->attached += name != NULL;
	return vector_push(attacher->arena, &hook->actions,
			   (struct action){ provider, name, attacher->at, block,
					    .block = attacher->block,
					    .pids = processes_choose(attacher) });
}

static struct error *timer_words_parse(struct arena *arena, const struct point *point, uint64_t *ns)
{
	const char *rest = text_join(arena, &point->words, ":");

	switch (point->provider->provider) {
	case PROVIDER_INTERVAL:
		TRY(point_period_parse(arena, &point->words, ns));
		return *ns < PERIOD_MIN_NS ? error_new("an interval must be at least 100us") : NULL;
	case PROVIDER_SIGNAL:
		if (text_equal(rest, "signal:SIGUSR1"))
			return NULL;
		return error_new("the only probe of this kind is self:signal:SIGUSR1");
	default:
		if (point->words.count)
			return error_new("nothing can follow %s", point->provider->name);
		return NULL;
	}
}

static struct error *timer_attach(struct attacher *attacher, const char *name)
{
	const struct provider_name *provider = attacher->point->provider;
	struct hook *hook;
	uint64_t ns = 0;

	TRY(timer_words_parse(attacher->arena, attacher->point, &ns));
	if (!name_is_chosen(attacher, name))
		return NULL;
	hook = hook_find(attacher, arena_printf(attacher->arena, "%s %" PRIu64, provider->name, ns),
			 provider->provider, NULL);
	hook->period_ns = ns;
	action_add(attacher, hook, name, *attacher->block);
	return NULL;
}

/* Every rate up to the tick's own is had by leaving ticks out. */
static struct error *profile_attach(struct attacher *attacher, const char *name)
{
	const string_list *words = &attacher->point->words;
	struct arena *arena = attacher->arena;
	uint64_t rate = tick_rate(), ns;
	struct probe_spec spec;
	struct target *target;
	struct hook *hook;

	if (words->count != 1 && words->count != 2)
		return error_new("a profile is written as profile:hz:99 or profile:ms:10");
	TRY(point_period_parse(arena, words, &ns));
	if (!name_is_chosen(attacher, name))
		return NULL;
	if (ns < NS_PER_SECOND / rate)
		return error_hint(
			error_new("%s is faster than this kernel's tick, by which ftctl samples",
				  name),
			"the highest rate is profile:hz:%" PRIu64, rate);
	TRY(tick_resolve(attacher->script->context, "", &spec, &target));
	hook = hook_find(attacher, arena_printf(arena, "profile %" PRIu64, ns), PROVIDER_PROFILE,
			 target);
	hook->period_ns = ns;
	hook->tick_ns = NS_PER_SECOND / rate;
	action_add(attacher, hook, name, *attacher->block);
	return NULL;
}

static const char *place_of(struct arena *arena, const struct target *target)
{
	const struct site *site = target->sites.items;

	return arena_printf(arena, "%d %s %s", target->is_return,
			    site->file ? site->file->probed.path : "", site->text);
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

/* `raw` is NULL unless the target is that of a raw tracepoint. */
static struct error *target_attach(struct attacher *attacher, struct target *target,
				   const struct raw_tracepoint *raw)
{
	enum provider provider = attacher->point->provider->provider;
	const char *name = probe_name_make(attacher->script, attacher->point, target);
	struct action *action;
	struct hook *hook;

	if (!name_is_chosen(attacher, name))
		return NULL;
	hook = hook_find(attacher,
			 arena_printf(attacher->arena, "%s%s", raw ? "raw " : "",
				      place_of(attacher->arena, target)),
			 provider, target);
	if (raw)
		hook->raw_event = raw->event;
	/* A kprobe that has made the hook knows no parameters. */
	if (provider == PROVIDER_FENTRY)
		hook->target = target;
	action = action_add(attacher, hook, name, *attacher->block);
	if (action && provider == PROVIDER_FENTRY && target->is_return)
		return entry_attach(attacher, action, target);
	return NULL;
}

static bool sites_agree(const struct site *a, const struct site *b)
{
	for (size_t i = 0; i < MIN(a->variables.count, b->variables.count); i++) {
		const struct type *own = a->variables.items[i].place.type;
		const struct type *other = b->variables.items[i].place.type;

		if (own && other &&
		    (own->size != other->size || own->is_signed != other->is_signed))
			return false;
	}
	return true;
}

/* A trigger takes a value as one type. So where those of a USDT probe differ, each site is a hook.
 */
static struct error *sites_attach(struct attacher *attacher, struct target *target)
{
	size_t attached = attacher->script->attached;

	if (!target->kind->is_marker ||
	    !vector_any(site, &target->sites, !sites_agree(target->sites.items, site)))
		return target_attach(attacher, target, NULL);
	vector_each(site, &target->sites) {
		struct target *part = arena_copy(attacher->arena, target, sizeof(*target));

		part->sites = (typeof(part->sites)){ site, 1, 1 };
		TRY(target_attach(attacher, part, NULL));
	}
	attacher->script->attached = MIN(attacher->script->attached, attached + 1);
	return NULL;
}

/* Gives `absence` the error that comes from looking for the place. */
static struct error *places_attach(struct attacher *attacher, struct error **absence)
{
	struct probe_context *context = attacher->script->context;
	const struct point *point = attacher->point;
	raw_tracepoint_list tracepoints = { 0 };
	target_list targets = { 0 };
	struct probe_spec spec;

	TRY(point_spec_make(attacher->arena, point, &spec));
	spec.needs_symbol = !point->file || attacher->needs_calls;
	if (point->provider->provider == PROVIDER_RAW_TRACEPOINT) {
		TRY(raw_tracepoints_match(context, &spec, &tracepoints));
		*absence = tracepoints.count ? NULL : raw_tracepoint_absence(context, &spec);
	} else {
		/* A kprobe has only registers, so it need not wait for BTF. */
		context->reads_no_values = point->provider->provider == PROVIDER_KPROBE;
		*absence = targets_resolve(context, &spec, &targets);
		context->reads_no_values = false;
		if (!*absence && !probe_spec_is_line(&spec))
			*absence = untraceable_check(attacher->script, targets.items);
	}
	if (*absence)
		return NULL;
	vector_each(raw, &tracepoints)
		TRY(target_attach(attacher, &raw->target, raw));
	vector_each(target, &targets)
		TRY(sites_attach(attacher, target));
	return context_limit_check(context, attacher->script->hooks.count, "narrow the glob");
}

/* Of the kinds and files that a wildcard has chosen, most lack the place. */
static struct error *guesses_attach(struct attacher *attacher, const point_list *points,
				    const char *text, struct error **absence)
{
	size_t found = 0;

	vector_each(point, points) {
		auto_error struct error *own = NULL;

		attacher->point = point;
		TRY(places_attach(attacher, &own));
		found += !own;
		if (own && !error_is_absence(own))
			context_note(attacher->script->context, "%s; it is skipped", own->message);
	}
	*absence = found ? NULL : error_new("nothing that can be probed matches %s", text);
	return NULL;
}

static struct error *words_attach(struct attacher *attacher, const string_list *words,
				  struct error **absence)
{
	const char *text = text_join(attacher->arena, words, ":");
	point_list points;
	struct error *error = points_expand(attacher->script->context, words, &points);
	const struct point *point = attacher->point = points.items;

	if (error && error->code != ENOENT)
		return error;
	*absence = error;
	attacher->has_idle |= !error && point->provider->is_idle;
	if (error || point->provider->is_idle)
		return NULL;
	if (point->is_guess)
		return guesses_attach(attacher, &points, text, absence);
	if (point->provider->prefix)
		return places_attach(attacher, absence);
	if (script_is_new(attacher->script))
		text = timer_name_make(attacher->arena, point);
	if (point->provider->provider == PROVIDER_PROFILE)
		return profile_attach(attacher, text);
	return timer_attach(attacher, text);
}

/* In 0.17, a list may name places that this machine lacks, so long as one is there. */
static struct error *block_attach(struct attacher *attacher)
{
	struct script *script = attacher->script;
	struct error *absences = NULL;
	size_t found = 0;

	vector_each(point, &attacher->block->points) {
		string_list words =
			point_words_bind(attacher->arena, &point->words, &script->parameters);
		struct error *error, *absence = NULL;

		attacher->at = point->at;
		error = words_attach(attacher, &words, &absence);
		if (error || (absence && absence_is_fatal(script, &words, absence))) {
			error_free(absences);
			return source_blame(&script->program.source, point->at,
					    error_join(error, absence));
		}
		found += !absence;
		if (absence && absence->code != EPERM)
			source_blame(&script->program.source, point->at, absence);
		absences = error_join(absences, absence);
	}
	if (!found && !script->config.missing_probes)
		return absences;
	absences_report(script, absences);
	error_free(absences);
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
static bool block_needs_call(const struct script *script, const struct probe_block *block)
{
	vector_each(point, &block->points) {
		string_list words =
			point_words_bind(script->program.arena, &point->words, &script->parameters);
		const struct provider_name *provider = provider_find(*words.items);

		if ((!provider || provider->provider == PROVIDER_UPROBE) &&
		    ((provider && provider->is_return) || node_reads_call(block->body) ||
		     (block->predicate && node_reads_call(block->predicate))))
			return true;
	}
	return false;
}

static void filter_release(void *filter)
{
	regfree(filter);
}

static struct error *filter_compile(struct attacher *attacher, const char *text)
{
	char reason[128];
	int code;

	/* The C library would take it for the letter. */
	if (strstr(text, "\\d") || strstr(text, "\\D"))
		return error_hint(error_usage("--probe-filter takes no \\d"), "write [0-9]");
	attacher->filter = arena_make(attacher->arena, regex_t);
	code = regcomp(attacher->filter, text, REG_EXTENDED | REG_NOSUB);
	if (code) {
		regerror(code, attacher->filter, reason, sizeof(reason));
		return error_usage("--probe-filter: '%s' is no regular expression: %s", text,
				   reason);
	}
	arena_defer(attacher->arena, filter_release, attacher->filter);
	return NULL;
}

struct error *hooks_attach(struct script *script)
{
	struct attacher attacher = { script, script->program.arena };
	const char *filter = script->request->probe_filter;

	attacher.needs_calls =
		vector_any(block, &script->program.blocks, block_needs_call(script, block));
	if (filter)
		TRY(filter_compile(&attacher, filter));
	vector_each(block, &script->program.blocks) {
		attacher.block = block;
		TRY(block_attach(&attacher));
	}
	if (filter && !attacher.chosen)
		return error_hint(error_new("--probe-filter: no probe of %s matches '%s'",
					    script->program.source.name, filter),
				  "with -l in its place, ftctl lists them");
	if (!script->hooks.count && attacher.has_idle)
		return error_new("test and bench probes cannot be run: the kernel runs only eBPF "
				 "programs that way");
	if (!script->hooks.count)
		return error_new("none of the probes of %s exists here",
				 script->program.source.name);
	return NULL;
}
