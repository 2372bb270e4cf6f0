/* The part of the standard library that is macros. The rest is in builtins/. */
#pragma once

extern const char library_text[];
