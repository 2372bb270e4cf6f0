#include "choice.h"

#include "chain.h"
#include "effects.h"
#include "ftctl/base/text.h"
#include "pushdown.h"
#include "samples.h"
#include "spans.h"
#include "sums.h"

/* Those of a pair share no trigger, and each takes a moment to add and to remove. */
#define PAIRED_HOOKS_MAX 64

/* What the hooks do with one map, apart from adding samples. */
struct map_use {
	const struct hook *reader;    /* one that sees each event in user space, and looks at it */
	const struct hook *sampler;   /* one of those that only adds samples to it */
	bool is_reset;		      /* by an interval */
	bool is_timed;		      /* BEGIN or an interval names it */
	size_t starts, ends, samples; /* among the effects that the kernel may run */
	size_t key_count;	      /* of a start; 0 if they differ */
};

struct survey {
	struct arena *arena;
	struct map uses; /* by map */
	const struct hook *exiter;
};

static struct map_use *use_of(struct survey *survey, const struct script_map *map)
{
	struct map_use *use = map_get(&survey->uses, map->name);

	if (!use)
		map_put(survey->arena, &survey->uses, map->name,
			use = arena_make(survey->arena, struct map_use));
	return use;
}

static bool changes_entries(const struct node *node)
{
	return node->kind == NODE_ASSIGN || node_is_call(node, "clear") ||
	       node_is_call(node, "zero") || node_is_call(node, "delete");
}

static void mention_survey(struct survey *survey, const struct hook *hook,
			   const struct script_map *map, bool changes)
{
	struct map_use *use = use_of(survey, map);

	if (!hook_is_timer(hook))
		use->reader = hook;
	use->is_timed |= hook_is_timer(hook) && hook->provider != PROVIDER_END;
	use->is_reset |= hook_is_timer(hook) && hook->provider > PROVIDER_END && changes;
}

/* A statement gives no value, and nor do the parts that would give its own. */
static bool is_statement(const struct node *parent, size_t index, bool parent_is_statement)
{
	bool is_last = index + 1 == parent->children.count;

	if (parent->kind == NODE_BLOCK)
		return !is_last || parent_is_statement;
	if (parent->kind == NODE_CONDITIONAL)
		return index > 0 && parent_is_statement;
	return is_last && parent->kind >= NODE_WHILE && parent->kind <= NODE_FOR_MAP;
}

static void node_survey(struct survey *survey, const struct hook *hook, const struct node *node,
			bool as_statement)
{
	if (node_is_call(node, "exit") && !hook_is_timer(hook))
		survey->exiter = hook;
	for (size_t i = 0; i < node->children.count; i++) {
		const struct node *child = child_of(node, i);

		if (child->kind == NODE_MAP && !hook_is_timer(hook) && !i && as_statement &&
		    statement_adds_sample(node))
			use_of(survey, child->map)->sampler = hook;
		else if (child->kind == NODE_MAP)
			mention_survey(survey, hook, child->map, changes_entries(node));
		node_survey(survey, hook, child, is_statement(node, i, as_statement));
	}
}

static void effects_survey(struct survey *survey, const struct summing *summing)
{
	vector_each(effect, &summing->effects) {
		struct map_use *use = use_of(survey, effect->map);

		if (effect->kind != EFFECT_SAMPLE)
			use->key_count =
				use->starts + use->ends && use->key_count != effect->keys.count
					? 0
					: effect->keys.count;
		use->starts += effect->kind == EFFECT_START;
		use->ends += effect->kind == EFFECT_END;
		use->samples += effect->kind == EFFECT_SAMPLE;
	}
}

static void hook_survey(struct survey *survey, const struct hook *hook)
{
	if (hook_is_summed(hook)) {
		effects_survey(survey, hook->summing);
		return;
	}
	vector_each(action, &hook->actions) {
		if (action->predicate && action->predicate->kind == NODE_MAP)
			mention_survey(survey, hook, action->predicate->map, false);
		if (action->predicate)
			node_survey(survey, hook, action->predicate, false);
		if (action->epilogue)
			node_survey(survey, hook, action->epilogue, true);
		node_survey(survey, hook, action->body, true);
	}
}

