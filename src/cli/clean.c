#include "command.h"
#include "ftctl/tracefs/ownership.h"

static struct error *clean_run(struct session *session)
{
	auto_buffer struct buffer out = { 0 };
	struct capture_census census;
	struct error *errors = NULL;

	TRY(tracefs_require(session->tracefs, true));
	TRY(captures_find(session->tracefs, session->context.catalog, &census));
	vector_each(capture, &census.dead) {
		struct error *error =
			capture_remove(session->tracefs, session->context.catalog, *capture);

		if (error)
			errors = error_join(
				errors, error_prefix(error, "cannot remove all of %s", *capture));
		else
			buffer_printf(&out, "%s\n", *capture);
	}
	return error_join(errors, session_print(session, &out));
}

const struct command command_clean = {
	"clean",
	"",
	"remove what killed captures left",
	"It prints their names. Running captures, and what `probe add`, `trigger add` and other "
	"tools\nmade, stay.\n",
	"  ftctl clean\n",
	"",
	0,
	0,
	clean_run,
};
