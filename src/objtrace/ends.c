/* Where objects end. An address that is used again must not pass for the old object. */
#include "chain.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/stand_in.h"

#define PLACE_LIMIT 6

/*
 * A kernel has only some of these functions. Of those that a '|' joins, the first that exists
 * is taken. The object is the first argument, or the named field of a tracepoint.
 */
static const struct lifetime {
	const char *type;
	const char *ends[PLACE_LIMIT];
	const char *rebirths[PLACE_LIMIT]; /* for objects that are reused without being freed */
} lifetimes[] = {
	{ "bio", { "bio_free" }, { "bio_init", "bio_reset" } },
	{ "request",
	  { "__blk_mq_free_request|blk_mq_free_request", "nvme_complete_batch_req" },
	  { "blk_rq_init" } },
	{ "sk_buff",
	  { "t:skb:consume_skb skbaddr", "t:skb:kfree_skb skbaddr", "kfree_skbmem|__kfree_skb",
	    "napi_skb_cache_put", "kfree_skb_partial" } },
	{ "file", { "security_file_free|__fput" } },
	{ "sock", { "security_sk_free|sk_destruct", "inet_twsk_free" } },
	{ "inode", { "__destroy_inode" } },
	{ "task_struct", { "free_task" } },
};

static struct error *end_watch(struct chain *chain, enum site_kind kind, const char *text)
{
	struct probe_context *context = chain->context;
	struct probe_spec spec;
	target_list targets;

	TRY(probe_spec_parse(context->arena, text, &spec));
	TRY(fields_unshown_check(context->arena, &spec, 1,
				 "--until, whose first field is the object,"));
	TRY(targets_resolve(context, &spec, &targets));
	vector_each(target, &targets) {
		struct place *objects;

		TRY(object_find_at(context, &chain->object, &spec, target, &objects));
		TRY(chain_watch(chain, &(struct watch){ kind, target, objects, &spec }));
	}
	return NULL;
}

/* The probe for an entry of the table; NULL if this kernel has no such place. */
static const char *place_choose(const struct chain *chain, const char *entry)
{
	struct probe_context *context = chain->context;
	string_list names = text_split(context->arena, entry, "|");
	string_list words = text_split(context->arena, entry, ": ");
	kernel_symbol_list symbols;

	if (words.count > 1) {
		struct event_name event = { words.items[1], words.items[2] };

		struct target target = target_for_event(context->arena, event);

		/* A trigger's reader cannot put an event together. */
		if (chain->tag && feature_is_absent(context->features, FEATURE_EPROBES))
			return NULL;
		return catalog_has_event(context->catalog, event) &&
				       target_takes_fetches(context, &target)
			       ? entry
			       : NULL;
	}
	vector_each(name, &names)
		if (!error_drop(context_kernel_code(context, *name, &symbols)) &&
		    symbols.count == 1)
			return arena_printf(context->arena, "k:%s arg1", *name);
	return NULL;
}

/* A bio with this flag is not freed, but goes to its CPU's cache at the last bio_put(). */
static struct error *cached_bio_end_watch(struct chain *chain)
{
	struct type_source *types = context_kernel_types(chain->context);
	int64_t bit;

	if (!types || !types->enumerator_find ||
	    !types->enumerator_find(types, "__REQ_ALLOC_CACHE", &bit))
		return NULL;
	return end_watch(chain, SITE_END,
			 arena_printf(chain->context->arena,
				      "k:bio_put arg1 if bio->__bi_cnt == 1 && bio->bi_opf & %#llx",
				      1ULL << (bit & 63)));
}

static const struct lifetime *lifetime_find(const struct object *object)
{
	for (size_t i = 0; object->type && !object->file && i < ARRAY_COUNT(lifetimes); i++)
		if (text_equal(lifetimes[i].type, object->type->name))
			return &lifetimes[i];
	return NULL;
}

struct error *ends_watch(struct chain *chain, enum site_kind kind)
{
	const struct lifetime *lifetime = lifetime_find(&chain->object);
	struct probe_context *context = chain->context;
	size_t before = chain->plan->probe_count;

	for (size_t i = 0; lifetime && i < PLACE_LIMIT; i++) {
		const char *entry = kind == SITE_END ? lifetime->ends[i] : lifetime->rebirths[i];
		const char *probe = entry ? place_choose(chain, entry) : NULL;

		if (probe)
			TRY(end_watch(chain, kind, probe));
	}
	if (kind != SITE_END)
		return NULL;
	if (lifetime && text_equal(lifetime->type, "bio"))
		TRY(cached_bio_end_watch(chain));
	vector_each(text, &chain->request->until)
		TRY(end_watch(chain, kind, *text));
	if (chain->plan->probe_count == before)
		context_note(context,
			     "no end of life is known for %s, so an address that is freed and used "
			     "again passes for the same object%s",
			     chain->object.type ? type_spelling(context->arena, chain->object.type)
						: "this object",
			     chain->tag ? "" : ": name one with --until PROBE");
	return NULL;
}
