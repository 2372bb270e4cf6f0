/*
 * The trigger form. The typed text is kept in tracefs too: in hexadecimal, as the filter of a
 * trigger on the user's event that can never fire, and that names the chain's `pick` event.
 */

#include "ftctl/kernel/trigger.h"
#include "chain.h"
#include "ftctl/base/hex.h"
#include "ftctl/base/text.h"

#define RECORD_START "disable_hist:synthetic:" PLAN_GROUP "_" CHAIN_PREFIX
/* Without a chain, `pick` is a probe. */
#define PLAIN_RECORD_START "disable_event:" PLAN_GROUP ":" CHAIN_PREFIX
#define RECORD_PIECE_DIGITS 240
#define TEXT_LENGTH_MAX 1500

static returns_error struct error *syntax_error(const char *text)
{
	return error_hint(error_new("cannot make sense of the trigger '%s'", text),
			  "write objtrace:OFFSET(FIELD)[:TYPE][:COUNT] or "
			  "objtrace:add:FIELD[,OFFSET][:TYPE][:COUNT], then perhaps: if FILTER");
}

static struct error *action_parse(struct arena *arena, const char *action, const char **field,
				  uint64_t *count)
{
	string_list words = text_split(arena, action, ":"), parts;
	size_t next = words.count > 2 && text_equal(words.items[1], "add") ? 2 : 1;
	const char *path, *type = "u64";

	if (next >= words.count)
		return syntax_error(action);
	path = words.items[next++];
	parts = text_split(arena, path, ",");
	if (!parts.count || parts.count > 2)
		return syntax_error(action);
	if (parts.count == 2 || text_is_identifier(path))
		path = arena_printf(arena, "%s(%s)", parts.count == 2 ? parts.items[1] : "0",
				    parts.items[0]);
	if (next < words.count && text_identifier_length(words.items[next]) &&
	    !text_equal(words.items[next], "unlimited"))
		type = words.items[next++];
	if (next < words.count && !text_equal(words.items[next++], "unlimited"))
		TRY(number_parse_count(words.items[next - 1], INT32_MAX, count));
	if (next < words.count)
		return syntax_error(action);
	*field = arena_printf(arena, "value=%s:%s", path, type);
	return NULL;
}

/* The chain needs more from the source than the user's probe records, so it has a copy of it. */
static struct error *source_copy(struct probe_context *context, struct event_name event,
				 const char **source)
{
	struct arena *arena = context->arena;
	definition_list definitions;
	size_t sites = 0;

	*source = arena_printf(arena, "t:%s:%s", event.system, event.name);
	TRY(catalog_definitions(context->catalog, arena, &definitions));
	vector_each(definition, &definitions) {
		string_list words = text_split(arena, definition->body, BLANKS), kept = { 0 };

		if (!event_name_equal(definition->event, event) ||
		    !strchr("prfe", *definition->head))
			continue;
		if (sites++)
			return error_hint(error_new("%s:%s has several sites, and an objtrace "
						    "trigger takes one",
						    event.system, event.name),
					  "ftctl objtrace follows objects from any probe");
		vector_each(word, &words)
			if (!text_after(*word, ANNOTATION_PREFIX))
				vector_push(arena, &kept, *word);
		*source = arena_printf(arena, "%s %s", definition->head,
				       text_join(arena, &kept, " "));
	}
	return NULL;
}

static struct error *field_check(struct probe_context *context, struct event_name event,
				 const char *text)
{
	struct target target = target_for_event(context->arena, event);
	field_spec_list fields = { 0 };
	struct place place;

	TRY(field_specs_parse(context->arena, text, 0, strlen(text), &fields));
	if (fields.count != 1)
		return syntax_error(text);
	fields.items->expr.steps.count = 0;
	return site_evaluate(context, &target, target.sites.items, &fields.items->expr, &place);
}

static void record_plan(struct plan *plan, struct event_name event, const char *start,
			const char *tag, const char *text)
{
	const char *digits = text_to_hex(plan->arena, text);
	auto_buffer struct buffer filter = { 0 };

	for (size_t i = 0; i < strlen(digits); i += RECORD_PIECE_DIGITS)
		buffer_printf(&filter, "%sCOMM == \"%.*s\"", i ? " && " : "", RECORD_PIECE_DIGITS,
			      digits + i);
	plan_trigger(plan, (struct arming){ plan->instance, PHASE_START }, event,
		     arena_printf(plan->arena, "%s%s_pick", start, tag), buffer_text(&filter));
}

