/* Resolves USDT probes: one target for each name, with every site of it. */
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/process.h"
#include "ftctl/symbols/usdt.h"
#include "resolvers.h"

struct search {
	struct probe_context *context;
	const struct probe_spec *spec;
	target_list *targets;
	string_list names; /* of every probe that was seen */
};

static struct place argument_place(struct arena *arena, const struct usdt_argument *argument)
{
	const struct type *type = type_integer(arena, argument->bits / 8, argument->is_signed);

	if (argument->is_float)
		type = arena_copy(arena, &(struct type){ TYPE_FLOAT, "float", argument->bits / 8 },
				  sizeof(*type));
	if (argument->unavailable)
		return place_unavailable(type, arena_printf(arena, "%s (%s)", argument->unavailable,
							    argument->operand));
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

static struct target *target_find(struct search *search, const struct usdt_site *note)
{
	struct arena *arena = search->context->arena;
	const char *label = arena_printf(arena, "usdt:%s:%s", note->provider, note->name);

	vector_each(target, search->targets)
		if (text_equal(target->label, label))
			return target;
	return vector_push(arena, search->targets,
			   (struct target){ PROBE_USDT, false, "p", note->name, label,
					    .from_glob = text_is_glob(search->spec->name) });
}

static void site_add(struct search *search, struct user_file *file, const struct usdt_site *note)
{
	struct arena *arena = search->context->arena;
	struct target *target = target_find(search, note);
	struct site site = { target->label, arena_printf(arena, ":0x%" PRIx64, note->offset), file,
			     note->address };

	if (note->semaphore == SEMAPHORE_SOUND || note->semaphore == SEMAPHORE_LATE)
		site.text =
			arena_printf(arena, "%s(0x%" PRIx64 ")", site.text, note->semaphore_offset);
	/* A linker that folds equal functions leaves several notes for one site. */
	vector_each(other, &target->sites)
		if (other->file == file && other->address == site.address)
			return;
	site.unnumbered = arena_printf(arena, "this probe has %zu argument%s",
				       note->arguments.count, text_plural(note->arguments.count));
	vector_each(argument, &note->arguments)
		vector_push(
			arena, &site.variables,
			(struct variable){ arena_printf(arena, "arg%zu", site.variables.count + 1),
					   argument_place(arena, argument) });
	semaphore_check(search->context, file->elf, note, target);
	vector_push(arena, &target->sites, site);
}

static struct error *file_search(struct search *search, struct user_file *file)
{
	struct probe_context *context = search->context;
	const char *name = file->elf->place.name;
	struct usdt_notes notes;

	usdt_read(file->elf, &notes);
	vector_each(problem, &notes.problems)
		context_note(context, "%s", *problem);
	vector_each(note, &notes.sites) {
		const char *full =
			arena_printf(context->arena, "%s:%s", note->provider, note->name);

		full = strchr(search->spec->name, ':') ? full : note->name;
		if (!text_listed(&search->names, full))
			vector_push(context->arena, &search->names, full);
		if (!usdt_site_matches(note, search->spec->name))
			continue;
		if (!note->is_nop && !context->force)
			return error_hint(error_new("%s: the site of %s at %#" PRIx64
						    " holds no NOP, so its note is wrong and a "
						    "probe could corrupt the program",
						    name, full, note->address),
					  "if you are sure, add --force");
		site_add(search, file, note);
	}
	return NULL;
}

struct error *usdt_files_find(struct probe_context *context, const char *name,
			      user_file_list *files)
{
	file_place_list places;
	struct user_file *file;

	*files = (user_file_list){ 0 };
	if (!text_equal(name, "*")) {
		TRY(context_file_named(context, name, &file));
		vector_push(context->arena, files, file);
		return NULL;
	}
	if (!context->pid)
		return error_hint(error_new("usdt:* means the files of one process"),
				  "add -p PID, or name the file");
	TRY(process_files(context->arena, context->pid, &places));
	vector_each(place, &places) {
		auto_error struct error *error = context_file(context, *place, &file);

		if (error)
			context_note(context, "skipped: %s", error->message);
		else
			vector_push(context->arena, files, file);
	}
	return NULL;
}

struct error *usdt_targets_resolve(struct probe_context *context, const struct probe_spec *spec,
				   target_list *targets)
{
	struct search search = { context, spec, targets };
	bool whole_process = text_equal(spec->file, "*");
	const char *where = whole_process ? "the process" : spec->file;
	user_file_list files;

	TRY(usdt_files_find(context, spec->file, &files));
	vector_each(file, &files)
		TRY(file_search(&search, *file));
	if (targets->count)
		return NULL;
	if (!search.names.count)
		return error_hint(error_new("%s has no USDT probes", where),
				  "to probe a function, write u:FILE:FUNCTION");
	return suggest_among(error_new("%s has no USDT probe %s", where, spec->name), spec->name,
			     &search.names, "probes");
}
