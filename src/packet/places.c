/*
 * Chooses the places. Some of the table's only show a packet's way. Following needs the others:
 * where the filter is tested, where a buffer is copied or merged, and where it ends. Those are
 * probed whatever --only and --skip say.
 */
#include "places.h"

#include "ftctl/base/text.h"
#include "ftctl/probe/lookup.h"
#include "ftctl/probe/taking.h"
#include "ftctl/types/abi.h"
#include "nftables.h"

struct survey {
	struct probe_context *context;
	struct arena *arena;
	const struct packet_request *request;
	const struct type *sk_buff;
	struct packet_plan *packets;
	site_group_list *groups;
	struct map places; /* by name, to one more than their index */
	string_list names; /* that --skip could match */
};

static bool is_wanted(struct survey *survey, const char *name)
{
	const struct packet_request *request = survey->request;

	vector_push(survey->arena, &survey->names, name);
	if (vector_any(glob, &request->skip, text_matches(*glob, name)))
		return false;
	return !request->only.count || vector_any(glob, &request->only, text_matches(*glob, name));
}

static size_t place_add(struct survey *survey, struct packet_place place)
{
	size_t index = survey->packets->places.count;

	vector_push(survey->arena, &survey->packets->places, place);
	if (!map_get(&survey->places, place.name))
		map_put(survey->arena, &survey->places, place.name,
			arena_copy(survey->arena, &index, sizeof(index)));
	return index;
}

static struct site_group *group_add(struct survey *survey, struct target target, enum role role,
				    enum layer layer)
{
	return *vector_push(
		survey->arena, survey->groups,
		arena_init(survey->arena, struct site_group, target, .role = role, .layer = layer));
}

/* Kprobes with the same role and layer share events. */
static void kprobe_add(struct survey *survey, struct site site, struct site_values values)
{
	const struct packet_place *place = &survey->packets->places.items[values.place];
	struct site_group **found = vector_find(
		each, survey->groups,
		(*each)->target.kind == &kind_kprobe && (*each)->role == place->role &&
			(*each)->layer == place->layer && (*each)->sites.count < SITES_PER_EVENT);
	struct site_group *group = found ? *found : NULL;

	if (!group)
		group = group_add(
			survey, (struct target){ &kind_kprobe, .head = "p", .title = place->name },
			place->role, place->layer);
	vector_push(survey->arena, &group->target.sites, site);
	vector_push(survey->arena, &group->sites, values);
}

static struct fetch argument(const struct survey *survey, unsigned int number)
{
	return abi_kernel_argument(survey->arena, arch_host(), number).fetch;
}

static struct error *member_fetch(const struct survey *survey, const char *type_name,
				  struct fetch pointer, const char *member, struct fetch *fetch)
{
	struct place place = { pointer };

	TRY(context_kernel_type_parse(survey->context, type_name, &place.type));
	TRY(place_member(survey->arena, &place, member));
	*fetch = place.fetch;
	return NULL;
}

static struct error *values_find(struct survey *survey, enum role role, struct site_values *values)
{
	switch (role) {
	case ROLE_HOOK:
		TRY(member_fetch(survey, "struct nf_hook_state *", argument(survey, 2), "pf",
				 &values->other));
		return member_fetch(survey, "struct nf_hook_state *", argument(survey, 2), "hook",
				    &values->number);
	case ROLE_CHAIN:
		nft_chain_values(survey->context, argument(survey, 2), values);
		return NULL;
	case ROLE_JUMP:
		nft_jump_values(survey->arena, argument(survey, 1), values);
		return NULL;
	case ROLE_GRO:
		values->other = argument(survey, 1);
		return member_fetch(survey, "struct sk_buff *", values->other, "len",
				    &values->number);
	case ROLE_COPY:
	case ROLE_COALESCE:
		values->other = argument(survey, 1);
		return NULL;
	default:
		return NULL;
	}
}

/* The argument that is the packet; 0 if this kernel's function takes none. */
static unsigned int argument_choose(const struct survey *survey, const struct place_row *row,
				    const struct kernel_symbol *symbol)
{
	struct type_source *types = context_kernel_types(survey->context);
	struct function function;
	unsigned int first = 0;

	if (row->role == ROLE_CHAIN || row->role == ROLE_JUMP ||
	    !types->function_find(types, symbol->module, symbol->name, &function))
		return row->argument;
	for (size_t number = function.parameters.count; number; number--) {
		if (!type_points_to(function.parameters.items[number - 1].type, survey->sk_buff))
			continue;
		if (number == row->argument)
			return number;
		first = number;
	}
	return row->role == ROLE_STEP ? first : 0;
}

