#include "ftctl/symbols/elf_lookup.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>

#include "ftctl/base/file.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"
#include "ftctl/symbols/loader.h"

/* A clone goes by the name of its function too, unless it is only a part of that. */
static bool symbol_matches(const char *name, const char *wanted, enum match_kind kind)
{
	auto_arena struct arena *arena = NULL;

	if (kind == MATCH_EXACT && (text_equal(name, wanted) || symbol_has_signature(name, wanted)))
		return true;
	if (symbol_is_fragment(name))
		return false;
	if (kind == MATCH_PARTS)
		return symbol_is_clone_of(name, wanted);
	if (kind == MATCH_GLOB && symbol_matches_glob(name, wanted))
		return true;
	if (symbol_is_part(name))
		return false;
	if (!symbol_is_clone(name))
		return kind == MATCH_OVERLOADS && symbol_has_title(name, wanted);
	arena = arena_new();
	return symbol_matches(arena_strndup(arena, name, symbol_original_length(name)), wanted,
			      kind);
}

static void matches_collect(struct elf_file *elf, const char *name, bool old_versions,
			    struct function_matches *matches)
{
	elf_symbol_list *found = &matches->symbols;

	vector_each(symbol, elf_symbols(elf)) {
		if (!symbol_is_code(symbol) || symbol->old_version != old_versions ||
		    (found->count && found->items[found->count - 1].address == symbol->address) ||
		    !symbol_matches(symbol->name, name, matches->kind))
			continue;
		if (symbol->kind == SYMBOL_FUNCTION || matches->kind != MATCH_GLOB)
			vector_push(elf->arena, found, *symbol);
		else if (!text_listed(&matches->skipped_ifuncs, symbol->name))
			vector_push(elf->arena, &matches->skipped_ifuncs, symbol->name);
	}
}

static bool symbol_exists(struct elf_file *elf, const char *name, enum symbol_kind kind)
{
	vector_each(symbol, elf_symbols(elf))
		if (symbol->kind == kind && (text_equal(symbol->name, name) ||
					     symbol_matches(symbol->name, name, MATCH_OVERLOADS)))
			return true;
	return false;
}

static struct error *import_error(struct elf_file *elf, const char *name)
{
	string_list needed = elf_dynamic_strings(elf, DT_NEEDED);

	vector_each(soname, &needed) {
		const char *path = loader_needed(elf, *soname);
		struct file_place place = { path, path, NULL };
		struct elf_file *library;

		if (!path || error_drop(elf_open(elf->arena, place, &library)))
			continue;
		if (symbol_exists(library, name, SYMBOL_FUNCTION) ||
		    symbol_exists(library, name, SYMBOL_IFUNC))
			return error_hint(error_new("%s only imports %s, which %s defines",
						    elf->place.name, name, *soname),
					  "probe u:%s:%s", path, name);
	}
	return error_hint(error_new("%s only imports %s", elf->place.name, name),
			  "probe the library that defines it: ldd lists them");
}

static struct error *absence_error(struct elf_file *elf, const char *name)
{
	struct suggestions suggestions = { .wanted = name };
	struct error *error;

	if (symbol_exists(elf, name, SYMBOL_IMPORT))
		return import_error(elf, name);
	if (symbol_exists(elf, name, SYMBOL_DATA))
		return error_new("%s in %s is data, not a function", name, elf->place.name);
	error = error_new("%s has no function %s%s", elf->place.name,
			  text_is_glob(name) ? "that matches " : "", name);
	if (!elf_section(elf, ".symtab", NULL) && !elf_debug_file(elf))
		error_hint(error,
			   "the file is stripped: install its debug symbols, or give an address");
#ifndef HAVE_DEMANGLER
	if (strstr(name, "::"))
		error_hint(error,
			   "this ftctl was built without a demangler: give the mangled name");
#endif
	vector_each(symbol, elf_symbols(elf))
		if (symbol_is_code(symbol) && !symbol_is_fragment(symbol->name))
			suggest_offer(&suggestions, symbol_title(elf->arena, symbol->name));
	return suggest_hint(error, &suggestions);
}

struct error *elf_functions_find(struct elf_file *elf, const char *name,
				 struct function_matches *matches)
{
	enum match_kind last = text_is_glob(name) ? MATCH_GLOB : MATCH_PARTS;

	for (enum match_kind kind = MATCH_EXACT; kind <= last; kind++) {
		*matches = (struct function_matches){ kind };
		matches_collect(elf, name, false, matches);
		if (!matches->symbols.count && kind == MATCH_EXACT)
			matches_collect(elf, name, true, matches);
		if (matches->symbols.count)
			return NULL;
	}
	return absence_error(elf, name);
}

static bool file_is(const struct elf_file *elf, const char *path)
{
	struct stat ours, theirs;

	return fstat(elf->fd, &ours) == 0 && stat(path, &theirs) == 0 &&
	       is_same_inode(&ours, &theirs);
}

/* Running a resolver is safe only in a library that this process has loaded anyway. */
struct error *elf_ifunc_follow(struct elf_file *elf, const struct elf_symbol *ifunc,
			       uint64_t *address)
{
	const void *function = dlsym(RTLD_NEXT, ifunc->name);
	struct link_map *library;
	Dl_info info;

	if (function && dladdr1(function, &info, (void **)&library, RTLD_DL_LINKMAP) &&
	    file_is(elf, info.dli_fname)) {
		*address = (uintptr_t)function - library->l_addr;
		return NULL;
	}
	return error_hint(error_new("%s in %s is an IFUNC: it only picks an implementation at "
				    "load time, so a probe on it would miss the calls",
				    ifunc->name, elf->place.name),
			  "probe the implementations by their own names, such as '*%s_*'",
			  ifunc->name);
}
