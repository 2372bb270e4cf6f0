#include "absences.h"

#include "ftctl/base/text.h"
#include "ftctl/probe/stand_in.h"

/* The kernel would refuse it only while arming, too late for a script that can do without. */
struct error *untraceable_check(const struct script *script, const struct target *target)
{
	struct probe_context *context = script->context;
	const char *policy = script->config.missing_probes;
	struct error *error;

	if (!policy || *policy == 'e' || context->force || target->kind != &kind_kprobe ||
	    target->from_glob || target->sites.count > 1 ||
	    !feature_is_present(context->features, FEATURE_KPROBES) ||
	    function_takes_kprobe(context, target->sites.items->title))
		return NULL;
	error = error_new("the kernel does not list %s as traceable", target->title);
	error->code = EPERM;
	return error;
}

/* A probe that could harm its program is left out only where the script says that it can do
 * without. */
bool absence_is_fatal(const struct script *script, const string_list *words,
		      const struct error *absence)
{
	const char *policy = script->config.missing_probes;

	if (policy)
		return *policy == 'e' || (!error_is_absence(absence) && absence->code != EPERM);
	return !error_is_absence(absence) ||
	       (script_is_new(script) && !vector_any(word, words, text_is_glob(*word)));
}

void absences_report(const struct script *script, const struct error *absences)
{
	const char *policy = script->config.missing_probes;

	for (const struct error *error = absences; error; error = error->next) {
		if (error->code == EPERM)
			context_note(script->context, "%s; it is skipped without --force",
				     error->message);
		else if (policy ? *policy == 'w' : !script_is_new(script))
			context_note(script->context, "%s; it is skipped", error->message);
	}
}
