/*
 * Prints a plan as shell commands, for --dry-run. A capture's is followed by its undoing, as
 * comments, so that all of it can be pasted:
 *
 *   echo 'p:ftctl_ID/vfs_read_ID vfs_read ...' >> /sys/kernel/tracing/dynamic_events
 *   # To undo:
 *   #   echo '-:ftctl_ID/vfs_read_ID' >> /sys/kernel/tracing/dynamic_events
 */
#include <ctype.h>

#include "ftctl/base/escape.h"
#include "ftctl/base/text.h"
#include "ftctl/plan/plan.h"

/* Pasted into a terminal, a control character would act as a key, or end a comment. */
static void word_print(struct buffer *out, const char *text)
{
	auto_buffer struct buffer shown = { 0 };

	escape_terminal_text(&shown, text);
	if (text_equal(buffer_text(&shown), text)) {
		escape_shell(out, text);
		return;
	}
	buffer_add_text(out, "\"$(printf '");
	for (; *text; text++) {
		if (isalnum((unsigned char)*text) || *text == '/')
			buffer_add_char(out, *text);
		else
			buffer_printf(out, "\\%03o", (unsigned char)*text);
	}
	buffer_add_text(out, "')\"");
}

/* ">" would empty a file that is shared, and some shells' echo acts on backslashes. */
static void step_print(struct arena *arena, struct buffer *out, const char *root,
		       const struct step *step)
{
	const char *text = step_text(arena, step, 0);

	if (step->action == STEP_MKDIR || step->action == STEP_RMDIR) {
		buffer_add_text(out, step->action == STEP_MKDIR ? "mkdir " : "rmdir ");
	} else {
		buffer_add_text(out, strchr(text, '\\') ? "printf '%s\\n' " : "echo ");
		word_print(out, text);
		buffer_add_text(out, step->action == STEP_SET ? " > " : " >> ");
	}
	word_print(out, arena_printf(arena, "%s/%s", root, step_path(arena, step)));
	if (step->probed && step->probed->by_descriptor) {
		buffer_add_text(out, " < ");
		word_print(out, step->probed->path);
	}
	buffer_add_text(out, step->optional_site ? " || true\n" : "\n");
}

static void undo_print(const struct plan *plan, enum phase phase, const char *root,
		       struct buffer *out)
{
	const char *last = "";

	for (size_t i = plan->steps[phase].count; i-- > 0;) {
		const struct step *step = &plan->steps[phase].items[i];
		const struct old_setting *old = step_old_setting(plan, step);
		struct step undo = { STEP_APPEND, step->instance, step->file,
				     step_undo_text(plan->arena, step) };
		/* One line removes all sites of an event. */
		bool is_repeat = step->action == STEP_DEFINE && text_equal(undo.text, last);

		last = undo.text ?: "";
		if (step->action == STEP_MKDIR) {
			undo.action = STEP_RMDIR;
		} else if (old) {
			undo.action = *old->was == '!' ? STEP_APPEND : STEP_SET;
			undo.text = old->was;
		} else if (step->action == STEP_SET && step->event.name &&
			   text_equal(step->text, "1")) {
			undo.action = STEP_SET;
			undo.text = "0";
		} else if (!undo.text || is_repeat) {
			continue;
		}
		buffer_add_text(out, "#   ");
		step_print(plan->arena, out, root, &undo);
	}
}

struct error *plan_print_shell(const struct plan *plan, const char *tracefs_root,
			       struct buffer *out)
{
	for (int phase = 0; phase < PHASE_COUNT; phase++) {
		vector_each(step, &plan->steps[phase]) {
			if (step->text && strchr(step_text(plan->arena, step, 0), '\n'))
				return error_new("a line for %s may not hold a line break",
						 step->file);
			step_print(plan->arena, out, tracefs_root, step);
		}
	}
	if (!plan->id)
		return NULL;
	buffer_printf(out,
		      "# Read the records, under their kernel names, by: ftctl stream --instance "
		      "%s\n# To undo:\n",
		      plan->instance);
	for (int phase = PHASE_COUNT; phase-- > 0;)
		undo_print(plan, (enum phase)phase, tracefs_root, out);
	return NULL;
}
