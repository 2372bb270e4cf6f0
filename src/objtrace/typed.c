/*
 * Finds every function that takes a pointer to the object's type, and the cheapest way to watch it.
 * Most get a kprobe, and share an event with 15 others. Where the kernel has fprobes, functions
 * that take the pointer in the same place are watched by a few globs. For sk_buff:
 *
 *   p:G/see   ip_rcv          obj=$arg1 ...
 *   p:G/see   tcp_filter      obj=$arg2 ...
 *   f:G/see_2 [is][kp][b_]... obj=$arg1 ...    the reader drops the steps of strangers
 */
#include "chain.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/taking.h"
#include "globs.h"

struct candidate {
	struct taker taker;
	bool is_covered; /* by a glob */
};

/* The functions that are passed the object in one way. */
struct pointer_use {
	struct place object;
	string_list names;
	struct map known; /* of those */
	name_glob_list globs;
};

struct survey {
	struct chain *chain;
	struct arena *arena;
	VECTOR(struct candidate) candidates;
	VECTOR(struct pointer_use) uses;
	struct taking taking;
};

static bool is_wanted(const struct objtrace_request *request, const char *name)
{
	if (vector_any(glob, &request->skip, text_matches(*glob, name)))
		return false;
	return !request->only.count || vector_any(glob, &request->only, text_matches(*glob, name));
}

static void user_function_add(struct survey *survey, const struct function *function)
{
	const struct object *object = &survey->chain->object;
	struct site site;

	if (error_drop(site_at_user_address(object->file, function->address, function->name, true,
					    &site))) {
		vector_push(survey->arena, &survey->taking.skipped[SKIP_ABSENT], function->name);
		return;
	}
	site.is_optional = true;
	vector_each(variable, &site.variables)
		if (variable->place.type && type_points_to(variable->place.type, object->type))
			taking_site_add(&survey->taking, (struct taker){ site, variable->place });
}

static struct error *candidates_find(struct survey *survey)
{
	struct chain *chain = survey->chain;
	const struct object *object = &chain->object;
	struct type_source *types = object->file ? dwarf_types(user_file_dwarf(object->file))
						 : context_kernel_types(chain->context);
	function_list functions = { 0 };
	size_t wanted = 0;

	types->functions_taking(types, object->type, &functions);
	if (!object->file)
		taking_start(&survey->taking);
	vector_each(function, &functions) {
		if (!is_wanted(chain->request, function->name))
			continue;
		wanted++;
		if (object->file)
			user_function_add(survey, function);
		else
			TRY(taking_function_add(&survey->taking, function));
	}
	vector_each(taker, &survey->taking.takers)
		if (!chain_has_own_probe(chain, &taker->site, &taker->object))
			vector_push(survey->arena, &survey->candidates,
				    (struct candidate){ *taker });
	vector_each(glob, &chain->request->only)
		if (wanted &&
		    !vector_any(function, &functions, text_matches(*glob, function->name)))
			context_note(chain->context,
				     "--only %s matches no function that takes the object", *glob);
	vector_each(glob, &chain->request->skip)
		if (!vector_any(function, &functions, text_matches(*glob, function->name)))
			context_note(chain->context,
				     "--skip %s matches no function that takes the object", *glob);
	if (!wanted && chain->request->only.count)
		return error_new(
			"--only %s matches none of the %zu functions that take a %s",
			text_join(survey->arena, &chain->request->only, ","), functions.count,
			type_spelling(survey->arena, type_pointer(survey->arena, object->type)));
	return NULL;
}

static struct pointer_use *use_of(struct survey *survey, const struct taker *taker)
{
	struct pointer_use *use = vector_find(
		each, &survey->uses, text_equal(each->object.fetch.text, taker->object.fetch.text));

	return use
		       ?: vector_push(survey->arena, &survey->uses,
				      (struct pointer_use){ taker->object });
}

static void globs_choose(struct survey *survey)
{
	struct arena *arena = survey->arena;

	vector_each(candidate, &survey->candidates) {
		struct pointer_use *use = use_of(survey, &candidate->taker);

		if (map_add(arena, &use->known, candidate->taker.site.title))
			vector_push(arena, &use->names, candidate->taker.site.title);
	}
	vector_each(use, &survey->uses)
		use->globs =
			globs_cover(arena, use->names, &survey->chain->context->catalog->traceable);
	vector_each(candidate, &survey->candidates) {
		const struct pointer_use *use = use_of(survey, &candidate->taker);

		candidate->is_covered = vector_any(
			glob, &use->globs, map_get(&(*glob)->names, candidate->taker.site.title));
	}
}

static struct error *glob_watch(struct survey *survey, struct pointer_use *use,
				const struct name_glob *glob)
{
	struct target target = { &kind_kprobe, .head = "f", .title = "typed sites" };

	vector_push(survey->arena, &target.sites,
		    (struct site){ target.title, glob->text, .is_entry = true });
	return chain_watch(survey->chain, &(struct watch){ SITE_SEEN, &target, &use->object,
							   .wanted = &glob->names });
}

static struct error *candidates_watch(struct survey *survey)
{
	struct arena *arena = survey->arena;
	const struct candidate *next = survey->candidates.items,
			       *end = next + survey->candidates.count;

	vector_each(use, &survey->uses)
		vector_each(glob, &use->globs)
			TRY(glob_watch(survey, use, *glob));
	while (next < end) {
		struct target target = { next->taker.site.file ? &kind_uprobe : &kind_kprobe,
					 .head = "p", .title = "typed sites" };
		struct place objects[SITES_PER_EVENT];

		for (; next < end && target.sites.count < SITES_PER_EVENT; next++) {
			if (next->is_covered)
				continue;
			objects[target.sites.count] = next->taker.object;
			vector_push(arena, &target.sites, next->taker.site);
		}
		if (target.sites.count)
			TRY(chain_watch(survey->chain,
					&(struct watch){ SITE_SEEN, &target, objects }));
	}
	return NULL;
}

struct error *typed_sites_watch(struct chain *chain)
{
	struct probe_context *context = chain->context;
	struct survey survey = { chain, context->arena, .taking = { context, chain->object.type } };
	size_t count;

	if (!chain->object.type) {
		const char *problem = chain->object.file ? chain->object.file->dwarf_problem
							 : context->kernel_types_problem;

		if (chain->request->only.count || !chain->request->at.count)
			context_note(context,
				     "the object's type is not known, so no function that "
				     "takes it is watched: cast it, as in ((struct name "
				     "*)arg1)->member, or add places with --at%s%s",
				     problem ? "; " : "", problem ?: "");
		return NULL;
	}
	TRY(candidates_find(&survey));
	/* A trigger's reader would not know which of a glob's functions take the object. */
	if (!chain->object.file && !chain->tag && context->catalog->traceable.count &&
	    feature_is_present(chain->context->features, FEATURE_FPROBES))
		globs_choose(&survey);
	count = chain->plan->probe_count;
	vector_each(use, &survey.uses)
		count += use->globs.count;
	vector_each(candidate, &survey.candidates)
		count += !candidate->is_covered;
	TRY(context_limit_check(context, count,
				"narrow the functions with --only GLOB or --skip GLOB"));
	taking_skipped_report(&survey.taking);
	return candidates_watch(&survey);
}