struct error *objtrace_trigger_add(struct probe_context *context, struct plan *plan,
				   struct event_name event, const char *text)
{
	struct arena *arena = context->arena;
	struct objtrace_request request = { .max_objects = MAX_OBJECTS_DEFAULT };
	struct trigger_text parts = trigger_split(arena, text);
	const char *tag = plan_id_new(arena), *field = "";
	struct objtrace *objtrace;

	if (strlen(text) > TEXT_LENGTH_MAX)
		return error_new("an objtrace trigger may have at most %d characters",
				 TEXT_LENGTH_MAX);
	TRY(action_parse(arena, parts.action, &field, &request.count));
	TRY(field_check(context, event, field));
	vector_push(arena, &request.fields, field);
	TRY(source_copy(context, event, &request.source));
	if (parts.filter_start)
		request.source =
			arena_printf(arena, "%s if %s", request.source, text + parts.filter_start);
	TRY(chain_plan(context, plan, &request, tag, &objtrace));
	record_plan(plan, event, objtrace->step_event.name ? RECORD_START : PLAIN_RECORD_START, tag,
		    text);
	return NULL;
}

/* The tag, and what follows it; or NULL for another trigger. */
static const char *record_tag(const char *line)
{
	return text_after(line, RECORD_START) ?: text_after(line, PLAIN_RECORD_START);
}

const char *objtrace_trigger_text(struct arena *arena, const char *line)
{
	auto_buffer struct buffer text = { 0 };
	string_list pieces = text_split(arena, line, "\"");

	if (!record_tag(line) || pieces.count < 2)
		return NULL;
	for (size_t i = 1; i < pieces.count; i += 2)
		buffer_add_text(&text, text_from_hex(arena, pieces.items[i]));
	return arena_strdup(arena, buffer_text(&text));
}

/* What follows the prefix in the name of a chain's event: "TAG_pick". */
static const char *chain_part(struct event_name event)
{
	if (text_equal(event.system, SYNTHETIC_SYSTEM))
		return text_after(event.name, PLAN_GROUP "_" CHAIN_PREFIX);
	return text_equal(event.system, PLAN_GROUP) ? text_after(event.name, CHAIN_PREFIX) : NULL;
}

bool objtrace_owns(struct event_name event)
{
	const char *part = chain_part(event);

	return part && strspn(part, "0123456789abcdef") == PLAN_ID_LENGTH &&
	       part[PLAN_ID_LENGTH] == '_';
}

/* Returns whether the instance exists: somebody may have removed it by hand. */
static bool triggers_remove(struct probe_context *context, struct plan *plan, const char *instance,
			    struct event_name event)
{
	struct kernel_files *files = context->catalog->files;
	struct arena *arena = context->arena;
	string_list lines;
	char *text;

	if (error_drop(files->read(
		    files, arena,
		    instance_path(arena, instance, event_path(arena, event, "trigger")), &text)))
		return false;
	lines = trigger_lines(arena, text);
	for (size_t i = lines.count; i-- > 0;)
		plan_untrigger(plan, instance, event, lines.items[i]);
	return true;
}

static void instance_remove(struct probe_context *context, struct plan *plan, const char *instance,
			    const event_name_list *parts)
{
	bool exists = false;

	vector_each(part, parts)
		exists |= triggers_remove(context, plan, instance, *part);
	if (exists)
		plan_add(plan, PHASE_INSTANCE,
			 (struct step){ STEP_RMDIR, instance,
					.subject = "remove the trigger's instance" });
}

struct error *objtrace_trigger_remove(struct probe_context *context, struct plan *plan,
				      struct event_name event, const char *line)
{
	const char *tag = arena_strndup(context->arena, record_tag(line), PLAN_ID_LENGTH);
	event_name_list parts = { 0 };
	definition_list definitions;

	plan_untrigger(plan, plan->instance, event, line);
	TRY(catalog_definitions(context->catalog, context->arena, &definitions));
	for (size_t i = definitions.count; i-- > 0;) {
		struct event_name part = definitions.items[i].event;

		if (objtrace_owns(part) && text_after(chain_part(part), tag) &&
		    (!parts.count || !event_name_equal(part, parts.items[parts.count - 1])))
			vector_push(context->arena, &parts, part);
	}
	instance_remove(context, plan, chain_instance(context->arena, tag, "sites"), &parts);
	instance_remove(context, plan, chain_instance(context->arena, tag, "lives"), &parts);
	vector_each(part, &parts) {
		if (text_after(line, PLAIN_RECORD_START) ||
		    text_equal(chain_part(*part) + PLAN_ID_LENGTH + 1, STEP_EVENT_STEM))
			plan_enable(plan, (struct arming){ plan->instance, PHASE_INSTANCE }, *part,
				    false);
		plan_undefine(plan, *part);
	}
	plan->must_complete = true;
	return NULL;
}
