#include "computed.h"

#include "ftctl/base/text.h"

#define WHAT "an index that is no constant"

struct builder {
	struct arena *arena;
	const struct probe *probe;
	struct computation *computation;
	size_t sites;
	struct map passed; /* the names in the synthetic event, by what they are at all sites */
};

bool probe_computes_address(const struct probe *probe)
{
	vector_each(field, &probe->fields)
		for (size_t i = 0; i < probe->target->sites.count; i++)
			if ((*field)->readings[i].sum && !(*field)->readings[i].unavailable)
				return true;
	return false;
}

static struct place *places_new(const struct builder *builder)
{
	return arena_alloc(builder->arena, builder->sites * sizeof(struct place));
}

static const char *places_key(const struct builder *builder, const struct place *places)
{
	const char *key = "";

	for (size_t i = 0; i < builder->sites; i++)
		key = arena_printf(builder->arena, "%s %s/%u", key, places[i].fetch.text,
				   places[i].bit_offset);
	return key;
}

/* A name for the next field of the synthetic event, or for one of the source that leads to it. */
static const char *next_name(const struct builder *builder, char letter)
{
	return arena_printf(builder->arena, "%c%zu", letter,
			    builder->computation->relayed.fields.count);
}

static struct fetch passed_fetch(const struct builder *builder, const char *name)
{
	return fetch_direct(arena_printf(builder->arena, "$%s", name));
}

/* A program's "@+OFFSET" means nothing to an eprobe. It is at a fixed distance from the site. */
static struct error *global_unfold(const struct builder *builder, size_t site, struct fetch *fetch)
{
	const struct target *target = builder->probe->target;
	const char *offset = text_after(fetch_root(builder->arena, fetch), "@+");
	int64_t distance;

	if (!offset)
		return NULL;
	if (target->is_return)
		return error_new(
			"a return probe cannot read a global variable together with " WHAT);
	distance = strtoll(offset, NULL, 0) -
		   strtoll(text_skip(target->sites.items[site].text, ":"), NULL, 0);
	*fetch = fetch_rebased(builder->arena, *fetch,
			       fetch_memory(builder->arena,
					    fetch_direct(arch_host()->instruction_pointer),
					    distance, false));
	return NULL;
}

/* The address of a global array is `offset` from the base. */
static struct error *base_find(const struct builder *builder, size_t site,
			       const struct address_sum *sum, struct place *base, uint64_t *offset)
{
	struct fetch global = sum->base;
	const kernel_symbol_list *all;
	const struct kernel_symbol *symbol;

	*base = (struct place){ sum->base };
	*offset = 0;
	if (!sum->is_global)
		return NULL;
	TRY(global_unfold(builder, site, &global));
	base->fetch = global.pointer ? fetch_pointer(builder->arena, &global)
				     : fetch_constant(builder->arena, 0);
	*offset = global.offset;
	if (global.pointer)
		return NULL;
	TRY(kallsyms_all(builder->probe->context->kallsyms, &all));
	symbol = vector_find(entry, all, entry->address && text_equal(entry->name, global.anchor));
	if (!symbol)
		return error_new("kallsyms does not give the address of %s", global.anchor);
	*offset += symbol->address;
	return NULL;
}

static struct error *unlike_error(const struct builder *builder, const char *label)
{
	return error_hint(
		error_new("the sites of %s differ too much to read %s together with " WHAT,
			  builder->probe->target->title, label),
		"probe one of them, by its address");
}

