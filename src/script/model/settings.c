#include "settings.h"

#include <ctype.h>
#include <strings.h>

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "script/syntax/lexer.h"

#define STRLEN_DEFAULT 1024
#define CAT_BYTES_DEFAULT 10240
#define MAP_KINDS "hash lruhash percpuhash percpulruhash percpuarray"

/* Accepted, as they only tune bpftrace itself. */
#define IGNORED_SETTINGS                                                                           \
	"cache_user_symbols cpp_demangle lazy_symbolication license log_size max_bpf_progs "       \
	"max_probes max_type_res_iterations on_stack_limit perf_rb_pages show_debug_info "         \
	"symbol_source use_blazesym"
#define SETTINGS                                                                                   \
	"max_strlen max_map_keys max_cat_bytes missing_probes stack_mode print_maps_on_exit "      \
	"str_trunc_trailer"

/* The variables of 0.17 that have other names now. */
static const char *const old_variables[][2] = { { "BPFTRACE_STRLEN", "max_strlen" },
						{ "BPFTRACE_MAP_KEYS_MAX", "max_map_keys" },
						{ "BPFTRACE_CAT_BYTES_MAX", "max_cat_bytes" } };

static struct error *word_choose(struct arena *arena, const char *name, const char *value,
				 const char *words, const char **word)
{
	string_list choices = text_split(arena, words, " ");

	*word = value;
	if (text_listed(&choices, value))
		return NULL;
	return error_new("%s is one of: %s", name, words);
}

static struct error *limit_take(const char *name, const char *value, uint64_t *limit)
{
	if (!number_parse(value, limit) || !*limit || *limit > UINT32_MAX)
		return error_new("%s is a number from 1 to %" PRIu32, name, UINT32_MAX);
	return NULL;
}

static struct error *switch_take(const char *name, const char *value, bool *is_on)
{
	*is_on = !strcasecmp(value, "true") || text_equal(value, "1");
	if (*is_on || !strcasecmp(value, "false") || text_equal(value, "0"))
		return NULL;
	return error_new("%s is one of: true false", name);
}

static struct error *setting_apply(struct script *script, const char *name, const char *value)
{
	struct arena *arena = script->program.arena;
	struct config *config = &script->config;

	config->has_strlen |= text_equal(name, "max_strlen");
	if (text_equal(name, "max_strlen"))
		return limit_take(name, value, &config->max_strlen);
	if (text_equal(name, "max_map_keys"))
		return limit_take(name, value, &config->max_map_keys);
	if (text_equal(name, "max_cat_bytes"))
		return limit_take(name, value, &config->max_cat_bytes);
	if (text_equal(name, "missing_probes"))
		return word_choose(arena, name, value, "ignore warn error",
				   &config->missing_probes);
	if (text_equal(name, "stack_mode"))
		return word_choose(arena, name, value, "bpftrace perf raw", &config->stack_mode);
	if (text_equal(name, "print_maps_on_exit"))
		return switch_take(name, value, &config->prints_maps);
	if (text_equal(name, "str_trunc_trailer"))
		config->trailer = value;
	return NULL;
}

static char *case_change(struct arena *arena, const char *text, int (*change)(int))
{
	char *copy = arena_strdup(arena, text);

	for (char *at = copy; *at; at++)
		*at = (char)change((unsigned char)*at);
	return copy;
}

static struct error *written_apply(struct script *script, const struct setting *setting)
{
	const struct program *program = &script->program;
	string_list known = text_split(program->arena, IGNORED_SETTINGS " " SETTINGS, " ");
	const char *name =
		text_skip(case_change(program->arena, setting->name, tolower), "bpftrace_");
	const struct node *value = setting->value;
	const char *text = value->text ?: "";
	struct error *error;

	if (!text_listed(&known, name) && !text_after(name, "unstable_"))
		return suggest_among(source_error(&program->source, setting->at,
						  "there is no setting %s", setting->name),
				     name, &known, "settings");
	if (value->kind == NODE_NUMBER)
		text = arena_printf(program->arena, "%" PRIu64, value->number);
	error = setting_apply(script, name, text);
	return error ? source_blame(&program->source, value->at, error) : NULL;
}

static struct error *variable_apply(struct script *script, const char *variable, const char *name)
{
	const char *value = getenv(variable);
	struct error *error;

	if (!value)
		return NULL;
	value = text_trim(script->program.arena, value);
	if (!*value && !text_equal(name, "str_trunc_trailer"))
		return NULL;
	error = error_prefix(setting_apply(script, name, value), "%s", variable);
	if (error)
		error->kind = ERROR_USAGE;
	return error;
}

static struct error *map_declare(struct script *script, const struct setting *declared)
{
	const struct program *program = &script->program;
	struct script_map *map = script_map_find(script, declared->name, declared->at);
	const struct node *call = declared->value, *size = child_find(call, 0);

	if (map->capacity)
		return source_error(&program->source, declared->at, "%s is declared twice",
				    map->name);
	if (call->kind != NODE_CALL || !word_is_among(call->text, MAP_KINDS))
		return node_error(program, call, "a map is declared as one of: %s", MAP_KINDS);
	if (call->children.count != 1 || size->kind != NODE_NUMBER || !size->number)
		return node_error(program, call, "%s() takes the number of keys", call->text);
	map->capacity = size->number;
	map->evicts = strstr(call->text, "lru");
	return NULL;
}

struct error *settings_apply(struct script *script)
{
	struct arena *arena = script->program.arena;
	string_list names = text_split(arena, SETTINGS, " ");

	script->config = (struct config){ STRLEN_DEFAULT,	    0,
					  CAT_BYTES_DEFAULT,	    .prints_maps = true,
					  .stack_mode = "bpftrace", .trailer = ".." };
	vector_each(setting, &script->program.settings)
		TRY(written_apply(script, setting));
	for (size_t i = 0; i < ARRAY_COUNT(old_variables); i++)
		TRY(variable_apply(script, old_variables[i][0], old_variables[i][1]));
	vector_each(name, &names)
		TRY(variable_apply(
			script,
			arena_printf(arena, "BPFTRACE_%s", case_change(arena, *name, toupper)),
			*name));
	vector_each(declared, &script->program.declared_maps)
		TRY(map_declare(script, declared));
	return NULL;
}
