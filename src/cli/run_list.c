/* `run -l`: the probes that some patterns match, or a script's. */
#include <sys/stat.h>
#include <unistd.h>

#include "ftctl/base/text.h"
#include "run.h"

/* A word that could be a pattern is one, whatever files there are. */
static bool names_script(struct arena *arena, const char *word)
{
	struct stat status;

	if (tool_find(word) || text_before(arena, word, ".bt") || text_equal(word, "-"))
		return true;
	return strchr(word, '/') && stat(word, &status) == 0 && !S_ISDIR(status.st_mode);
}

struct error *probes_print(struct session *session)
{
	struct settings *settings = &session->settings;
	const char *pattern = settings->operands.count ? *settings->operands.items : "*";
	bool is_pattern = !settings->script.text && !names_script(session->arena, pattern);
	auto_buffer struct buffer out = { 0 };
	struct script *script;

	TRY(options_allow_only(settings,
			       "list program pid verbose quiet no-warnings unsafe dialect format "
			       "output include include-dir debuginfo probe-filter " PROBE_OPTIONS,
			       "is for running a script, and -l only lists"));
	if (is_pattern)
		TRY(options_refuse(settings, "include include-dir probe-filter",
				   "is for a script, and not for a pattern"));
	if (is_pattern && settings->operands.count > 1)
		return error_hint(error_usage("-l takes one pattern"),
				  "or several with commas between them");
	if (is_pattern && pattern_names_type(pattern))
		return session_type_list(session, pattern);
	if (session->format != FORMAT_TEXT)
		return error_hint(error_usage("-l lists probes only as text"),
				  "for JSON: ftctl list -f json");
	if (is_pattern) {
		TRY(script_patterns_list(&session->context, &settings->script, pattern, &out));
		return session_print(session, &out);
	}
	settings->script.is_unsafe = true;
	settings->script.child = getpid();
	TRY(script_load(session));
	TRY(script_compile(&session->context, &settings->script, &script));
	TRY(script_probes_list(script, &out));
	return session_print(session, &out);
}
