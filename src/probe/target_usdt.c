/*
 * USDT probes. A note in the file gives each site's NOP, its arguments as assembler operands, and
 * often a semaphore, which the kernel raises so that the program works the arguments out. A probe
 * that was inlined has several sites, each with operands of its own. They are uprobes of one event:
 *
 *   p:GROUP/twice /path/to/app:0x12d2(0x303c) arg1=%dx:u64
 *   p:GROUP/twice /path/to/app:0x12d3(0x303c) arg1=%di:u64
 */
#include <sys/stat.h>
#include <unistd.h>

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/probe/lookup.h"
#include "ftctl/symbols/process.h"
#include "ftctl/symbols/usdt.h"
#include "target_user.h"

/* A note, and the file that has it. */
struct marker {
	struct user_file *file;
	const struct usdt_site *note;
	const char *name; /* "provider:name" */
};

typedef VECTOR(struct marker) marker_list;

static struct place argument_place(struct arena *arena, const struct usdt_argument *argument)
{
	const struct type *type = type_integer(arena, argument->bits / 8, argument->is_signed);

	if (argument->is_float)
		type = arena_init(arena, struct type, TYPE_FLOAT, "float", argument->bits / 8);
	if (argument->unavailable)
		return place_unavailable(type, arena_printf(arena, "%s (%s)", argument->unavailable,
							    argument->operand));
	if (argument->high) {
		piece_list halves = { 0 };

		vector_push(arena, &halves, (struct piece){ 0, 4, argument->fetch });
		vector_push(arena, &halves, (struct piece){ 4, 4, fetch_direct(argument->high) });
		return place_of_pieces(arena, type, halves);
	}
	return (struct place){ argument->fetch, type, argument->shift,
			       argument->shift ? argument->bits : 0 };
}

static void semaphore_check(struct probe_context *context, const struct elf_file *elf,
			    const struct usdt_site *note, struct target *target)
{
	uint64_t page_mask = (uint64_t)sysconf(_SC_PAGESIZE) - 1;
	struct stat status;

	if (note->semaphore == SEMAPHORE_UNREACHABLE)
		context_note(context,
			     "the semaphore of %s is in .bss, where the kernel cannot raise it: "
			     "the probe stays silent if the program tests it",
			     target->label);
	if (note->semaphore != SEMAPHORE_LATE)
		return;
	if (context->runs_command && fstat(elf->fd, &status) == 0)
		vector_push(context->arena, &target->late_semaphores,
			    (struct late_semaphore){
				    status.st_ino, note->semaphore_offset,
				    note->semaphore_address -
					    (elf->loads.items[0].p_vaddr & ~page_mask) });
	else
		context_note(
			context,
			"%s is linked so that the kernel raises its semaphores only in processes "
			"that already run; for later ones, link with -z separate-loadable-segments",
			elf->place.name);
}

/* Messages give the provider only if the user did. */
static const char *marker_spelling(const struct lookup *lookup, const struct marker *marker)
{
	return strchr(lookup->spec->name, ':') ? marker->name : marker->note->name;
}

static struct target *target_find(struct lookup *lookup, const struct marker *marker)
{
	struct target *target;

	vector_each(known, &lookup->targets)
		if (text_equal(strchr(known->label, ':') + 1, marker->name))
			return known;
	target = lookup_target_add(lookup, marker->name);
	target->title = marker->note->name;
	target->from_glob = text_is_glob(lookup->spec->name);
	return target;
}

static struct error *site_add(struct lookup *lookup, const struct marker *marker)
{
	const struct usdt_site *note = marker->note;
	struct target *target = target_find(lookup, marker);
	struct arena *arena = lookup->arena;
	struct site site = { target->label, arena_printf(arena, ":0x%" PRIx64, note->offset),
			     marker->file, note->address };

