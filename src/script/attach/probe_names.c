/* Lists probes as scripts spell them. */

#include "attach.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/listing.h"
#include "ftctl/script/script.h"

static struct error *fields_add(struct probe_context *context, const struct listed_probe *probe,
				struct buffer *out)
{
	struct probe_description description;

	TRY(probe_describe(context, probe, &description));
	vector_each(field, &description.fields)
		buffer_printf(out, "    %s %s\n", field->type, field->name);
	return NULL;
}

/* A pattern with no kind is matched against events and kernel functions. */
struct error *script_probes_list(struct probe_context *context, const char *pattern,
				 bool with_fields, struct buffer *out)
{
	struct arena *arena = context->arena;
	size_t length = strcspn(pattern, ":");
	const struct provider_name *provider = NULL;
	listed_probe_list probes;

	if (pattern[length])
		provider = provider_find(arena_strndup(arena, pattern, length));
	if (provider && !provider->prefix)
		return error_new("there are no %s probes to list", provider->name);
	/* A return probe has the same places as one at the entry: "kr" is listed as "k". */
	if (provider)
		pattern =
			arena_printf(arena, "%s%s",
				     text_before(arena, provider->prefix, "r") ?: provider->prefix,
				     pattern + length);
	TRY(probes_list(context, pattern, &probes));
	vector_each(probe, &probes) {
		const char *rest = strchr(probe->probe, ':');

		buffer_add_text(out, provider ? provider->name : probe->kind);
		escape_terminal_text(out, rest);
		buffer_add_char(out, '\n');
		if (with_fields && !(provider && provider->provider == PROVIDER_KPROBE))
			TRY(fields_add(context, probe, out));
	}
	return NULL;
}
