/*
 * A print format says how the kernel shows each field, and so what the field is:
 *
 *   "%s", __print_symbolic(REC->reason, { 3, "NO_SOCKET" })              an enum
 *   "%s", REC->state & 0xff ? __print_flags(REC->state & 0xff, ...) : "R"   flags, and 0 is "R"
 *   "%pI4", REC->saddr                                                   an address
 *
 * A table that names only a part of a field, or that another field chooses, is left alone.
 */
#include "print_notations.h"

#include <ctype.h>
#include <event-parse.h>

#include "ftctl/base/ip_address.h"
#include "ftctl/base/number.h"
#include "ftctl/base/text.h"

struct learner {
	struct arena *arena;
	struct event_type *type;
	const char *print;
};

static const struct tep_print_arg *casts_skip(const struct tep_print_arg *arg)
{
	while (arg && arg->type == TEP_PRINT_TYPE)
		arg = arg->typecast.item;
	return arg;
}

static bool is_of_type(const struct tep_print_arg *arg, enum tep_print_arg_type type)
{
	return arg && arg->type == type;
}

static bool is_operator(const struct tep_print_arg *arg, const char *symbol)
{
	return is_of_type(arg, TEP_PRINT_OP) && text_equal(arg->op.op, symbol);
}

static bool number_read(const char *text, uint64_t *value)
{
	int64_t number;

	text = text_skip_blanks(text);
	if (!number_scan(&text, &number) || text[strspn(text, "uUlL ")])
		return false;
	*value = number;
	return true;
}

/* Only what masks are made of. */
static bool constant_read(const struct tep_print_arg *arg, uint64_t *value)
{
	uint64_t left, right;

	arg = casts_skip(arg);
	if (is_of_type(arg, TEP_PRINT_ATOM))
		return number_read(arg->atom.atom, value);
	if (!is_of_type(arg, TEP_PRINT_OP) || !constant_read(arg->op.left, &left) ||
	    !constant_read(arg->op.right, &right))
		return false;
	if (is_operator(arg, "|"))
		*value = left | right;
	else if (is_operator(arg, "+"))
		*value = left + right;
	else if (is_operator(arg, "<<") && right < 64)
		*value = left << right;
	else
		return false;
	return true;
}

static struct event_field *field_of(const struct learner *learner, const struct tep_print_arg *arg)
{
	arg = casts_skip(arg);
	if (!is_of_type(arg, TEP_PRINT_FIELD))
		return NULL;
	return (struct event_field *)event_field_find(learner->type, arg->field.name);
}

/* Of "REC->f" or "REC->f & MASK". */
static struct event_field *masked_field_of(const struct learner *learner,
					   const struct tep_print_arg *arg)
{
	arg = casts_skip(arg);
	return field_of(learner, is_operator(arg, "&") ? arg->op.left : arg);
}

/* The library takes an enumerator in an expression, as in { 1 << BH_New, "N" }, for 0. */
static bool entry_has_enumerator(const struct learner *learner, const char *name)
{
	const char *end = strstr(learner->print, arena_printf(learner->arena, "\"%s\"", name));

	for (const char *at = end; at && at > learner->print && at[-1] != '{' && at[-1] != '"';
	     at--)
		if (isupper((unsigned char)*at) && at < end && !isalnum((unsigned char)at[-1]))
			return true;
	return false;
}

/* With `names_bits`, the field is the number of a flag's bit. */
static struct value_names *table_read(const struct learner *learner,
				      const struct event_field *field,
				      const struct tep_print_flag_sym *entry, bool names_bits)
{
	struct arena *arena = learner->arena;
	struct value_names *names = arena_init(
		arena, struct value_names, text_after(text_skip(field->c_type, "const "), "enum "));
	uint64_t value;

	for (; entry; entry = entry->next) {
		if (!entry->value || !entry->str || !*entry->str ||
		    (!entry->next && text_equal(entry->str, "0")))
			continue;
		if (text_is_identifier(entry->value) && !names_bits)
			vector_push(arena, &names->unvalued,
				    (struct unvalued_name){ entry->value, entry->str });
		if (!number_read(entry->value, &value) ||
		    entry_has_enumerator(learner, entry->str) ||
		    (names_bits && __builtin_popcountll(value) != 1))
			continue;
		if (names_bits)
			value = __builtin_ctzll(value);
		value_names_add(arena, names,
				number_extend(value, field->bits, field->kind == VALUE_SIGNED),
				entry->str);
	}
	return names;
}