static void verdict_add(struct survey *survey, struct site site)
{
	struct target target = { &kind_kprobe, true, "r128", "verdict" };
	struct site_group *group = group_add(survey, target, ROLE_VERDICT, LAYER_UNKNOWN);
	size_t place = place_add(survey, (struct packet_place){ site.title, ROLE_VERDICT });

	site.is_entry = false;
	vector_push(survey->arena, &group->target.sites, site);
	vector_push(survey->arena, &group->sites,
		    (struct site_values){ place, .number = fetch_direct("$retval") });
}

static struct error *function_add(struct survey *survey, const struct place_row *row,
				  struct packet_place place)
{
	struct site site = { row->name, .is_entry = true, .is_optional = true };
	struct site_values values = { 0 };
	kernel_symbol_list symbols;
	unsigned int number;

	TRY(context_kernel_code(survey->context, row->name, &symbols));
	number = symbols.count == 1 ? argument_choose(survey, row, symbols.items) : 0;
	if (!number && text_equal(row->name, "__copy_skb_header"))
		context_note(survey->context,
			     "this kernel has no function %s, so a packet is not followed into "
			     "its clones and copies",
			     row->name);
	if (!number)
		return NULL;
	TRY(kernel_site_text(survey->context, symbols.items, 1, 0, &site.text));
	values.place = place_add(survey, place);
	values.skb = argument(survey, number);
	TRY(values_find(survey, row->role, &values));
	kprobe_add(survey, site, values);
	if (row->role == ROLE_CHAIN)
		verdict_add(survey, site);
	return NULL;
}

static struct fetch event_fetch(const struct survey *survey, const struct target *target,
				const char *name)
{
	const struct event_field *field = event_field_find(target->type, name);

	if (!field)
		return (struct fetch){ 0 };
	return event_field_place(survey->context, target->type, field, false).fetch;
}

static struct error *tracepoint_add(struct survey *survey, const struct place_row *row,
				    struct packet_place place)
{
	struct site_values values = { 0 };
	struct event_name event;
	struct target target;

	TRY(event_name_parse(survey->arena, row->name, &event));
	target = target_for_event(survey->arena, event);
	TRY(error_prefix(target_event_type(survey->context, &target),
			 "following packets needs the tracepoint %s", row->name));
	values.place = place_add(survey, place);
	values.skb = event_fetch(survey, &target, "skbaddr");
	if (!values.skb.text)
		return error_new("the tracepoint %s has no field skbaddr", row->name);
	if (row->role == ROLE_DROP) {
		values.other = event_fetch(survey, &target, "location");
		values.number = event_fetch(survey, &target, "reason");
		survey->packets->reason = event_field_find(target.type, "reason");
	}
	vector_push(survey->arena, &group_add(survey, target, row->role, row->layer)->sites,
		    values);
	return NULL;
}

static struct error *row_add(struct survey *survey, const struct place_row *row)
{
	const struct packet_request *request = survey->request;
	struct packet_place place = { text_last_part(row->name, ':'), row->role, row->layer };

	place.is_shown = is_wanted(survey, place.name);
	if (roles[row->role].is_plumbing && !request->takes_all_functions && !request->only.count)
		place.is_shown = false;
	if (!place.is_shown && row->role == ROLE_STEP && row->layer == LAYER_UNKNOWN)
		return NULL;
	if (strchr(row->name, ':'))
		return tracepoint_add(survey, row, place);
	return function_add(survey, row, place);
}

/* Every function that takes an sk_buff, and is not in the table. */
static struct error *others_add(struct survey *survey)
{
	struct type_source *types = context_kernel_types(survey->context);
	struct taking taking = { survey->context, survey->sk_buff };
	function_list functions = { 0 };
	const char *last = NULL;
	size_t place = 0;

	types->functions_taking(types, survey->sk_buff, &functions);
	taking_start(&taking);
	vector_each(function, &functions)
		if (!map_get(&survey->places, function->name) && is_wanted(survey, function->name))
			TRY(taking_function_add(&taking, function));
	taking_skipped_report(&taking);
	vector_each(taker, &taking.takers) {
		if (taker->site.title != last)
			place = place_add(survey, (struct packet_place){ taker->site.title,
									 .is_shown = true });
		last = taker->site.title;
		kprobe_add(survey, taker->site, (struct site_values){ place, taker->object.fetch });
	}
	return NULL;
}

