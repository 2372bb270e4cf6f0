/*
 * Plans the probes. The buffers of the packets that are followed are a set of addresses
 * (request/set.h). A place that knows where the headers are adds those that pass the kernel's part
 * of the filter, every place tests its buffer, and one eprobe reads those that are members. For
 * `ftctl packet udp`, in short:
 *
 *   p:G/ip_rcv  ip_rcv            skb=$arg1 b23=+9(+200($arg1))   adds skb if b23 == 17; tests it
 *   p:G/udp_rcv udp_rcv           skb=$arg1                       tests it
 *   p:G/copy    __copy_skb_header skb=$arg2 other=$arg1           tests it; a member adds other
 *   e:G/free    skb.consume_skb   skb=$skbaddr                    tests it, and takes it out
 *   e:G/packet  synthetic.step    len=+112($obj) window=...       is all that is recorded
 *
 * That only spares the reader most strangers: it tests the whole filter, and keeps its own set. So
 * where the kernel can make no chain, each place just records the same fields of every buffer.
 */
#include <linux/netfilter.h>

#include "ftctl/base/text.h"
#include "ftctl/probe/oversize.h"
#include "ftctl/request/pair.h"
#include "ftctl/request/read.h"
#include "ftctl/request/set.h"
#include "nftables.h"
#include "picks.h"

struct planner {
	struct probe_context *context;
	struct plan *plan;
	struct arena *arena;
	struct packet_plan *packets;
	const struct type *sk_buff;
	field_spec_list fields;
	struct pick picks[LAYER_COUNT];

	struct set live;
	struct pair carrying; /* a CPU's last buffer, to the places of --at */
	const char *carried;
};

struct error *packet_plan_new(struct arena *arena, const struct packet_request *request,
			      struct packet_plan **packets)
{
	*packets = arena_init(arena, struct packet_plan, request);
	return packet_filter_compile(arena, request->filter, &(*packets)->filter);
}

/* A chain that would pass every packet only costs time, and its tables would fill up. */
static void way_choose(struct planner *planner)
{
	struct probe_context *context = planner->context;
	const char *reason = NULL;

	for (enum layer layer = 0; layer < LAYER_COUNT; layer++)
		planner->picks[layer] = pick_make(planner->arena, &planner->packets->filter, layer);
	if (planner->picks[LAYER_RECEIVED].filter == pushdown_always)
		reason = "the kernel can make none of the filter's tests";
	else if (features_lack_chain(context->features))
		reason = "there are no chains of triggers";
	planner->packets->has_chain = !reason;
	if (context->verbose && reason)
		context_note(context, "choosing the packets in user space, as %s", reason);
	else if (context->verbose)
		context_note(context, "choosing the packets in the kernel");
}

static struct error *fields_parse(struct planner *planner)
{
	vector_each(text, &planner->packets->request->fields)
		TRY(field_specs_parse(planner->arena, *text, 0, strlen(*text), &planner->fields));
	vector_each(field, &planner->fields)
		if (!text_equal(field->expr.root, "skb"))
			return error_hint(
				error_at(error_new("a packet's field starts from skb, and not "
						   "from %s",
						   field->expr.root),
					 field->expr.source, field->expr.column),
				"as in skb->mark; `ftctl list 'struct sk_buff'` has the members");
	return NULL;
}

/* All that is read of the packet: what every step shows, and the user's fields. */
static struct error *packet_fields_add(struct planner *planner, struct probe *probe,
				       const struct fetch *skbs)
{
	struct arena *arena = planner->arena;
	size_t count = probe->target->sites.count;
	struct place *places = arena_alloc(arena, count * sizeof(*places));

	TRY(snapshot_add(probe, planner->sk_buff, skbs));
	vector_each(field, &planner->fields) {
		const char *label = field->name ?: expr_label(arena, &field->expr);

		for (size_t i = 0; i < count; i++) {
			places[i] =
				(struct place){ skbs[i], type_pointer(arena, planner->sk_buff) };
			TRY(place_walk(planner->context, NULL, &field->expr, 0, &places[i]));
		}
		if (probe_field_find(probe, label))
			return error_new("two fields are named %s", label);
		TRY(error_at(probe_places_add(probe, label, places, field->type, NULL),
			     field->expr.source,
			     field->type ? field->type_column : field->expr.column));
	}
	return NULL;
}

static void event_record(struct planner *planner, const struct probe_event *event,
			 const char *filter)
{
	struct plan *plan = planner->plan;

	probe_event_record(plan, event, (struct arming){ plan->instance, event->phase },
			   filters_both(plan->arena, event->filter, filter));
	twin_arm(plan, plan->instance, event);
	vector_push(plan->arena, &plan->events, (struct planned_event){ event->name, event->view });
}