/* Returns the field that has got the names; or NULL. It must be `tested`, unless that is NULL. */
static struct event_field *table_apply(const struct learner *learner,
				       const struct tep_print_arg *arg,
				       const struct event_field *tested)
{
	const struct tep_print_flag_sym *entries = NULL;
	enum notation_kind kind = NOTATION_ENUM;
	struct event_field *field = NULL;
	bool names_bits = false;
	uint64_t one;

	if (is_of_type(arg, TEP_PRINT_SYMBOL)) {
		field = field_of(learner, arg->symbol.field);
		entries = arg->symbol.symbols;
	} else if (is_of_type(arg, TEP_PRINT_FLAGS)) {
		const struct tep_print_arg *flags = casts_skip(arg->flags.field);

		names_bits =
			is_operator(flags, "<<") && constant_read(flags->op.left, &one) && one == 1;
		field = names_bits ? field_of(learner, flags->op.right)
				   : masked_field_of(learner, flags);
		kind = names_bits ? NOTATION_ENUM : NOTATION_FLAGS;
		entries = arg->flags.flags;
	}
	if (!field || field->notation.kind || field->is_array || field->kind == VALUE_TEXT ||
	    (tested && tested != field))
		return NULL;
	field->notation =
		(struct notation){ kind, true, table_read(learner, field, entries, names_bits) };
	return field;
}

/*
 * "REC->f ? TABLE : TEXT" names 0 too. After it, "REC->f & BIT ? TEXT : """ adds to that name, as
 * sched_switch does for a task that was preempted: "R+".
 */
static void conditional_apply(const struct learner *learner, const struct tep_print_arg *arg)
{
	const struct tep_print_arg *test = casts_skip(arg->op.left);
	const struct tep_print_arg *yes = casts_skip(arg->op.right->op.left);
	const struct tep_print_arg *no = casts_skip(arg->op.right->op.right);
	struct event_field *field = masked_field_of(learner, test);
	struct value_names *names;
	uint64_t bit;

	if (!field || !is_of_type(no, TEP_PRINT_ATOM))
		return;
	if (table_apply(learner, yes, field)) {
		if (*no->atom.atom)
			value_names_add(learner->arena, (struct value_names *)field->notation.names,
					0, no->atom.atom);
		return;
	}
	names = (struct value_names *)field->notation.names;
	if (field->notation.kind == NOTATION_FLAGS && value_name_find(names, 0) &&
	    is_of_type(yes, TEP_PRINT_ATOM) && !*no->atom.atom && is_operator(test, "&") &&
	    constant_read(test->op.right, &bit))
		value_names_add(learner->arena, names, bit,
				arena_printf(learner->arena, "%s%s", value_name_find(names, 0),
					     yes->atom.atom));
}

/* `kind` is what follows "%pI". A letter after the 4 asks for another order of the bytes. */
static void address_apply(struct event_field *field, const char *kind)
{
	if (!field || field->storage != STORAGE_FIXED || !field->is_array)
		return;
	if (*kind == '4' && !isalpha((unsigned char)kind[1]) && field->size == IPV4_SIZE)
		field->notation = (struct notation){ NOTATION_IPV4, true };
	else if (*kind == '6' && field->size == IPV6_SIZE)
		field->notation = (struct notation){ NOTATION_IPV6, true };
	else if (*kind == 'S' && field->kind != VALUE_TEXT)
		field->notation = (struct notation){ NOTATION_SOCKET, true };
}

static void addresses_apply(const struct learner *learner)
{
	const struct tep_print_arg *arg = learner->type->parsed->print_fmt.args;

	for (const char *at = learner->type->parsed->print_fmt.format;
	     arg && at && (at = strchr(at, '%'));) {
		if (*++at == '%') {
			at++;
			continue;
		}
		for (; *at && !isalpha((unsigned char)*at); at++)
			if (*at == '*' && arg->next)
				arg = arg->next;
		if (text_after(at, "pI"))
			address_apply(field_of(learner, arg), at + 2);
		arg = arg->next;
	}
}

void print_notations_apply(struct arena *arena, struct event_type *type, const char *print)
{
	struct learner learner = { arena, type, print };

	vector_each(field, &type->fields)
		if (text_after(text_skip(field->c_type, "const "), "__be") &&
		    field->kind == VALUE_UNSIGNED && !text_equal(type->system, "syscalls"))
			field->notation = (struct notation){ NOTATION_BIG_ENDIAN, true };
	if (type->parsed->flags & TEP_EVENT_FL_FAILED)
		return;
	for (const struct tep_print_arg *at = type->parsed->print_fmt.args; at; at = at->next) {
		const struct tep_print_arg *arg = casts_skip(at);

		if (is_operator(arg, "?") && is_of_type(arg->op.right, TEP_PRINT_OP))
			conditional_apply(&learner, arg);
		else
			table_apply(&learner, arg, NULL);
	}
	addresses_apply(&learner);
}
