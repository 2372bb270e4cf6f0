/* usdt list and add. */
#include "ftctl/symbols/usdt.h"

#include "command.h"
#include "ftctl/base/escape.h"
#include "ftctl/base/text.h"
#include "ftctl/output/table.h"

struct listing {
	struct session *session;
	const char *pattern;
	bool names_files;
	struct buffer out;
	size_t sites;
};

static bool has_offset(const struct usdt_site *site)
{
	return site->semaphore == SEMAPHORE_SOUND || site->semaphore == SEMAPHORE_LATE;
}

static void json_argument_add(struct arena *arena, struct buffer *out,
			      const struct usdt_argument *argument)
{
	json_object_start(out, "operand", argument->operand);
	json_text_add(out, "fetch", usdt_argument_text(arena, argument));
	if (argument->unavailable)
		json_text_add(out, "unavailable", argument->unavailable);
	buffer_add_if(out, argument->is_float, ",\"float\":true");
	buffer_add_char(out, '}');
}

static void json_site_add(struct listing *listing, const struct elf_file *elf,
			  const struct usdt_site *site)
{
	struct buffer *out = &listing->out;

	json_object_start(out, "provider", site->provider);
	json_text_add(out, "name", site->name);
	json_key_add(out, "address");
	json_address_add(out, site->address);
	json_key_add(out, "offset");
	json_address_add(out, site->offset);
	json_key_add(out, "semaphore");
	if (has_offset(site))
		json_address_add(out, site->semaphore_offset);
	else
		buffer_add_text(out, "null");
	buffer_add_text(out, ",\"args\":[");
	vector_each(argument, &site->arguments) {
		buffer_add_if(out, argument > site->arguments.items, ",");
		json_argument_add(elf->arena, out, argument);
	}
	buffer_add_char(out, ']');
	if (site->semaphore == SEMAPHORE_UNREACHABLE)
		buffer_add_text(out, ",\"semaphore_unreachable\":true");
	if (listing->names_files)
		json_text_add(out, "file", elf->place.name);
	buffer_add_text(out, "}\n");
}

static void row_add(struct table *table, const struct usdt_site *site)
{
	struct arena *arena = table->arena;
	auto_buffer struct buffer arguments = { 0 };
	const char *semaphore = site->semaphore == SEMAPHORE_UNREACHABLE ? "in .bss" : "-";

	vector_each(argument, &site->arguments) {
		buffer_add_text(&arguments, arguments.length ? " arg" : "arg");
		buffer_add_unsigned(&arguments, argument - site->arguments.items + 1);
		buffer_add_char(&arguments, '=');
		if (argument->unavailable)
			buffer_printf(&arguments, "(unavailable: %s: %s)", argument->operand,
				      argument->unavailable);
		else if (argument->is_float)
			buffer_printf(&arguments, "%s:f%u", argument->fetch.text, argument->bits);
		else
			buffer_add_text(&arguments, usdt_argument_text(arena, argument));
	}
	if (has_offset(site))
		semaphore = arena_printf(arena, "%#" PRIx64, site->semaphore_offset);
	table_row(
		table, site->provider, site->name, arena_printf(arena, "%#" PRIx64, site->address),
		arena_printf(arena, "%#" PRIx64, site->offset), semaphore, buffer_text(&arguments));
}

static struct error *file_list_sites(struct listing *listing, struct file_place place)
{
	auto_arena struct arena *arena = arena_new();
	struct session *session = listing->session;
	struct table table = { arena, 6, .has_heading = true };
	struct usdt_notes notes;
	struct elf_file *elf;

