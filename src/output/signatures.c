#include "ftctl/output/signatures.h"

#include "ftctl/base/number.h"
#include "ftctl/base/text.h"
#include "ftctl/event/stage.h"
#include "ftctl/event/value.h"
#include "ftctl/symbols/elf_symbols.h"
#include "ftctl/tracefile/dat.h"
#include "ftctl/types/abi.h"

#define NOTE_SIGNATURE "signature"

struct signatures {
	struct arena *arena;
	struct kallsyms *kallsyms;
	struct type_source *types; /* NULL in a recording */
	struct map shared_names;   /* of several functions, which BTF does not tell apart */
	struct map known;	   /* from an address to a field_list, or to `no_signature` */
	struct buffer *notes;	   /* that get each new one; or NULL */
};

struct noting_stage {
	struct stage stage;
	struct signatures *signatures;
};

static const field_list no_signature;

/* "u32,0=A,1=B" */
static void type_note_add(struct buffer *note, const struct type *type)
{
	char letter = 'x';

	if (type->kind == TYPE_INTEGER || type->kind == TYPE_ENUM)
		letter = type->is_signed ? 's' : 'u';
	if (type->is_big_endian)
		letter = 'b';
	buffer_printf(note, "%c%" PRIu64, letter, 8 * type->size);
	vector_each(entry, &type->enumerators)
		buffer_printf(note, ",%" PRId64 "=%s", entry->value, entry->name);
}

static bool note_make(const struct signatures *signatures, uint64_t address, unsigned int word_size,
		      struct buffer *note)
{
	auto_arena struct arena *arena = arena_new();
	struct type_source *types = signatures->types;
	uint64_t size;
	const struct kernel_symbol *symbol = kallsyms_at(signatures->kallsyms, address, &size);
	const struct abi_slot *slot;
	struct function function;

	if (!symbol || symbol_is_clone(symbol->name) ||
	    map_get(&signatures->shared_names, symbol->name) ||
	    !types->function_find(types, symbol->module, symbol->name, &function))
		return false;
	slot = abi_slots(arena, arch_host(), &function);
	buffer_printf(note, "%" PRIx64, address);
	for (size_t i = 0; i < function.parameters.count; i++, slot++) {
		const struct parameter *parameter = &function.parameters.items[i];
		bool is_one_word = !slot->is_indirect && parameter->type->size <= word_size;

		if (*parameter->name)
			buffer_printf(note, " %s", parameter->name);
		else
			buffer_printf(note, " arg%zu", i + 1);
		buffer_printf(note, ":%u:", is_one_word ? slot->number : 0);
		type_note_add(note, parameter->type);
	}
	return true;
}

static struct notation enum_parse(struct arena *arena, const string_list *values)
{
	struct value_names *names = arena_make(arena, struct value_names);

	vector_each(text, values) {
		const char *at = *text;
		int64_t value;

		if (number_scan(&at, &value) && *at == '=')
			value_names_add(arena, names, value, at + 1);
	}
	return (struct notation){ NOTATION_ENUM, true, names };
}

/* "count:3:u64". One that is not among the words is unavailable. */
static struct event_field parameter_parse(struct arena *arena, const char *text)
{
	string_list parts = text_split(arena, text, ":,");
	const char *name = parts.count ? parts.items[0] : "";
	struct event_field field = {
		name, name, "", .size = 8, .element_size = 8, .bits = 64, .kind = VALUE_UNAVAILABLE
	};
	uint64_t word, bits;

	if (parts.count < 3 || !number_parse(parts.items[1], &word) || !word ||
	    word > CALL_WORD_COUNT || !number_parse(parts.items[2] + 1, &bits) || !bits ||
	    bits > 64)
		return field;
	field.offset = 8 * (word - 1);
	field.bits = bits;
	field.kind = VALUE_HEX;
	if (*parts.items[2] == 's')
		field.kind = VALUE_SIGNED;
	else if (strchr("ub", *parts.items[2]))
		field.kind = VALUE_UNSIGNED;
	if (*parts.items[2] == 'b')
		field.notation = (struct notation){ NOTATION_BIG_ENDIAN, true };
	if (parts.count > 3)
		field.notation =
			enum_parse(arena, &(string_list){ parts.items + 3, parts.count - 3 });
	return field;
}

