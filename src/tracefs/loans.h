#pragma once

#include "ftctl/base/reporter.h"
#include "ftctl/tracefs/tracefs.h"

/* Puts back what a dead capture borrowed, by its note, unless somebody has taken it over since. */
struct error *loans_return(const struct tracefs *tracefs, const char *note,
			   struct reporter *reporter);
