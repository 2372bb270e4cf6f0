/* Prints a plan as shell commands. */
#include <ctype.h>

#include "ftctl/base/escape.h"
#include "ftctl/base/text.h"
#include "ftctl/plan/plan.h"

struct script {
	struct arena *arena;
	const char *root;
	struct buffer *out;
	const char *prefix; /* of each line */
};

/* Pasted into a terminal, a control character would act as a key, and a line break end a comment.
 */
static void word_print(struct buffer *out, const char *text)
{
	auto_buffer struct buffer shown = { 0 };

	escape_terminal(&shown, text, strlen(text));
	if (text_equal(buffer_text(&shown), text)) {
		escape_shell(out, text);
		return;
	}
	buffer_add_text(out, "\"$(printf '");
	for (; *text; text++)
		buffer_printf(out, isalnum((unsigned char)*text) || *text == '/' ? "%c" : "\\%03o",
			      (unsigned char)*text);
	buffer_add_text(out, "')\"");
}

static void path_print(const struct script *script, const struct step *step)
{
	word_print(script->out, arena_printf(script->arena, "%s/%s", script->root,
					     step_path(script->arena, step)));
}

static void folder_print(const struct script *script, const char *command, const struct step *step)
{
	buffer_printf(script->out, "%s%s ", script->prefix, command);
	path_print(script, step);
	buffer_add_char(script->out, '\n');
}

/* ">" would empty a file that is shared, and some shells' echo acts on backslashes. */
static void write_print(const struct script *script, const struct step *step, const char *text)
{
	buffer_printf(script->out, "%s%s ", script->prefix,
		      strchr(text, '\\') ? "printf '%s\\n'" : "echo");
	word_print(script->out, text);
	buffer_add_text(script->out, step->action == STEP_SET ? " > " : " >> ");
	path_print(script, step);
	if (step->probed && step->probed->by_descriptor && *text != '-') {
		buffer_add_text(script->out, " < ");
		word_print(script->out, step->probed->path);
	}
	buffer_add_text(script->out, step->optional_site && *text != '-' ? " || true\n" : "\n");
}

static void undo_print(const struct script *script, const struct plan *plan, enum phase phase)
{
	const char *last = "";

	for (size_t i = plan->steps[phase].count; i-- > 0;) {
		const struct step *step = &plan->steps[phase].items[i];
		const char *undo = step_undo_text(script->arena, step);
		const struct old_setting *old = step_old_setting(plan, step);

		if (step->action == STEP_MKDIR)
			folder_print(script, "rmdir", step);
		else if (old)
			write_print(script,
				    &(struct step){ *old->was == '!' ? STEP_APPEND : STEP_SET, NULL,
						    old->file },
				    old->was);
		else if (step->action == STEP_SET && step->event.name &&
			 text_equal(step->text, "1"))
			write_print(script, step, "0");
		else if (undo && (step->action != STEP_DEFINE || !text_equal(undo, last)))
			write_print(script, step, undo);
		last = undo ?: "";
	}
}

struct error *plan_print_shell(const struct plan *plan, const char *tracefs_root,
			       struct buffer *out)
{
	struct script script = { plan->arena, tracefs_root, out, "" };

	for (int phase = 0; phase < PHASE_COUNT; phase++) {
		vector_each(step, &plan->steps[phase]) {
			if (step->text && strchr(step_text(plan->arena, step, 0), '\n'))
				return error_new("a line for %s may not hold a line break",
						 step->file);
			if (step->action == STEP_MKDIR || step->action == STEP_RMDIR)
				folder_print(&script,
					     step->action == STEP_MKDIR ? "mkdir" : "rmdir", step);
			else
				write_print(&script, step, step_text(plan->arena, step, 0));
		}
	}
	if (!plan->id)
		return NULL;
	script.prefix = "#   ";
	buffer_printf(out,
		      "# Read the records, under their kernel names, by: ftctl stream --instance "
		      "%s\n# To undo:\n",
		      plan->instance);
	for (int phase = PHASE_COUNT; phase-- > 0;)
		undo_print(&script, plan, (enum phase)phase);
	return NULL;
}
