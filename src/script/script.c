/*
 * Takes a script through the compiler's phases. Each is a folder, and uses only those before it:
 *
 * 	syntax	text to a tree, with macros expanded
 * 	model	what the later phases share: hooks, cells and maps
 * 	attach	the places where each probe block runs
 * 	check	a type for each node; what reads memory becomes a load
 * 	lower	for each load, the cells that the kernel must fetch
 *
 * plan/ then turns the cells into kernel events, and run/ gives each record to eval/.
 */
#include "ftctl/script/script.h"

#include "ftctl/base/text.h"
#include "script/attach/attach.h"
#include "script/builtins/builtins.h"
#include "script/check/check.h"
#include "script/lower/lower.h"
#include "script/model/settings.h"
#include "script/syntax/headers.h"
#include "script/syntax/macros.h"
#include "script/syntax/parser.h"

static struct error *option_error(const struct script *script, const char *option)
{
	struct error *error = error_usage("the script has no option %s", option);

	/* The new bpftrace ends with 1, whatever was wrong. */
	if (script_is_new(script))
		error->kind = ERROR_FAILURE;
	if (script->option_help.count)
		error_hint(error, "it takes %s",
			   text_join(script->program.arena, &script->option_help, ", "));
	return error;
}

struct error *script_compile(struct probe_context *context, const struct script_request *request,
			     struct script **out)
{
	struct arena *arena = context->arena;
	struct script *script = *out = arena_make(arena, struct script);
	struct program *program = &script->program;

	script->request = request;
	script->context = context;
	program->arena = arena;
	program->dialect = request->dialect;
	program->includes = headers_handler_new(program, request);
	program->types = arena_init(arena, struct c_types, arena, .context = context);
	vector_each(word, &request->parameters) {
		bool is_option = text_after(*word, "--");

		vector_push(arena, is_option ? &script->options : &script->parameters, *word);
	}
	TRY(source_open(arena, request->name, request->text, request->size, &program->source));
	TRY(program_parse(program));
	TRY(macros_expand(program, &script->parameters));
	TRY(settings_apply(script));

	context->string_size =
		MIN(script->config.max_strlen + script_is_new(script), STRING_SIZE_MAX);
	TRY(hooks_attach(script));
	script->lacks_chain = features_lack_chain(context->features);
	TRY(script_check(script, builtin_groups));
	vector_each(option, &script->options)
		if (!map_get(&script->known_options,
			     arena_strndup(arena, *option, strcspn(*option, "="))))
			return option_error(script, *option);
	return script_lower(script);
}

bool script_needs_kernel(const struct script *script)
{
	return vector_any(hook, &script->hooks, !hook_is_timer(*hook) || (*hook)->cells.count);
}

int script_status(const struct script *script)
{
	return script->status;
}
