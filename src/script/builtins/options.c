/* What the command line and the settings give a script: getopt() and `config`. */
#include "builtins.h"
#include "script/syntax/lexer.h"

/* What follows the last "--name" of the command line: "=VALUE" or nothing. Else NULL. */
static const char *option_rest(const struct script *script, const char *name)
{
	const char *last = NULL;

	vector_each(option, &script->options) {
		const char *rest = text_after(*option, name);

		if (rest && (!*rest || *rest == '='))
			last = rest;
	}
	return last;
}

/* `node` is the option's default, which says what it takes. */
static struct error *option_take(struct checker *checker, struct node *node, const char *name,
				 const char *rest)
{
	const char *value = *rest ? rest + 1 : "true";

	if (!*rest && !node->type.is_boolean)
		return check_error(checker, node, "%s needs a value: write %s=VALUE", name, name);
	if (node->kind == NODE_STRING) {
		node_set_string(node, value);
	} else if (node->type.is_boolean && word_is_among(value, "true false 1 0")) {
		node->number = word_is_among(value, "true 1");
	} else if (node->type.is_boolean && checks_new(checker)) {
		return check_error(checker, node, "%s is '%s', and not true or false", name, value);
	} else if (!word_number(checker, value, &node->number)) {
		return check_error(checker, node, "%s is '%s', which is no number", name, value);
	} else if (node->type.is_signed && *value != '-' && node->number > INT64_MAX) {
		return check_error(checker, node, "%s is '%s', which is too large for an int64",
				   name, value);
	}
	return NULL;
}

/* The call becomes its default, which is `false` if left out, and that gets the option's value. */
static struct error *getopt_check(struct checker *checker, struct node *node)
{
	const char *name = arena_printf(checker->arena, "--%s", child_of(node, 0)->text);
	const char *rest = option_rest(checker->script, name);

	if (map_add(checker->arena, &checker->script->known_options, name))
		strings_printf(checker->arena, &checker->script->option_help,
			       child_find(node, 2) ? "%s (%s)" : "%s%s", name,
			       child_find(node, 2) ? child_of(node, 2)->text : "");
	if (child_find(node, 1))
		*node = *child_of(node, 1);
	else
		*node = (struct node){ NODE_NUMBER, .at = node->at,
				       .type = { KIND_INTEGER, .is_boolean = true, 64 } };
	if (node->kind != NODE_NUMBER && node->kind != NODE_STRING)
		return check_error(checker, node, "getopt() needs a constant here");
	/* It may get any value, so it is no literal. */
	if (node->is_literal)
		node_set_number(node, node->number,
				(node->type.is_signed && !node->type.is_flexible) ||
					(rest && text_after(rest, "=-")));
	return rest ? option_take(checker, node, name, rest) : NULL;
}

/* bpftrace's own limit, which ftctl has only if it is set. */
#define MAP_KEYS_DEFAULT 4096

static void setting_add(struct checker *checker, struct node *record, string_list *names,
			const char *name, struct node value)
{
	value.at = record->at;
	value.is_checked = value.type.kind != KIND_UNKNOWN;
	vector_push(checker->arena, names, name);
	node_adopt(checker->program, record, node_alloc(checker->program, &value));
}

/* A record of the settings that have an effect here. */
static struct error *config_check(struct checker *checker, struct node *node)
{
	const struct config *config = &checker->script->config;
	const char *missing = config->missing_probes ?: "error";
	const struct {
		const char *name;
		struct node value;
	} settings[] = {
		{ "print_maps_on_exit",
		  { NODE_NUMBER, .number = config->prints_maps, .type = type_of_boolean() } },
		{ "max_cat_bytes", { NODE_NUMBER, .number = config->max_cat_bytes } },
		{ "max_map_keys",
		  { NODE_NUMBER, .number = config->max_map_keys ?: MAP_KEYS_DEFAULT } },
		{ "max_strlen", { NODE_NUMBER, .number = config->max_strlen } },
		{ "str_trunc_trailer", { NODE_STRING, .text = config->trailer } },
		{ "missing_probes", { NODE_STRING, .text = missing } },
		{ "stack_mode", { NODE_STRING, .text = config->stack_mode } },
	};
	string_list names = { 0 };

	*node = (struct node){ NODE_TUPLE, .at = node->at };
	for (size_t i = 0; i < ARRAY_COUNT(settings); i++)
		setting_add(checker, node, &names, settings[i].name, settings[i].value);
	node->type.names = names.items;
	return node_check(checker, node);
}

const struct builtin option_builtins[] = {
	{ "getopt", "S?vS", KIND_INTEGER, getopt_check },
	{ "config", NULL, KIND_TUPLE, config_check },
	{ 0 },
};
