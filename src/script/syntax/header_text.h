/*
 * Of a C header, a script needs only the directives and the definitions of types. The rest, which
 * its lexer may not even know, becomes blanks, so that every place stays where it was:
 *
 * 	#define RATIO 0.5				#define RATIO
 * 	static inline int f(void) { return 'a'; }
 * 	struct job { int (*run)(int n); };		struct job { int  *run        ; };
 */
#pragma once

#include "ftctl/base/arena.h"

const char *header_text_thin(struct arena *arena, const char *text);