static const char *hook_name(const struct hook *hook)
{
	return hook->actions.items->name ?: hook->target->label;
}

static const char *effect_obstacle(struct survey *survey, const struct effect *effect)
{
	const struct map_use *use = use_of(survey, effect->map);
	const struct hook *user = use->reader;
	enum kind kind = effect->map->value.kind;
	const char *name = effect->map->name;

	if (effect->map->capacity)
		return "which keys a map of a declared size keeps depends on their order";
	if (effect->kind != EFFECT_SAMPLE)
		user = user ?: use->sampler;
	if (user)
		return arena_printf(survey->arena, "%s is used by %s", name, hook_name(user));
	if (use->samples && use->starts + use->ends)
		return arena_printf(survey->arena, "probes both add to %s and read or set it",
				    name);
	if (effect->kind == EFFECT_SAMPLE) {
		if (use->is_reset && effect->replay && (kind == KIND_MIN || kind == KIND_MAX))
			return arena_printf(
				survey->arena,
				"an interval resets %s, and the kernel cannot forget an extreme",
				name);
		return NULL;
	}
	if (use->is_timed)
		return arena_printf(survey->arena, "%s is used before the end, outside of probes",
				    name);
	if (!use->starts || !use->ends || !use->key_count)
		return arena_printf(survey->arena,
				    "%s is not just set to nsecs, and deleted by the same keys",
				    name);
	return use->starts + use->ends > PAIRED_HOOKS_MAX
		       ? "it is one of too many places that start and end a span"
		       : NULL;
}

static bool obstacles_add(struct script *script)
{
	struct survey survey = { script->program.arena };
	bool has_added = false;

	vector_each(hook, &script->hooks)
		hook_survey(&survey, *hook);
	vector_each(hook, &script->hooks) {
		struct summing *summing = (*hook)->summing;

		if (!hook_is_summed(*hook))
			continue;
		if (survey.exiter)
			summing->obstacle =
				arena_printf(survey.arena,
					     "%s calls exit(), which no table would notice in time",
					     hook_name(survey.exiter));
		vector_each(effect, &summing->effects)
			summing->obstacle = summing->obstacle ?: effect_obstacle(&survey, effect);
		has_added |= summing->obstacle != NULL;
	}
	return has_added;
}

/* A hook with an obstacle may give others one. */
static void obstacles_spread(struct planner *planner)
{
	while (obstacles_add(planner->script))
		;
}

/* Kprobes do not fire within one another, and no interrupt makes a system call. */
static bool can_interrupt_probes(const struct hook *hook)
{
	return hook->provider == PROVIDER_PROFILE ||
	       (hook->provider == PROVIDER_TRACEPOINT &&
		!text_after(hook->target->label, "syscalls:") &&
		!text_after(hook->target->label, "raw_syscalls:"));
}

/* What the hook's cells need. A table has one field for a key, and no branch or companion. */
static const char *fetching_obstacle(const struct script *script, const struct hook *hook)
{
	bool reads_more = hook_cells_count(hook, CELL_LOAD) || hook_cells_count(hook, CELL_COMM);

	if (hook_cells_count(hook, CELL_SAVED) || hook_cells_count(hook, CELL_SUM) ||
	    hook->saves.count)
		return "it reads through a saved pointer or a computed address";

	if (vector_any(cell, &hook->cells, (*cell)->load.form == LOAD_BYTES) ||
	    hook_cells_count(hook, CELL_ROOT) > PASSED_LIMIT)
		return "it reads more than a trigger can";
	if (script->lacks_chain &&
	    (hook->task_tid || (hook->provider == PROVIDER_TRACEPOINT && reads_more)))
		return "a trigger needs eprobes and synthetic events to read that";
	/* The kernel warns at the sixth open event, and skips a hist within four others. */
	if (hook->summing->end && hook_needs_chain(script, hook) &&
	    vector_any(other, &script->hooks, can_interrupt_probes(*other)))
		return "with an interrupt on top, its triggers would nest too deep";
	return NULL;
}