	if (note->is_thumb)
		return thumb_error(marker_spelling(lookup, marker), site.file->elf);
	if (!note->is_nop && !lookup->context->force)
		return error_hint(error_new("%s: the site of %s at %#" PRIx64
					    " holds no NOP, so its note is wrong and a "
					    "probe could corrupt the program",
					    site.file->elf->place.name,
					    marker_spelling(lookup, marker), note->address),
				  "if you are sure, add --force");
	if (note->semaphore == SEMAPHORE_SOUND || note->semaphore == SEMAPHORE_LATE)
		site.text =
			arena_printf(arena, "%s(0x%" PRIx64 ")", site.text, note->semaphore_offset);
	/* A linker that folds equal functions leaves several notes for one site. */
	if (vector_any(other, &target->sites,
		       other->file == site.file && other->address == site.address))
		return NULL;
	site.unnumbered = arena_printf(arena, "this probe has %zu argument%s",
				       note->arguments.count, text_plural(note->arguments.count));
	vector_each(argument, &note->arguments) {
		const char *name = arena_printf(arena, "arg%zu", site.variables.count + 1);

		vector_push(arena, &site.variables,
			    (struct variable){ name, argument_place(arena, argument) });
	}
	semaphore_check(lookup->context, site.file->elf, note, target);
	vector_push(arena, &target->sites, site);
	return NULL;
}

static void markers_read(struct lookup *lookup, struct user_file *file, marker_list *markers)
{
	struct usdt_notes notes;

	usdt_read(file->elf, &notes);
	vector_each(problem, &notes.problems)
		context_note(lookup->context, "%s", *problem);
	vector_each(note, &notes.sites) {
		const char *name = arena_printf(lookup->arena, "%s:%s", note->provider, note->name);

		vector_push(lookup->arena, markers, (struct marker){ file, note, name });
	}
}

/* All that the spec's file has, or for "*" the files of the context's processes. */
static struct error *markers_find(struct lookup *lookup, marker_list *markers)
{
	struct probe_context *context = lookup->context;
	file_place_list places;
	struct user_file *file;

	*markers = (marker_list){ 0 };
	if (!text_equal(lookup->spec->file, "*")) {
		TRY(context_file_named(context, lookup->spec->file, &file));
		markers_read(lookup, file, markers);
		return NULL;
	}
	if (!context->pids.count)
		return error_hint(error_new("usdt:* means the files of one process"),
				  "add -p PID, or name the file");
	TRY(context_process_files(context, &places));
	vector_each(place, &places) {
		auto_error struct error *error = context_file(context, *place, &file);

		if (error)
			context_note(context, "skipped: %s", error->message);
		else
			markers_read(lookup, file, markers);
	}
	return NULL;
}

static struct error *usdt_resolve(struct lookup *lookup)
{
	const struct probe_spec *spec = lookup->spec;
	const char *where = text_equal(spec->file, "*") ? "the process" : spec->file;
	string_list names = { 0 };
	marker_list markers;

	TRY(markers_find(lookup, &markers));
	vector_each(marker, &markers) {
		if (usdt_site_matches(marker->note, spec->name))
			TRY(site_add(lookup, marker));
		else
			strings_add_once(lookup->arena, &names, marker_spelling(lookup, marker));
	}
	if (lookup->targets.count)
		return NULL;
	if (!names.count)
		return error_hint(error_new("%s has no USDT probes", where),
				  "to probe a function, write u:FILE:FUNCTION");
	return suggest_among(error_new("%s has no USDT probe %s", where, spec->name), spec->name,
			     &names, "probes");
}

static struct error *usdt_list(struct lookup *lookup)
{
	marker_list markers;

	TRY(markers_find(lookup, &markers));
	vector_each(marker, &markers)
		if (usdt_site_matches(marker->note, lookup->spec->name))
			lookup_listed_add(lookup, marker->name, marker->note->provider,
					  marker->note->name);
	return NULL;
}

const struct probe_kind kind_usdt = {
	.name = "usdt",
	.noun = "a USDT probe's name",
	.example = "usdt:./app:provider:name",
	.is_user = true,
	.takes_any_file = true,
	.is_marker = true,
	.in_scripts = true,
	.resolve = usdt_resolve,
	.list = usdt_list,
};
