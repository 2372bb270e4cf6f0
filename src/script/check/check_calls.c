/* Finds a builtin by its name, and checks a call against its row in the table. */
#include "check.h"

#include <ctype.h>

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"

static const char *const refusals[][2] = {
	{ "override", "tracefs cannot change what a function returns" },
	{ "signal", "the script runs after the event, when the task has moved on" },
	{ "write_user", "tracefs cannot change memory" },
	{ "path", "it follows a chain of pointers to its end; "
		  "str(file->f_path.dentry->d_name.name) gives the last part" },
	{ "skboutput", "tracefs cannot copy packets" },
	{ "debugf", "it writes to the trace_pipe that all tracers share; use printf()" },
	{ "unwatch", "tracefs has no watchpoints" },
	{ "signal_thread", "the script runs after the event, when the task has moved on" },
	{ "kfunc_exist", "only eBPF can call the kernel's functions" },
	{ "kfunc_allowed", "only eBPF can call the kernel's functions" },
	{ "socket_cookie", "only eBPF can make one" },
};

const struct builtin *builtin_find(const struct checker *checker, const char *name)
{
	for (size_t i = 0; checker->builtins[i]; i++)
		for (const struct builtin *builtin = checker->builtins[i]; builtin->name; builtin++)
			if (text_equal(builtin->name, name))
				return builtin;
	return NULL;
}

void node_set_call(struct checker *checker, struct node *node, const char *name)
{
	node->kind = NODE_CALL;
	node->op = OP_NONE;
	node->text = name;
	node->builtin = builtin_find(checker, name);
	assert(node->builtin);
}

struct error *text_check(struct checker *checker, struct node *node)
{
	const struct value_type *type = &node->type;

	referent_read(checker, node);
	if (type->kind == KIND_POINTER && type->c->kind == TYPE_INTEGER && type->c->size == 1)
		load_wrap(checker, node, (struct load){ LOAD_TEXT },
			  type_of_string(checker->script->config.max_strlen));
	return object_read(checker, node);
}

/* The search is slow, and a pass that drops errors can meet one in each statement. */
static struct error *builtins_suggest(const struct checker *checker, struct error *error,
				      const char *name)
{
	struct suggestions suggestions = { .wanted = name };

	if (checker->program->source.is_muted)
		return error;
	for (size_t i = 0; checker->builtins[i]; i++)
		for (const struct builtin *builtin = checker->builtins[i]; builtin->name; builtin++)
			suggest_offer(&suggestions, builtin->name);
	return suggest_hint(error, &suggestions);
}

static struct error *unknown_name_error(struct checker *checker, const struct node *node)
{
	struct error *error;

	for (size_t i = 0; i < ARRAY_COUNT(refusals); i++)
		if (text_equal(node->text, refusals[i][0]))
			return check_error(checker, node, "%s() cannot be run: %s", node->text,
					   refusals[i][1]);
	error = check_error(checker, node, "there is no %s %s",
			    node->kind == NODE_CALL ? "function" : "builtin or constant",
			    node->text);
	if (node->kind != NODE_NAME || !isupper((unsigned char)*node->text))
		return builtins_suggest(checker, error, node->text);
	if (checker->script->context->kernel_types_problem)
		return error_hint(error, "give it a value with #define; or if it is an enum's: %s",
				  checker->script->context->kernel_types_problem);
	return error_hint(error, "the system's headers are not read: give it a value with #define, "
				 "or the folder of your own header with -I");
}

static struct error *argument_type_check(struct checker *checker, const struct node *call,
					 struct node *argument, char letter)
{
	if (letter == '_')
		return NULL;
	if (letter == 'm')
		return map_whole_check(checker, argument);
	if (tolower(letter) == 'i')
		TRY(integer_check(checker, argument));
	else
		TRY(value_check(checker, argument));
	if (letter == 't')
		TRY(text_check(checker, argument));
	if (strchr("sSt", letter) && argument->type.kind != KIND_STRING)
		return check_error(checker, argument, "%s() needs a string here, and this is %s",
				   call->text, type_name(checker->arena, &argument->type));
	if ((letter == 'I' && argument->kind != NODE_NUMBER) ||
	    (letter == 'S' && argument->kind != NODE_STRING))
		return check_error(checker, argument, "%s() needs a constant here", call->text);
	return NULL;
}

static struct error *arguments_check(struct checker *checker, struct node *node,
				     const char *letters)
{
	size_t least = strcspn(letters, "?"), most = strlen(letters) - (letters[least] == '?');
	size_t count = node->children.count, limit = count < least ? least : most;
	const char *bound = count < least ? "at least " : "at most ";

	if (count < least || (count > most && !strchr(letters, '.')))
		return check_error(checker, node, "%s() takes %s%zu argument%s, and gets %zu",
				   node->text, least == most ? "" : bound, limit,
				   text_plural(limit), count);
	vector_each(argument, &node->children) {
		letters += *letters == '?';
		TRY(argument_type_check(checker, node, *argument, *letters));
		letters += letters[1] != '.';
	}
	return NULL;
}

struct error *builtin_check(struct checker *checker, struct node *node)
{
	const struct builtin *builtin = node->builtin = builtin_find(checker, node->text);

	if (!builtin)
		return unknown_name_error(checker, node);
	if (node->kind == NODE_NAME && builtin->arguments && *builtin->arguments != '?')
		return check_error(checker, node, "%s is a function: write %s(...)", node->text,
				   node->text);
	if (builtin->result >= KIND_COUNT && checker->aggregation != node)
		return error_hint(check_error(checker, node, "%s() can only be assigned to a map",
					      node->text),
				  "write @name = %s(...)", node->text);
	node->kind = NODE_CALL;
	node->type = (struct value_type){ builtin->result, builtin->is_signed, .bits = 64 };
	if (builtin->is_test)
		node->type = truth_type(checker);
	TRY(arguments_check(checker, node, builtin->arguments ?: ""));
	return builtin->check ? builtin->check(checker, node) : NULL;
}