/* Has the source work out the field's address. */
static struct error *sum_pass(struct builder *builder, const struct probe_field *field,
			      const char **name)
{
	struct probe *source = builder->computation->source;
	struct place *bases = places_new(builder), *indexes = places_new(builder);
	const char *base = next_name(builder, 'b'), *index = next_name(builder, 'i'), *key;
	uint64_t scale = field->readings->sum->scale, offset = 0, first_offset = 0;

	for (size_t i = 0; i < builder->sites; i++) {
		const struct address_sum *sum = field->readings[i].sum;

		TRY(base_find(builder, i, sum, &bases[i], &offset));
		indexes[i] = sum->index;
		if (!i)
			first_offset = offset;
		if (offset != first_offset || sum->scale != scale)
			return unlike_error(builder, field->label);
	}
	key = arena_printf(builder->arena, "%s+%" PRIu64 "+%s*%" PRIu64, places_key(builder, bases),
			   offset, places_key(builder, indexes), scale);
	*name = map_get(&builder->passed, key);
	if (*name)
		return NULL;
	TRY(probe_places_add(source, base, bases, word_type('u'), NULL));
	TRY(probe_places_add(source, index, indexes, NULL, NULL));
	map_put(builder->arena, &builder->passed, key, *name = next_name(builder, 's'));
	relayed_add(builder->arena, &builder->computation->relayed, *name,
		    hist_address(builder->arena, offset, base, index, scale), false);
	return NULL;
}

/* An eprobe has constants and the kernel's globals too. */
static bool reader_has(const char *root)
{
	return *root == '\\' || *root == '@' || text_equal(root, "$COMM");
}

/* Has the source pass on what the readings start from. `name` is NULL if the reader has that. */
static struct error *root_pass(struct builder *builder, struct reading *readings, const char **name)
{
	const struct target *target = builder->probe->target;
	struct place *roots = places_new(builder);
	const struct event_field *own = NULL;
	bool is_needed = false, is_text;
	const char *key;

	for (size_t i = 0; i < builder->sites; i++) {
		if (text_equal(readings[i].fetch.text, "$comm"))
			readings[i].fetch = fetch_direct("$COMM");
		TRY(global_unfold(builder, i, &readings[i].fetch));
		roots[i].fetch = fetch_direct(fetch_root(builder->arena, &readings[i].fetch));
		is_needed |= !reader_has(roots[i].fetch.text) ||
			     !text_equal(roots[i].fetch.text, roots->fetch.text);
	}
	key = places_key(builder, roots);
	*name = map_get(&builder->passed, key);
	if (*name || !is_needed)
		return NULL;
	if (target->type)
		own = event_field_find(target->type, roots->fetch.text + 1);
	is_text = own && own->kind == VALUE_TEXT;
	if (is_text)
		*roots = event_field_place(builder->probe->context, target->type, own, false);
	map_put(builder->arena, &builder->passed, key, *name = next_name(builder, 'r'));
	relayed_add(builder->arena, &builder->computation->relayed, *name, *name, is_text);
	return probe_places_add(builder->computation->source, *name, roots,
				is_text ? NULL : word_type('u'), NULL);
}

/* Gives it to the reader, with one reading for all sites. */
static struct error *field_move(struct builder *builder, struct probe_field *field)
{
	struct reading *readings = field->readings;
	const char *name = NULL;

	if (readings->sum)
		TRY(sum_pass(builder, field, &name));
	else
		TRY(root_pass(builder, readings, &name));
	for (size_t i = 0; i < builder->sites; i++) {
		if (name)
			readings[i].fetch = fetch_rebased(builder->arena, readings[i].fetch,
							  passed_fetch(builder, name));
		if (!text_equal(readings[i].fetch.text, readings->fetch.text) ||
		    readings[i].form != readings->form || readings[i].kind != readings->kind ||
		    readings[i].bits != readings->bits || readings[i].shift != readings->shift)
			return unlike_error(builder, field->label);
	}
	field->plain = NULL;
	vector_push(builder->arena, &builder->computation->reader->fields, field);
	return NULL;
}

/* For the base or the index of the field that was moved last. */
static struct error *operand_move(struct builder *builder, const struct probe_field *subject,
				  bool of_index)
{
	struct arena *arena = builder->arena;
	struct reading *readings = arena_alloc(arena, builder->sites * sizeof(*readings));
	const char *name = arena_printf(arena, ANNOTATION_OPERAND "%zu",
					builder->computation->reader->fields.count);
	bool can_fail = false;

	for (size_t i = 0; i < builder->sites; i++) {
		const struct address_sum *sum = subject->readings[i].sum;
		struct place place = of_index ? sum->index : (struct place){ sum->base };

		TRY(reading_make(arena, place, NULL, false, &readings[i]));
		can_fail |= place.fetch.pointer && !place.fetch.cannot_fail;
	}
	if (!can_fail)
		return NULL;
	return field_move(builder, arena_init(arena, struct probe_field, name, subject->label, true,
					      .readings = readings));
}