static struct error *step_reader_plan(struct planner *planner, bool has_nftables)
{
	static const struct {
		enum snapshot_field field;
		const char *fetch, *type;
	} own[] = { { FIELD_PLACE, "$place", "u32" }, { FIELD_SKB, "$obj", "x64" },
		    { FIELD_ASKED, "$asked", "x64" }, { FIELD_BIRTH, "$birth", "u64" },
		    { FIELD_OTHER, "$other", "x64" }, { FIELD_NUMBER, "$number", "u64" } };
	struct probe *probe = probe_new(planner->context,
					read_target(planner->arena, planner->live.step, "packet"));
	struct fetch skb = fetch_direct("$obj");
	struct probe_event event;

	for (size_t i = 0; i < ARRAY_COUNT(own); i++) {
		struct fetch fetch = fetch_direct(own[i].fetch);

		TRY(snapshot_field_add(probe, own[i].field, own[i].type, &fetch));
	}
	TRY(packet_fields_add(planner, probe, &skb));
	if (has_nftables)
		TRY(nft_names_add(probe, fetch_direct("$chain")));
	TRY(probe_plan(probe, planner->plan, NULL, &event));
	event_record(planner, &event, NULL);
	return NULL;
}

static struct error *chain_plan(struct planner *planner, const site_group_list *groups)
{
	static const struct synthetic_field details[] = {
		{ "place", 32 }, { "other", 64 }, { "number", 64 }, { "chain", 64 }
	};
	uint64_t capacity = planner->packets->request->max_buffers;
	struct set *live = &planner->live;
	struct plan *plan = planner->plan;
	struct arena *arena = planner->arena;

	*live = (struct set){ "",
			      { (struct synthetic_field *)details, ARRAY_COUNT(details) },
			      arena_printf(arena, "place & %d", PLACE_ENDS),
			      capacity };
	live->lives = plan_side_instance(plan, plan_instance_name(plan, "lives"));
	live->sites = plan_side_instance(plan, plan_instance_name(plan, "sites"));
	live->addition_filter = arena_printf(arena, "place & %d", PLACE_ADDS_OTHER);
	live->added_detail = "other";
	set_plan(plan, live);
	if (vector_any(group, groups, (*group)->role == ROLE_CARRIED)) {
		planner->carrying = pair_make(live->ask->event, strings_of(arena, "common_cpu"),
					      hist_size_per_cpu(1));
		planner->carried = pair_keep(plan, &planner->carrying, "held", "obj");
		pair_start_plan(plan, &planner->carrying, live->sites,
				arena_printf(arena, "!(%s)", live->removal_filter));
	}
	return step_reader_plan(planner, vector_any(group, groups, (*group)->role == ROLE_CHAIN));
}

/* One fetch of each site, by its offset in struct site_values; NULL if they have none. */
static struct fetch *fetches_gather(struct arena *arena, const struct site_group *group,
				    size_t offset)
{
	struct fetch *fetches = arena_alloc(arena, group->sites.count * sizeof(*fetches));

	for (size_t i = 0; i < group->sites.count; i++)
		memcpy(&fetches[i], (const char *)&group->sites.items[i] + offset,
		       sizeof(*fetches));
	return fetches->text ? fetches : NULL;
}

#define FETCHES(arena, group, member)                                                              \
	fetches_gather(arena, group, offsetof(struct site_values, member))

static int64_t place_number(size_t place, enum role role)
{
	int64_t number = (int64_t)place * PLACE_STRIDE;

	if (roles[role].ends)
		return number + PLACE_ENDS;
	if (roles[role].adds_other)
		return number + PLACE_ADDS_OTHER;
	return number;
}

/* The fields that say which place it is, and what happens to which buffer there. */
static struct error *place_fields_add(const struct site_group *group, struct probe *probe)
{
	struct arena *arena = probe->context->arena;
	struct fetch *fetches = arena_alloc(arena, group->sites.count * sizeof(*fetches));

	for (size_t i = 0; i < group->sites.count; i++)
		fetches[i] = fetch_constant(arena,
					    place_number(group->sites.items[i].place, group->role));
	TRY(snapshot_field_add(probe, FIELD_PLACE, "u32", fetches));
	fetches = FETCHES(arena, group, skb);
	if (fetches)
		TRY(snapshot_field_add(probe, FIELD_SKB, "u64", fetches));
	fetches = FETCHES(arena, group, other);
	if (fetches)
		TRY(snapshot_field_add(probe, FIELD_OTHER, roles[group->role].other_type ?: "u64",
				       fetches));
	fetches = FETCHES(arena, group, number);
	if (fetches)
		TRY(snapshot_field_add(probe, FIELD_NUMBER, roles[group->role].number_type ?: "u32",
				       fetches));
	return NULL;
}

/* A detail of the set is 64 bits wide. */
static const char *detail_value(struct arena *arena, const struct fetch *fetch,
				enum snapshot_field field)
{
	return fetch->text ? hist_widen(arena, snapshot_field_name(field)) : "0";
}