/* It has no text if the site is not passed a packet. */
static struct fetch site_packet(const struct survey *survey, const struct target *target,
				const struct site *site)
{
	const struct variable *variable;

	if (target->kind->is_event)
		return event_fetch(survey, target, "skbaddr");
	variable = vector_find(each, &site->variables,
			       !site->file && each->place.type && !each->place.unavailable &&
				       type_points_to(each->place.type, survey->sk_buff));
	return variable ? variable->place.fetch : (struct fetch){ 0 };
}

static struct error *at_target_add(struct survey *survey, const struct probe_spec *spec,
				   struct target *target)
{
	struct packet_place place = { arena_printf(survey->arena, "%s%s", target->title,
						   target->is_return ? "%return" : ""),
				      .is_shown = true };
	const size_t *known = map_get(&survey->places, place.name);
	struct site_group *group;
	size_t index;

	/* One call would be two steps. */
	if (known && survey->packets->places.items[*known].is_shown && !spec->filter)
		return NULL;
	if (target->kind->is_event)
		TRY(target_event_type(survey->context, target));
	if (vector_any(site, &target->sites, !site_packet(survey, target, site).text))
		place.role = ROLE_CARRIED;
	index = place_add(survey, place);
	group = group_add(survey, *target, place.role, LAYER_UNKNOWN);
	group->spec = spec;
	vector_each(site, &target->sites) {
		struct site_values values = { index };

		if (place.role == ROLE_STEP)
			values.skb = site_packet(survey, target, site);
		vector_push(survey->arena, &group->sites, values);
	}
	return NULL;
}

static struct error *at_add(struct survey *survey, const char *text)
{
	struct probe_spec *spec = arena_make(survey->arena, struct probe_spec);
	target_list targets;

	if (text_equal(text_trim(survey->arena, text), "*"))
		return error_hint(error_usage("--at '*' is only for objtrace"),
				  "--all-functions shows every function that takes the packet; add "
				  "others by name or glob: --at 'k:fib_*'");
	TRY(probe_spec_parse(survey->arena, text, spec));
	TRY(fields_unshown_check(survey->arena, spec, 0, "--at"));
	TRY(targets_resolve(survey->context, spec, &targets));
	vector_each(target, &targets)
		TRY(at_target_add(survey, spec, target));
	return NULL;
}

/* `text` may be NULL. */
static struct error *switch_add(struct survey *survey, const char *text, enum role role)
{
	struct probe_spec *spec = arena_make(survey->arena, struct probe_spec);
	const char *name = role == ROLE_START ? "--start" : "--stop";
	struct site_values values = { 0 };
	target_list targets;

	if (!text)
		return NULL;
	TRY(probe_spec_parse(survey->arena, text, spec));
	TRY(fields_unshown_check(survey->arena, spec, 0, name));
	TRY(targets_resolve(survey->context, spec, &targets));
	values.place = place_add(survey, (struct packet_place){ name, role });
	vector_each(target, &targets) {
		struct site_group *group = group_add(survey, *target, role, LAYER_UNKNOWN);

		group->spec = spec;
		while (group->sites.count < target->sites.count)
			vector_push(survey->arena, &group->sites, values);
	}
	return NULL;
}

static struct error *globs_check(const struct survey *survey)
{
	vector_each(glob, &survey->request->only) {
		if (vector_any(place, &survey->packets->places,
			       place->is_shown && text_matches(*glob, place->name)))
			continue;
		return error_hint(
			error_new("--only %s matches no function that takes a packet", *glob),
			"it must be one that can be probed and that --skip leaves; if it is in a "
			"module, load that first");
	}
	vector_each(glob, &survey->request->skip)
		if (!vector_any(name, &survey->names, text_matches(*glob, *name)))
			context_note(survey->context, "--skip %s matches none of the places",
				     *glob);
	return NULL;
}

struct error *places_choose(struct probe_context *context, const struct type *sk_buff,
			    struct packet_plan *packets, site_group_list *groups)
{
	const struct packet_request *request = packets->request;
	struct survey survey = { context, context->arena, request, sk_buff, packets, groups };

	for (const struct place_row *row = place_rows; row->name; row++)
		TRY(row_add(&survey, row));
	if (request->takes_all_functions || request->only.count)
		TRY(others_add(&survey));
	TRY(globs_check(&survey));
	vector_each(text, &request->at)
		TRY(at_add(&survey, *text));
	TRY(switch_add(&survey, request->stop, ROLE_STOP));
	return switch_add(&survey, request->start, ROLE_START);
}
