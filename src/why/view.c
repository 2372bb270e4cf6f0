#include "view.h"

#include "ftctl/base/colour.h"
#include "ftctl/base/errno_names.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/text.h"

#define INDENT "    "
#define SUSPECTS_SHOWN 8

static const struct {
	const char *word; /* in JSON */
	const char *reason;
} doubts[DOUBT_COUNT] = {
	[DOUBT_UNWATCHED] = { "unwatched", "not all results were watched" },
	[DOUBT_RETRIED] = { "retried", "a call failed so, but not when it was made again" },
	[DOUBT_UNTYPED] = { "untyped", "BTF does not say whether that returns anything" },
	[DOUBT_POINTER] = { "pointer", "that hands errors back through a pointer" },
	[DOUBT_DEEP] = { "deep", "the kernel records no deeper calls" },
	[DOUBT_NO_START] = { "no start", "the call's start was not recorded: it came too early or "
					 "was lost, or seccomp refused the call" },
	[DOUBT_NO_GRAPH] = { "no graph", "the function was not seen to run" },
	[DOUBT_LOSS] = { "loss", "events were lost" },
};

/* The end whose fields the user named; or NULL. */
static const struct event *shown_end(const struct failure *failure)
{
	if (failure->root->entry.shows_fields)
		return failure->entry;
	return failure->root->exit.shows_fields ? failure->exit : NULL;
}

static const char *module_of(const struct callee *callee)
{
	return callee->symbol ? callee->symbol->module : NULL;
}

static void json_chain_add(struct buffer *out, const struct failure *failure)
{
	const struct chain *chain = &failure->chain;

	buffer_add_text(out, ",\"chain\":[");
	buffer_add_if(out, chain->doubt, "{\"func\":null,\"retval\":null}");
	vector_each(link, &chain->links) {
		buffer_add_if(out, chain->doubt || link > chain->links.items, ",");
		json_object_start(out, "func", (*link)->name);
		buffer_printf(out, ",\"retval\":%d", -failure->error);
		if (module_of(*link))
			json_text_add(out, "module", module_of(*link));
		buffer_add_char(out, '}');
	}
	buffer_add_char(out, ']');
	if (!chain->doubt)
		return;
	json_text_add(out, "unknown", doubts[chain->doubt].word);
	buffer_add_text(out, ",\"suspects\":[");
	vector_each(suspect, &chain->suspects) {
		buffer_add_if(out, suspect > chain->suspects.items, ",");
		escape_json_text(out, (*suspect)->name);
	}
	buffer_add_char(out, ']');
}

static void json_add(struct printer *printer, struct buffer *out, const struct failure *failure)
{
	const struct event *end = shown_end(failure);

	json_head_add(out, &printer->heads, "failure", failure->exit);
	json_text_add(out, "event", failure->root->label);
	json_text_add(out, "error", errno_name(failure->error));
	buffer_printf(out, ",\"retval\":%d", -failure->error);
	json_chain_add(out, failure);
	if (end)
		json_fields_add(out, printer->kallsyms, &end->type->shown, end);
	buffer_add_text(out, "}\n");
}

static void text_function_add(struct buffer *out, const struct callee *callee)
{
	escape_terminal_text(out, callee->name);
	if (!module_of(callee))
		return;
	buffer_add_text(out, " [");
	escape_terminal_text(out, module_of(callee));
	buffer_add_char(out, ']');
}

static void text_doubt_add(struct buffer *out, struct arena *arena, const struct chain *chain)
{
	string_list names = { 0 };

	vector_each(suspect, &chain->suspects)
		vector_push(arena, &names, (*suspect)->name);
	buffer_add_text(out, INDENT "? ");
	if (names.count) {
		buffer_add_text(out, "in the next function, or under ");
		escape_terminal_text(out, text_join_some(arena, &names, SUSPECTS_SHOWN));
		buffer_add_text(out, ": ");
	}
	buffer_printf(out, "%s\n", doubts[chain->doubt].reason);
}

static void text_add(struct printer *printer, struct buffer *out, const struct failure *failure)
{
	const struct chain *chain = &failure->chain;
	const struct event *end = shown_end(failure);

	text_head_add(out, &printer->heads, failure->exit);
	colour_add(out, COLOUR_NAME, failure->root->title);
	if (errno_name(failure->error))
		buffer_printf(out, ": %s from ", errno_name(failure->error));
	else
		buffer_printf(out, ": error %d from ", failure->error);
	if (chain->doubt)
		buffer_add_text(out, "an unknown origin");
	else
		text_function_add(out, *chain->links.items);
	if (end)
		text_fields_add(out, printer->kallsyms, &end->type->shown, end);
	buffer_add_char(out, '\n');
	if (chain->doubt)
		text_doubt_add(out, failure->arena, chain);
	vector_each(link, &chain->links) {
		buffer_add_text(out, INDENT);
		text_function_add(out, *link);
		buffer_add_char(out, '\n');
	}
}

void failure_print(struct printer *printer, const struct failure *failure)
{
	if (printer->format == FORMAT_JSON)
		json_add(printer, &printer->sink->buffer, failure);
	else
		text_add(printer, &printer->sink->buffer, failure);
}