static void note_take(struct signatures *signatures, const char *note)
{
	struct arena *arena = signatures->arena;
	field_list *fields = arena_make(arena, field_list);
	char *rest;
	uint64_t address = strtoull(note, &rest, 16);
	string_list parameters = text_split(arena, rest, " ");

	vector_each(text, &parameters) {
		struct event_field field = parameter_parse(arena, *text);

		vector_push(arena, fields, arena_copy(arena, &field, sizeof(field)));
	}
	map_put_number(arena, &signatures->known, address, fields);
}

/* A capture goes through the note too, so that it prints what its recording would. */
static void signature_learn(struct signatures *signatures, uint64_t address, unsigned int word_size)
{
	auto_buffer struct buffer note = { 0 };

	if (!note_make(signatures, address, word_size, &note)) {
		map_put_number(signatures->arena, &signatures->known, address, &no_signature);
		return;
	}
	note_take(signatures, buffer_text(&note));
	if (signatures->notes)
		dat_notes_add(signatures->notes, NOTE_SIGNATURE, buffer_text(&note));
}

const field_list *signature_find(struct signatures *signatures, uint64_t address,
				 unsigned int word_size)
{
	const field_list *fields;

	if (signatures->types && !map_get_number(&signatures->known, address))
		signature_learn(signatures, address, word_size);
	fields = map_get_number(&signatures->known, address);
	return fields == &no_signature ? NULL : fields;
}

static void shared_names_find(struct signatures *signatures)
{
	auto_arena struct arena *arena = arena_new();
	const kernel_symbol_list *symbols;
	struct map latest = { 0 };

	if (error_drop(kallsyms_all(signatures->kallsyms, &symbols)))
		return;
	vector_each(symbol, symbols) {
		const struct kernel_symbol *other;

		if (!symbol->is_code || text_after(symbol->name, "__pfx_"))
			continue;
		other = map_get(&latest, symbol->name);
		if (other && text_equal(other->module ?: "", symbol->module ?: ""))
			map_add(signatures->arena, &signatures->shared_names, symbol->name);
		map_put(arena, &latest, symbol->name, symbol);
	}
}

struct signatures *signatures_from_types(struct arena *arena, struct kallsyms *kallsyms,
					 struct type_source *types)
{
	struct signatures *signatures =
		arena_init(arena, struct signatures, arena, kallsyms, types);

	assert(types);
	shared_names_find(signatures);
	return signatures;
}

struct signatures *signatures_from_notes(struct arena *arena, struct cursor notes)
{
	struct signatures *signatures = arena_init(arena, struct signatures, arena);
	string_list lines = dat_notes_find(arena, notes, NOTE_SIGNATURE);

	vector_each(line, &lines)
		note_take(signatures, *line);
	return signatures;
}

static struct error *noting_event(struct consumer *consumer, const struct event *event)
{
	struct noting_stage *stage = container_of(consumer, struct noting_stage, stage.consumer);
	const struct event_field *function = NULL;

	if (text_equal(event->type->system, "ftrace") && event_field_find(event->type, "args"))
		function = event_field_find(event->type, "func");
	if (function)
		signature_find(stage->signatures, field_number(function, event),
			       event->type->model.word_size);
	return stage_event(consumer, event);
}

struct consumer *signatures_stage_new(struct signatures *signatures, struct buffer *notes,
				      struct consumer *next)
{
	struct noting_stage *stage =
		arena_init(signatures->arena, struct noting_stage, .signatures = signatures);

	signatures->notes = notes;
	stage_start(&stage->stage, next);
	stage->stage.consumer.event = noting_event;
	return &stage->stage.consumer;
}
