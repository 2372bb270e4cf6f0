/* The steps of compiling, and the parts of the model that they share. */
#include "ftctl/script/script.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "attach.h"
#include "check.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "lower.h"
#include "macros.h"
#include "parser.h"

#define STRLEN_DEFAULT 1024
#define CAT_BYTES_DEFAULT 10240

struct cell *hook_cell(struct arena *arena, struct hook *hook, struct cell wanted)
{
	vector_each(entry, &hook->cells) {
		struct cell *cell = *entry;

		if (cell->kind != wanted.kind || !text_equal(cell->name ?: "", wanted.name ?: "") ||
		    cell->parent != wanted.parent || cell->offset != wanted.offset ||
		    cell->map != wanted.map || cell->key != wanted.key ||
		    cell->load.form != wanted.load.form || cell->load.size != wanted.load.size)
			continue;
		cell->load.is_sure |= wanted.load.is_sure;
		return cell;
	}
	wanted.index = hook->cells.count;
	return *vector_push(arena, &hook->cells, arena_copy(arena, &wanted, sizeof(wanted)));
}

const char *cell_label(struct arena *arena, const struct cell *cell)
{
	return arena_printf(arena, "c%zu", cell->index);
}

struct script_map *script_map_find(struct script *script, const char *name, const char *at)
{
	struct arena *arena = script->program.arena;
	struct script_map *map = map_get(&script->maps_by_name, name);

	if (map)
		return map;
	map = *vector_push(arena, &script->maps, arena_make(arena, struct script_map));
	*map = (struct script_map){ name, at, .is_hidden = strchr(name, ' ') != NULL };
	map_put(arena, &script->maps_by_name, name, map);
	return map;
}

static struct error *word_choose(const struct program *program, const struct setting *setting,
				 const char *words, const char **word)
{
	string_list choices = text_split(program->arena, words, " ");

	*word = setting->value->kind == NODE_NUMBER ? (setting->value->number ? "true" : "false") : setting->value->text ?: "";
	if (text_listed(&choices, *word))
		return NULL;
	return node_error(program, setting->value, "%s is one of: %s", setting->name, words);
}

static struct error *setting_apply(struct script *script, const struct setting *setting)
{
	static const char idle[] = "cache_user_symbols cpp_demangle lazy_symbolication license "
				   "log_size max_bpf_progs max_probes "
				   "max_type_res_iterations on_stack_limit perf_rb_pages "
				   "show_debug_info str_trunc_trailer symbol_source";
	const struct program *program = &script->program;
	struct config *config = &script->config;
	string_list known = text_split(program->arena,
				       arena_printf(program->arena,
						    "%s max_strlen max_map_keys max_cat_bytes "
						    "missing_probes stack_mode print_maps_on_exit",
						    idle),
				       " ");
	char *lower = arena_strdup(program->arena, setting->name);
	const char *name, *word;
	uint64_t *limit;

	for (char *at = lower; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	name = text_after(lower, "bpftrace_") ?: lower;
	limit = text_equal(name, "max_strlen")	    ? &config->max_strlen
		: text_equal(name, "max_map_keys")  ? &config->max_map_keys
		: text_equal(name, "max_cat_bytes") ? &config->max_cat_bytes
						    : NULL;
	if (limit && (setting->value->kind != NODE_NUMBER || !setting->value->number))
		return node_error(program, setting->value, "%s is a number above 0", name);
	if (limit)
		*limit = setting->value->number;
	config->has_strlen |= limit == &config->max_strlen;
	if (text_equal(name, "missing_probes"))
		return word_choose(program, setting, "ignore warn error", &config->missing_probes);
	if (text_equal(name, "stack_mode"))
		return word_choose(program, setting, "bpftrace perf raw", &config->stack_mode);
	if (text_equal(name, "print_maps_on_exit")) {
		TRY(word_choose(program, setting, "true false", &word));
		config->prints_maps = *word == 't';
	}
	if (text_listed(&known, name) || text_after(name, "unstable_"))
		return NULL;
	return suggest_among(source_error(&program->source, setting->at, "there is no setting %s",
					  setting->name),
			     name, &known, "settings");
}

static struct error *config_make(struct script *script)
{
	static const char *const variables[] = { "BPFTRACE_STRLEN", "BPFTRACE_MAX_STRLEN" };
	struct config *config = &script->config;

	*config = (struct config){ STRLEN_DEFAULT, 0, CAT_BYTES_DEFAULT, .prints_maps = true,
				   .stack_mode = "bpftrace" };
	vector_each(setting, &script->program.settings)
		TRY(setting_apply(script, setting));
	for (size_t i = 0; i < ARRAY_COUNT(variables); i++) {
		const char *text = getenv(variables[i]);
		struct error *error =
			text ? number_parse_count(text, UINT32_MAX, &config->max_strlen) : NULL;

		if (error)
			return error_prefix(error, "%s", variables[i]);
		config->has_strlen |= text != NULL;
	}
	return NULL;
}

struct error *script_parse(struct arena *arena, const struct script_request *request,
			   struct script **out)
{
	struct script *script = *out = arena_make(arena, struct script);
	struct program *program = &script->program;

	script->request = request;
	program->arena = arena;
	program->types = arena_copy(arena, &(struct c_types){ arena }, sizeof(struct c_types));
	vector_each(word, &request->parameters)
		vector_push(arena, text_after(*word, "--") ? &script->options : &script->parameters,
			    *word);
	TRY(source_open(arena, request->name, request->text, request->size, &program->source));
	return program_parse(program) ?: macros_expand(program, &script->parameters) ?: config_make(script);
}

struct error *script_compile(struct probe_context *context, const struct script_request *request,
			     struct script **out)
{
	struct script *script;

	TRY(script_parse(context->arena, request, out));
	script = *out;
	script->context = script->program.types->context = context;
	context->string_size = MIN(script->config.max_strlen, STRING_SIZE_MAX);
	TRY(hooks_attach(script) ?: script_check(script));
	vector_each(option, &script->options)
		if (!map_get(&script->known_options,
			     arena_strndup(context->arena, *option, strcspn(*option, "="))))
			return error_usage("the script has no option %s", *option);
	return script_lower(script);
}

bool script_needs_kernel(const struct script *script)
{
	vector_each(hook, &script->hooks)
		if (!hook_is_timer(*hook) || (*hook)->cells.count)
			return true;
	return false;
}

string_list script_probe_names(const struct script *script)
{
	string_list names = { 0 };

	vector_each(hook, &script->hooks)
		vector_each(action, &(*hook)->actions)
			if (!hook_is_timer(*hook) && action->name &&
			    (!names.count ||
			     !text_equal(names.items[names.count - 1], action->name)))
				vector_push(script->program.arena, &names, action->name);
	return names;
}

int script_status(const struct script *script)
{
	return script->status;
}