	TRY(elf_open(arena, place, &elf));
	usdt_read(elf, &notes);
	table_row(&table, "PROVIDER", "NAME", "ADDRESS", "OFFSET", "SEMAPHORE", "ARGUMENTS");
	vector_each(site, &notes.sites) {
		if (listing->pattern && !usdt_site_matches(site, listing->pattern))
			continue;
		listing->sites++;
		if (session->format == FORMAT_JSON)
			json_site_add(listing, elf, site);
		else
			row_add(&table, site);
	}
	if (table.cells.count > table.columns) {
		if (listing->names_files)
			buffer_printf(&listing->out, "%s%s:\n", listing->out.length ? "\n" : "",
				      escape_terminal_copy(arena, place.name));
		table_print(&table, &listing->out);
	}
	vector_each(problem, &notes.problems) {
		report_note(session->reporter, "%s", *problem);
		session->status = EXIT_FAILURE;
	}
	if (notes.discarded)
		report_note(session->reporter,
			    "%s: left out %zu note%s of code that the linker discarded", place.name,
			    notes.discarded, text_plural(notes.discarded));
	return NULL;
}

/* The last operand is a pattern if it comes after what to list, and is no file. */
static const char *pattern_take(struct session *session, string_list *names)
{
	size_t least = session->settings.pids.count ? 1 : 2;
	const char *last = names->count >= least ? names->items[names->count - 1] : NULL;
	struct file_place place;

	if (!last || strchr(last, '/'))
		return NULL;
	if (!error_drop(context_locate(&session->context, last, &place)) &&
	    (text_equal(place.path, last) || text_after(last, "lib") ||
	     text_equal(place.name, last)))
		return NULL;
	names->count--;
	return text_trim(session->arena, last);
}

static struct error *list_run(struct session *session)
{
	string_list names = session->settings.operands;
	struct listing listing = { session, pattern_take(session, &names) };
	file_place_list places = { 0 };
	struct error *errors = NULL;

	if (!names.count && !session->settings.pids.count)
		return error_usage("usdt list needs a file, or -p PID");
	if (!names.count)
		TRY(context_process_files(&session->context, &places));
	listing.names_files = names.count != 1;
	vector_each(name, &names) {
		struct file_place place;
		struct error *error = context_locate(&session->context, *name, &place);

		errors = error_join(errors, error ?: file_list_sites(&listing, place));
	}
	vector_each(place, &places)
		errors = error_join(errors, file_list_sites(&listing, *place));
	errors = error_join(errors, session_print(session, &listing.out));
	buffer_release(&listing.out);
	if (!errors && !listing.sites && listing.pattern)
		return error_new("no USDT probe matches %s", listing.pattern);
	if (!errors && !listing.sites)
		report_note(session->reporter, "no USDT probes were found");
	return errors;
}

static struct error *add_run(struct session *session)
{
	string_list rest = strings_after_first(&session->settings.operands);
	const char *file = session->settings.operands.items[0];
	char quote = strchr(file, '"') ? '\'' : '"';

	return session_probe_add(session,
				 arena_printf(session->arena, "usdt:%c%s%c:%s", quote, file, quote,
					      text_join(session->arena, &rest, " ")));
}

const struct command command_usdt_list = {
	.name = "usdt list",
	.operands = "FILE... [[PROVIDER:]NAME]",
	.summary = "list the USDT probes of files or of a process",
	.description = "It needs neither root nor tracefs. OFFSET and SEMAPHORE are offsets in the "
		       "file.\n",
	.examples = "  ftctl usdt list ./app\n  ftctl usdt list python3.11 'import*'\n"
		    "  ftctl usdt list -p 1234 -f json\n",
	.options = "pid-files format output",
	.most = ANY_NUMBER,
	.run = list_run,
};

const struct command command_usdt_add = {
	.name = "usdt add",
	.operands = "FILE [PROVIDER:]NAME [FIELD]...",
	.summary = "define a USDT probe that stays until it is removed",
	.examples = "  ftctl usdt add --enable ./app test_app:test_probe\n"
		    "  ftctl usdt add postgres query__start query=arg1:string\n",
	.options = "name enable instance dry-run force string-size",
	.least = 2,
	.most = ANY_NUMBER,
	.run = add_run,
};