/* Gives the reader a field that the kernel has given the source. */
static void site_pass(struct builder *builder, const char *own, const char *annotation)
{
	const char *name = next_name(builder, 'r');
	struct reading reading = { FORM_NUMBER, passed_fetch(builder, name), MARK_HEX,
				   kernel_word_bits() };

	relayed_add(builder->arena, &builder->computation->relayed, name, own, false);
	vector_push(builder->arena, &builder->computation->reader->fields,
		    arena_init(builder->arena, struct probe_field, annotation, "", true,
			       .readings = arena_copy(builder->arena, &reading, sizeof(reading))));
}

static struct error *field_check(const struct builder *builder, const struct probe_field *field)
{
	for (size_t i = 0; i < builder->sites; i++) {
		if (field->readings[i].unavailable)
			return error_new("cannot read %s at %s together with " WHAT ": %s",
					 field->label, builder->probe->target->sites.items[i].title,
					 field->readings[i].unavailable);
		if (field->readings[i].high)
			return error_new("cannot read %s together with " WHAT
					 ": it lies in two registers",
					 field->label);
		if (!field->readings[i].sum != !field->readings->sum)
			return unlike_error(builder, field->label);
	}
	return NULL;
}

struct error *computation_start(struct probe *probe, const struct plan *plan,
				struct computation *computation)
{
	struct arena *arena = probe->context->arena;
	struct builder builder = { arena, probe, computation, probe->target->sites.count };
	struct error *error;

	if (!plan->id || probe->kernel_decides)
		return error_hint(error_new("%s has " WHAT
					    ", which can be in no lasting probe or trigger",
					    probe->target->title),
				  "probe a function that is passed the element");
	error = features_require_chain(probe->context->features, WHAT);
	if (error)
		return error_hint(
			error,
			"give a constant index, or probe a function that is passed the element");
	*computation = (struct computation){ probe_new(probe->context, probe->target),
					     arena_copy(arena, probe, sizeof(*probe)) };
	computation->source->is_unread = computation->reader->must_define = true;
	computation->reader->fields = (typeof(probe->fields)){ 0 };
	vector_each(field, &probe->fields) {
		TRY(field_check(&builder, *field));
		TRY(field_move(&builder, *field));
		if (!(*field)->readings->sum)
			continue;
		TRY(operand_move(&builder, *field, false));
		TRY(operand_move(&builder, *field, true));
	}
	if (probe->target->is_return) {
		site_pass(&builder, "__probe_func", ANNOTATION_SITE);
		site_pass(&builder, "__probe_ret_ip", ANNOTATION_RETURN_SITE);
	} else if (!probe->target->kind->is_event) {
		site_pass(&builder, "__probe_ip", ANNOTATION_SITE);
	}
	return NULL;
}

struct error *computation_relay(struct computation *computation, struct plan *plan,
				const struct probe_event *source)
{
	const struct target *original = computation->source->target;
	struct event_use use = { source->name,
				 plan_side_instance(plan, plan_instance_name(plan, "addresses")) };
	const struct synthetic *synthetic;
	struct target target;

	if (vector_any(field, &computation->source->fields, (*field)->is_marked))
		return error_new("at %s, an index must be a plain integer of one type at all sites",
				 original->title);
	if (computation->relayed.values.count > HIST_VARIABLE_LIMIT)
		return error_new("%s has " WHAT ", so its fields can start from only %d values",
				 original->title, HIST_VARIABLE_LIMIT);
	synthetic = plan_synthetic(plan, plan_serial_name(plan, "address"),
				   computation->relayed.fields);
	use.where.phase = source->phase;
	plan_relay(plan, use, synthetic, computation->relayed.values);
	target = target_for_event(plan->arena, synthetic->event);
	target.title = original->title;
	target.label = original->label;
	computation->reader->target = arena_copy(plan->arena, &target, sizeof(target));
	return NULL;
}
