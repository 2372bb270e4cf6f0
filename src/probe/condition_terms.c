/* The comparisons of a probe that are in the user's terms: see event/filter_terms.h. */
#include "condition.h"
#include "ftctl/base/text.h"
#include "ftctl/event/filter_terms.h"
#include "ftctl/event/value.h"
#include "notations.h"

struct probe_enumerators {
	struct enumerators enumerators;
	const struct probe *probe;
};

static bool enumerator_find(struct enumerators *self, const char *name, int64_t *value)
{
	const struct probe *probe =
		container_of(self, struct probe_enumerators, enumerators)->probe;

	return context_enumerator_find(probe->context, probe->target->sites.items->file, name,
				       value);
}

struct error *condition_translate(struct probe *probe, struct probe_field *field,
				  const struct reading *reading, struct filter *node)
{
	struct probe_enumerators others = { { enumerator_find }, probe };
	struct operand_terms terms = { .kind = VALUE_UNSIGNED,
				       .bits = reading->bits,
				       .is_array =
					       reading->form != FORM_NUMBER || reading->unavailable,
				       .enumerators = &others.enumerators };

	if (reading_is_string(reading) || reading->kind == MARK_FLOAT ||
	    field->notation.kind == NOTATION_PATH)
		return NULL;
	field_names_complete(probe, field);
	terms.notation = field->notation;
	if (!terms.is_array)
		terms.kind = mark_value_kind(reading->kind);
	return comparison_translate(probe->context->arena, node, &terms);
}

/* A filter cannot test an array, so the two words of an address of IPv6 are fetched again. */
struct error *address_bind(struct probe *probe, struct condition *condition)
{
	struct arena *arena = probe->context->arena;
	const struct ip_network *network = condition->node->network;
	const struct reading *readings = condition->field->readings;
	size_t sites = probe->target->sites.count;
	struct place *places = arena_alloc(arena, sites * sizeof(*places));
	string_list tests = { 0 };

	for (size_t i = 0; i < sites; i++)
		if (readings[i].form != FORM_LIST || readings[i].unavailable)
			return NULL;
	for (size_t at = 0; at < network->size; at += 8) {
		uint64_t mask = bytes_number(network->mask + at, 8);
		uint64_t bits = bytes_number(network->bytes + at, 8);
		struct probe_field *word;

		for (size_t i = 0; i < sites; i++)
			places[i] =
				(struct place){ fetch_moved(arena, readings[i].fetch, (int64_t)at),
						.sum = readings[i].sum };
		TRY(probe_places_add(probe, NULL, places, "x64", &word));
		word->needs_no_guard = true;
		if (mask == UINT64_MAX)
			strings_printf(arena, &tests, "%s == %#" PRIx64, word->name, bits);
		else
			vector_push(arena, &tests, bits_test_text(arena, word->name, mask, bits));
	}
	condition->text = arena_printf(arena, "%s(%s)",
				       condition->node->comparison == COMPARE_UNEQUAL ? "!" : "",
				       text_join(arena, &tests, " && "));
	return NULL;
}
