/*
 * Reads an attach point, for a script and for a listing alike. Wildcards in its kind and its file
 * make several of it, and each of those has a spec in ftctl's own grammar:
 *
 * 	u*:./app*:$1	uprobe	./app	main		u:./app:main
 * 			uprobe	./app2	main		u:./app2:main
 * 			usdt	./app	main		usdt:./app:main
 */
#pragma once

#include "script/model/model.h"

struct provider_name {
	const char *name, *alias;
	enum provider provider;
	const char *prefix;  /* in ftctl's grammar */
	const char *refusal; /* why tracefs cannot do it; or NULL */
	bool is_return;
	bool is_idle;	   /* it runs only in a mode that ftctl lacks, and is else left out */
	const char *newer; /* its name in the new dialect; or NULL */
};

struct point {
	const struct provider_name *provider;
	const char *file;  /* of a uprobe or a USDT probe; or NULL */
	string_list words; /* those after the kind and the file */
	bool is_cpp;	   /* "cpp:" came before its name */
	bool is_guess;	   /* a wildcard has chosen its kind or its file */
};

typedef VECTOR(struct point) point_list;

/* NULL if there is none of that name, in any case. */
const struct provider_name *provider_find(const char *name);
const char *provider_spelling(const struct provider_name *provider, enum dialect dialect);

/* Splits at every colon, so a word can be empty. */
string_list point_words_split(struct arena *arena, const char *text);
/* Puts in the parameters for $1 and its kin, and takes a leading "NAME=" away. */
string_list point_words_bind(struct arena *arena, const string_list *words,
			     const string_list *parameters);
/* Gives at least one point, or fails. An error with the code ENOENT means that nothing matches. */
struct error *points_expand(struct probe_context *context, const string_list *words,
			    point_list *points);
/* For a point whose provider has a prefix. */
struct error *point_spec_make(struct arena *arena, const struct point *point,
			      struct probe_spec *spec);
/* The words "s:5", "hz:99" or "500ms". A bare number is in nanoseconds. */
struct error *point_period_parse(struct arena *arena, const string_list *words, uint64_t *ns);
/* Whether an error in resolving a point only means that the place is not there. */
static inline bool error_is_absence(const struct error *error)
{
	return !error->code || error->code == ENOENT;
}
