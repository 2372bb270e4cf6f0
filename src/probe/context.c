#include "ftctl/probe/context.h"

#include "ftctl/base/file.h"
#include "ftctl/symbols/locate.h"
#include "words.h"

/* The index costs about as much as this many searches, and 10 MB. */
#define SEARCHES_WITHOUT_INDEX 24

static struct error *kernel_code_index(struct probe_context *context)
{
	const kernel_symbol_list *all;

	TRY(kallsyms_all(context->kallsyms, &all));
	vector_each(symbol, all) {
		kernel_symbol_list *named;

		if (!symbol->is_code || text_after(symbol->name, "__pfx_"))
			continue;
		named = map_get(&context->kernel_code, symbol->name);
		if (named) {
			vector_push(context->arena, named, *symbol);
			continue;
		}
		named = arena_init(context->arena, kernel_symbol_list, symbol, 1, 1);
		map_put(context->arena, &context->kernel_code, symbol->name, named);
	}
	return NULL;
}

static struct error *kernel_code_search(struct probe_context *context, const char *name,
					kernel_symbol_list *symbols)
{
	const kernel_symbol_list *all;

	*symbols = (kernel_symbol_list){ 0 };
	TRY(kallsyms_all(context->kallsyms, &all));
	vector_each(symbol, all)
		if (symbol->is_code && *symbol->name == *name && text_equal(symbol->name, name))
			vector_push(context->arena, symbols, *symbol);
	return NULL;
}

struct error *context_kernel_code(struct probe_context *context, const char *name,
				  kernel_symbol_list *symbols)
{
	const kernel_symbol_list *named;

	if (context->kernel_searches++ < SEARCHES_WITHOUT_INDEX)
		return kernel_code_search(context, name, symbols);
	if (!context->kernel_code.count)
		TRY(kernel_code_index(context));
	named = map_get(&context->kernel_code, name);
	*symbols = named ? *named : (kernel_symbol_list){ 0 };
	return NULL;
}

/* The kernel splits a line at blanks and ends it at '#'. A link in /proc must not be resolved. */
static struct probed_file probed_file_choose(struct arena *arena, const struct elf_file *elf)
{
	const char *path = elf->place.path;
	auto_free char *real = text_after(path, "/proc/") ? NULL : realpath(path, NULL);

	return (struct probed_file){ real ? arena_strdup(arena, real) : path, elf->fd,
				     !real || strpbrk(real, KERNEL_BREAKS), elf->place.name,
				     elf->place.root };
}

/* Each process has its own path to a file. Two probes on one file would double every event. */
static const char *place_identity(struct arena *arena, const struct file_place *place)
{
	return file_identity(arena, place->path) ?: place->path;
}

static struct error *processes_locate(const struct probe_context *context, const char *name,
				      struct located_file *file)
{
	struct arena *arena = context->arena;
	const int_list *pids = &context->pids;
	struct file_query query = { name, pids->count ? *pids->items : 0, context->command };
	pid_t owner = 0;

	if (pids->count <= 1)
		return locate_file(arena, query, file);
	if (text_after(name, "/proc/"))
		return locate_file(arena, (struct file_query){ name }, file);
	vector_each(pid, pids) {
		struct located_file own;

		if (error_drop(locate_file(arena, (struct file_query){ name, *pid }, &own)) ||
		    !own.place.root)
			continue;
		if (!owner) {
			owner = *pid;
			*file = own;
		} else if (!text_equal(place_identity(arena, &file->place),
				       place_identity(arena, &own.place))) {
			return error_hint(
				error_new("-p: %s is one file in process %d, and another in %d",
					  name, owner, *pid),
				"give a probe for each: the files are %s and %s", file->place.path,
				own.place.path);
		}
	}
	return owner ? NULL : locate_file(arena, query, file);
}

struct error *context_locate(struct probe_context *context, const char *name,
			     struct file_place *place)
{
	struct located_file file = { 0 };

	TRY(processes_locate(context, name, &file));
	if (file.note)
		context_note(context, "%s", file.note);
	*place = file.place;
	return NULL;
}

struct error *context_process_files(const struct probe_context *context, file_place_list *places)
{
	struct arena *arena = context->arena;
	struct map seen = { 0 };

	*places = (file_place_list){ 0 };
	vector_each(pid, &context->pids) {
		file_place_list own;

		TRY(process_files(arena, *pid, &own));
		vector_each(place, &own)
			if (map_add(arena, &seen, place_identity(arena, place)))
				vector_push(arena, places, *place);
	}
	return NULL;
}

struct error *context_file(struct probe_context *context, struct file_place place,
			   struct user_file **file)
{
	struct elf_file *elf;

	*file = map_get(&context->files, place.path);
	if (*file)
		return NULL;
	TRY(elf_open(context->arena, place, &elf));
	if (elf->arch != arch_host())
		return error_new("%s is built for %s, and this machine is %s", place.name,
				 elf->arch->name, arch_host()->name);
	elf->debug_folders = context->debug_folders;
	*file = arena_init(context->arena, struct user_file, elf,
			   probed_file_choose(context->arena, elf));
	map_put(context->arena, &context->files, place.path, *file);
	return NULL;
}

struct error *context_file_named(struct probe_context *context, const char *name,
				 struct user_file **file)
{
	struct file_place place;

	TRY(context_locate(context, name, &place));
	return context_file(context, place, file);
}

struct dwarf_file *user_file_dwarf(struct user_file *file)
{
	auto_error struct error *error = NULL;

	if (file->dwarf || file->dwarf_problem)
		return file->dwarf;
	error = dwarf_open(file->elf, &file->dwarf);
	if (error) {
		file->dwarf = NULL;
		file->dwarf_problem = arena_strdup(file->elf->arena, error->message);
	}
	return file->dwarf;
}

void context_note(struct probe_context *context, const char *format, ...)
{
	const char *text = ARENA_FORMATTED(context->arena, format);

	if (map_add(context->arena, &context->notes, text))
		context->reporter->note(context->reporter, text);
}

struct error *context_limit_check(const struct probe_context *context, size_t count,
				  const char *advice)
{
	if (count <= context->max_probes)
		return NULL;
	return error_hint(error_new("this needs %zu probes, and the limit is %zu", count,
				    context->max_probes),
			  "%s, or raise --max-probes", advice);
}
