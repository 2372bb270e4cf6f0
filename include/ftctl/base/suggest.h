/* Finds the names nearest to a misspelt one. */
#pragma once

#include "ftctl/base/error.h"
#include "ftctl/base/vector.h"

#define SUGGESTION_LIMIT 4

/* Set `wanted`, zero the rest, and offer every candidate. Candidates are not copied. */
struct suggestions {
	const char *wanted;
	const char *names[SUGGESTION_LIMIT];
	unsigned int distances[SUGGESTION_LIMIT];
	size_t count;
};

void suggest_offer(struct suggestions *suggestions, const char *candidate);
/* Gives the error the hint "did you mean ...?", if any candidate was near. */
struct error *suggest_hint(struct error *error,
			   const struct suggestions *suggestions) returns_error;
/* The same for a short list. If nothing is near, the hint shows the list as "the <what> are". */
struct error *suggest_among(struct error *error, const char *wanted, const string_list *names,
			    const char *what) returns_error;