/* Which hits of a place count; NULL for all. */
static const char *role_filter(struct arena *arena, enum role role)
{
	if (role == ROLE_VERDICT)
		return arena_printf(arena, "%s == %d", snapshot_field_name(FIELD_NUMBER), NF_DROP);
	return role == ROLE_JUMP ? nft_jump_filter(arena) : NULL;
}

/* On one event, triggers run in the order that they were added: the pick comes before the test. */
static struct error *group_chain(struct planner *planner, const struct site_group *group,
				 struct probe *probe)
{
	const char *pick = planner->picks[group->layer].filter;
	const struct site_values *has = group->sites.items;
	const char *skb = snapshot_field_name(FIELD_SKB);
	struct arena *arena = planner->arena;
	struct plan *plan = planner->plan;
	struct probe_event event;
	struct event_use use;
	string_list values;

	if (has->chain.text)
		TRY(snapshot_field_add(probe, FIELD_CHAIN, "u64", FETCHES(arena, group, chain)));
	if (pick != pushdown_never)
		TRY(pick_fields_add(&planner->picks[group->layer], probe, planner->sk_buff,
				    FETCHES(arena, group, skb)));
	TRY(probe_plan(probe, plan, NULL, &event));
	use = (struct event_use){ event.name, { planner->live.sites.instance, event.phase } };
	use.filter = pick == pushdown_always ? NULL : pick;
	if (pick != pushdown_never)
		set_add(plan, &planner->live, use, skb);
	use.filter = filters_both(arena, event.filter, role_filter(arena, group->role));
	values = strings_of(arena, has->skb.text ? skb : planner->carried,
			    snapshot_field_name(FIELD_PLACE),
			    detail_value(arena, &has->other, FIELD_OTHER),
			    detail_value(arena, &has->number, FIELD_NUMBER),
			    detail_value(arena, &has->chain, FIELD_CHAIN));
	if (has->skb.text)
		set_test(plan, &planner->live, use, values);
	else
		pair_end_plan(plan, &planner->carrying, use, planner->carrying.kept.keys,
			      planner->live.ask, values);
	return NULL;
}

static struct error *group_record(struct planner *planner, const struct site_group *group,
				  struct probe *probe)
{
	const struct fetch *skbs = FETCHES(planner->arena, group, skb);
	const char *filter = role_filter(planner->arena, group->role);
	struct probe_event event;

	if (skbs)
		TRY(packet_fields_add(planner, probe, skbs));
	if (group->sites.items->chain.text)
		TRY(nft_names_add(probe, group->sites.items->chain));
	TRY(probe_plan(probe, planner->plan, NULL, &event));
	if (!skbs && !filter)
		filter = plan_without_self(planner->plan, event.name, NULL);
	event_record(planner, &event, filter);
	return NULL;
}

static struct error *group_plan(struct planner *planner, struct site_group *group)
{
	struct probe *probe = probe_new(planner->context, &group->target);
	bool is_chained = planner->packets->has_chain && !roles[group->role].is_signal;

	probe->must_define = true;
	probe->kernel_decides = probe->is_unread = is_chained;
	if (group->spec && group->spec->filter) {
		TRY(probe_fields_add(probe, group->spec, false));
		TRY(probe_filter_add(probe, group->spec));
		vector_each(field, &probe->fields)
			(*field)->is_hidden = true;
	}
	TRY(place_fields_add(group, probe));
	if (is_chained)
		return group_chain(planner, group, probe);
	return group_record(planner, group, probe);
}

struct error *packet_probes_plan(struct probe_context *context, struct plan *plan,
				 struct packet_plan *packets)
{
	struct planner planner = { context, plan, plan->arena, packets };
	site_group_list groups = { 0 };
	size_t count = 0;

	TRY(fields_parse(&planner));
	TRY(feature_require(context->features, FEATURE_KPROBES, "following packets"));
	if (kernel_word_bits() == 32)
		return error_new("ftctl follows packets only in a 64-bit kernel");
	if (!context_kernel_types(context))
		return error_new("following packets needs the kernel's types: %s",
				 context->kernel_types_problem);
	TRY(context_kernel_type_parse(context, "struct sk_buff", &planner.sk_buff));
	TRY(places_choose(context, planner.sk_buff, packets, &groups));
	vector_each(group, &groups)
		count += (*group)->sites.count;
	TRY(context_limit_check(context, count,
				"narrow the functions with --only GLOB or --skip GLOB"));
	plan->tests_followed = plan->task_instance != plan->instance;
	way_choose(&planner);
	if (packets->has_chain)
		TRY(chain_plan(&planner, &groups));
	vector_each(group, &groups)
		TRY(group_plan(&planner, *group));
	return NULL;
}
