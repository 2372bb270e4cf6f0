/*
 * A user names a function as its source does, and the symbol says much more. So each symbol has a
 * signature, a title to show, and a path that leaves out what only tells instances apart:
 *
 *                 signature                       title                path
 *   C++           int ns::f<int>(char)            ns::f<int>           ns::f<int>
 *   Rust, legacy  app::Stack<T>::pop::h5d0e...    app::Stack<T>::pop   app::Stack::pop
 *   Rust, v0      <app::Stack<u8>>::pop           the same             app::Stack::pop
 */
#include "ftctl/symbols/demangle.h"

#include <ctype.h>

#include "ftctl/base/text.h"

#ifdef HAVE_DEMANGLER
#define HAVE_DECL_BASENAME 1 /* or its header declares that again */
#include <libiberty/demangle.h>
#endif

/* All are NULL if the name is not mangled. */
struct spellings {
	const char *signature, *title, *path;
	bool is_rust;
};

static bool equal_without_blanks(const char *a, const char *b)
{
	for (;; a++, b++) {
		a = text_skip_blanks(a);
		b = text_skip_blanks(b);
		if (*a != *b || !*a)
			return *a == *b;
	}
}

/* How a character changes the depth of brackets, for a scan from right to left. */
static int depth_step(char c, const char *opening, const char *closing)
{
	if (strchr(closing, c))
		return 1;
	return strchr(opening, c) ? -1 : 0;
}

/* Cuts "int ns::f<int>(char) const" down to "ns::f<int>". */
static const char *signature_name(struct arena *arena, const char *signature)
{
	const char *end = strrchr(signature, ')'), *start;
	int depth = 0;

	for (; end && end > signature; end--) {
		depth += depth_step(*end, "(", ")");
		if (!depth)
			break;
	}
	if (!end || end == signature)
		return signature;
	if (end[-1] != '>' || strstr(signature, "operator"))
		return arena_strndup(arena, signature, end - signature);
	/* Only a template has its return type in front. */
	for (start = end; start > signature && (depth || start[-1] != ' '); start--)
		depth += depth_step(start[-1], "<(", ">)");
	return arena_strndup(arena, start, end - start);
}

/* Skips to just after the '>' that closes the '<' at the start. That of "->" closes nothing. */
static const char *angles_skip(const char *at)
{
	for (int depth = 0; *at; at++) {
		depth += (*at == '<') - (*at == '>' && at[-1] != '-');
		if (!depth)
			return at + 1;
	}
	return at;
}

/* Cuts "<app::Stack<u8> as app::Pile>::put::<u8>" down to "app::Stack::put". */
static const char *rust_path(struct arena *arena, const char *title)
{
	char *path = arena_strdup(arena, title), *out = path;
	const char *type_end = *title == '<' ? angles_skip(title) - 1 : NULL;

	for (const char *at = text_skip(title, "<"); *at;) {
		if (type_end && at <= type_end && (at == type_end || text_after(at, " as ")))
			at = type_end + 1;
		else if (text_after(at, "::<") && !text_after(at, "::<impl "))
			at = angles_skip(at + 2);
		else if (*at == '<' && isalnum((unsigned char)at[-1]))
			at = angles_skip(at);
		else
			*out++ = *at++;
	}
	*out = '\0';
	return path;
}

static struct spellings spellings_make(struct arena *arena, const char *name)
{
	struct spellings spellings = { 0 };
#ifdef HAVE_DEMANGLER
	auto_free char *rust = NULL, *cplusplus = NULL;

	if (!text_after(name, "_Z") && !text_after(name, "_R"))
		return spellings;
	/* Rust's legacy mangling is valid C++ too, whose last part is the hash. */
	rust = rust_demangle(name, DMGL_NO_OPTS);
	cplusplus = cplus_demangle_v3(name, DMGL_PARAMS);
	if (!rust && !cplusplus)
		return spellings;
	spellings.is_rust = rust != NULL;
	spellings.signature = arena_strdup(arena, cplusplus ?: rust);
	if (rust)
		spellings.title = arena_strdup(arena, rust);
#endif
	if (spellings.is_rust)
		spellings.path = rust_path(arena, spellings.title);
	else if (spellings.signature)
		spellings.path = spellings.title = signature_name(arena, spellings.signature);
	return spellings;
}

const char *symbol_demangle(struct arena *arena, const char *name)
{
	struct spellings spellings = spellings_make(arena, name);

	return spellings.is_rust ? spellings.title : spellings.signature;
}

const char *symbol_title(struct arena *arena, const char *name)
{
	return spellings_make(arena, name).title ?: name;
}

bool symbol_has_signature(const char *name, const char *wanted)
{
	auto_arena struct arena *arena = NULL;
	const char *signature;

	if (!text_after(name, "_Z") || (!strchr(wanted, '(') && !strstr(wanted, "::h")))
		return false;
	arena = arena_new();
	signature = spellings_make(arena, name).signature;
	return signature && equal_without_blanks(signature, wanted);
}

/* "ns::f" also means "ns::f<int>" and "ns::f[abi:cxx11]". */
static bool overload_matches(const char *title, const char *wanted)
{
	const char *rest = text_after(title, wanted);

	return equal_without_blanks(title, wanted) || (rest && text_after(rest, "[abi:")) ||
	       (rest && *rest == '<' && rest[strlen(rest) - 1] == '>' && !strstr(rest, ">::"));
}

bool symbol_has_title(const char *name, const char *wanted)
{
	auto_arena struct arena *arena = NULL;
	struct spellings spellings;

	/* DWARF gives some functions a title in place of a symbol. */
	if (*name != '_')
		return overload_matches(name, wanted);
	arena = arena_new();
	spellings = spellings_make(arena, name);
	return spellings.title &&
	       (overload_matches(spellings.title, wanted) || text_equal(spellings.path, wanted));
}

bool symbol_matches_glob(const char *name, const char *glob)
{
	auto_arena struct arena *arena = NULL;
	struct spellings spellings;

	if (text_matches(glob, name))
		return true;
	if (*name != '_')
		return false;
	arena = arena_new();
	spellings = spellings_make(arena, name);
	return spellings.title &&
	       (text_matches(glob, spellings.title) || text_matches(glob, spellings.path) ||
		text_matches(glob, spellings.signature));
}
