#include "settings.h"

#include <ctype.h>

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"

#define STRLEN_DEFAULT 1024
#define CAT_BYTES_DEFAULT 10240

/* Accepted, as they only tune bpftrace itself. */
#define IGNORED_SETTINGS                                                                           \
	"cache_user_symbols cpp_demangle lazy_symbolication license log_size max_bpf_progs "       \
	"max_probes max_type_res_iterations on_stack_limit perf_rb_pages show_debug_info "         \
	"str_trunc_trailer symbol_source"
#define SETTINGS                                                                                   \
	"max_strlen max_map_keys max_cat_bytes missing_probes stack_mode print_maps_on_exit"

static struct error *word_choose(const struct program *program, const struct setting *setting,
				 const char *words, const char **word)
{
	string_list choices = text_split(program->arena, words, " ");

	*word = setting->value->text ?: "";
	if (setting->value->kind == NODE_NUMBER)
		*word = setting->value->number ? "true" : "false";
	if (text_listed(&choices, *word))
		return NULL;
	return node_error(program, setting->value, "%s is one of: %s", setting->name, words);
}

static struct error *limit_take(const struct program *program, const struct node *value,
				const char *name, uint64_t *limit)
{
	*limit = value->number;
	if (value->kind != NODE_NUMBER || !*limit)
		return node_error(program, value, "%s is a number above 0", name);
	return NULL;
}

static struct error *setting_apply(struct script *script, const struct setting *setting)
{

	const struct program *program = &script->program;
	struct config *config = &script->config;
	string_list known = text_split(program->arena, IGNORED_SETTINGS " " SETTINGS, " ");
	char *lower = arena_strdup(program->arena, setting->name);
	const char *name, *word;

	for (char *at = lower; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	name = text_after(lower, "bpftrace_") ?: lower;
	config->has_strlen |= text_equal(name, "max_strlen");
	if (text_equal(name, "max_strlen"))
		return limit_take(program, setting->value, name, &config->max_strlen);
	if (text_equal(name, "max_map_keys"))
		return limit_take(program, setting->value, name, &config->max_map_keys);
	if (text_equal(name, "max_cat_bytes"))
		return limit_take(program, setting->value, name, &config->max_cat_bytes);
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

struct error *settings_apply(struct script *script)
{
	static const char *const variables[] = { "BPFTRACE_STRLEN", "BPFTRACE_MAX_STRLEN" };
	struct config *config = &script->config;

	*config = (struct config){ STRLEN_DEFAULT, 0, CAT_BYTES_DEFAULT, .prints_maps = true,
				   .stack_mode = "bpftrace" };
	vector_each(setting, &script->program.settings)
		TRY(setting_apply(script, setting));
	for (size_t i = 0; i < ARRAY_COUNT(variables); i++) {
		const char *text = getenv(variables[i]);

		if (text)
			TRY(error_prefix(number_parse_count(text, UINT32_MAX, &config->max_strlen),
					 "%s", variables[i]));
		config->has_strlen |= text != NULL;
	}
	return NULL;
}