static const char *tables_obstacle(struct planner *planner, const struct summing *summing)
{
	const char *filter;

	if (table_keys_most(summing) > HIST_KEY_LIMIT)
		return "the kernel's tables take three keys, of which hist() needs two, and "
		       "lhist(), min() and max() one";
	vector_each(effect, &summing->effects) {
		size_t texts = 0;

		vector_each(key, &effect->keys)
			texts += (*key)->load.form == LOAD_TEXT;
		if (texts > 1)
			return "the kernel's tables take one string";
		if (!clauses_push(planner->arena, &effect->clauses, NULL, false, &filter))
			return "the kernel's filters cannot test one of its conditions";
		if (effect->kind != EFFECT_SAMPLE &&
		    !feature_is_present(planner->context->features, FEATURE_SYNTHETIC))
			return "the kernel has no synthetic events";
		if (effect->replay && effect->map->value.kind == KIND_HIST &&
		    catalog_word_size(planner->context->catalog) < 8)
			return "this kernel takes powers of two of only 32 bits";
	}
	return NULL;
}

/* What rules it out, whatever its statements are. */
static const char *setting_obstacle(const struct script *script, const struct hook *hook)
{
	if (script->request->in_user_space)
		return "--user-space asks for that";
	if (!feature_is_present(script->context->features, FEATURE_HIST))
		return "the kernel has no hist triggers with arithmetic";
	if (script->config.max_map_keys)
		return "which keys fit within max_map_keys depends on their order";
	if (hook->tick_ns)
		return "ftctl chooses the ticks";
	if (hook->wants_kstack || hook->wants_ustack)
		return "the kernel's tables cut stacks short";
	if (vector_any(action, &hook->actions, action->epilogue || !action->name))
		return "ftctl keeps a call's arguments for its return";
	return NULL;
}

void summed_hooks_choose(struct planner *planner)
{
	struct script *script = planner->script;

	vector_each(entry, &script->hooks) {
		struct hook *hook = *entry;
		const char *obstacle;

		if (hook_is_timer(hook))
			continue;
		obstacle = setting_obstacle(script, hook);
		if (obstacle) {
			hook->summing =
				arena_init(planner->arena, struct summing, .obstacle = obstacle);
			continue;
		}
		hook->summing = effects_find(planner->arena, hook);
		if (!hook->summing->obstacle)
			hook->summing->obstacle =
				fetching_obstacle(script, hook)
					?: tables_obstacle(planner, hook->summing);
	}
	obstacles_spread(planner);
}

void summed_hooks_arm(struct planner *planner)
{
	size_t kept = 0;

	vector_each(main, &planner->mains) {
		const char *obstacle = (*main)->obstacle ?: sums_obstacle(planner->arena, *main);

		vector_each(hook, &(*main)->fetcher->hooks)
			(*hook)->summing->obstacle = obstacle;
	}
	obstacles_spread(planner);
	vector_each(main, &planner->mains) {
		const struct fetch_event *fetcher = (*main)->fetcher;

		if (hook_is_summed(*fetcher->hooks.items))
			planner->mains.items[kept++] = *main;
		else
			probe_event_record(planner->plan, &(*main)->planned,
					   fetcher->all_hits.where, fetcher->all_hits.filter);
	}
	planner->mains.count = kept;
	spans_plan(planner);
	vector_each(main, &planner->mains)
		sums_plan(planner, *main);
}

void choices_report(const struct script *script)
{
	auto_arena struct arena *arena = arena_new();
	string_list obstacles = { 0 };
	struct map names = { 0 };

	vector_each(hook, &script->hooks) {
		const char *obstacle;

		if (hook_is_timer(*hook))
			continue;
		obstacle = (*hook)->summing->obstacle ?: "";
		if (!map_get(&names, obstacle)) {
			map_put(arena, &names, obstacle, arena_make(arena, string_list));
			vector_push(arena, &obstacles, obstacle);
		}
		vector_push(arena, (string_list *)map_get(&names, obstacle), hook_name(*hook));
	}
	vector_each(obstacle, &obstacles) {
		const char *hooks = text_join_some(arena, map_get(&names, *obstacle), 4);

		if (**obstacle)
			report_note(script->request->reporter,
				    "running the actions in user space for %s, as %s", hooks,
				    *obstacle);
		else
			report_note(script->request->reporter, "counting in the kernel: %s", hooks);
	}
}
