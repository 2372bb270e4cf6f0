/* What ftctl says on standard error. */
#pragma once

#include "ftctl/base/error.h"
#include "ftctl/base/reporter.h"
#include "ftctl/base/vector.h"

struct reporter *terminal_reporter_new(struct arena *arena);
/* It drops notes, for work that resolves probes and places none. */
struct reporter *quiet_reporter_new(struct arena *arena);
/* Prints an error and those that follow it. Returns the status to exit with. */
int terminal_error_print(const struct error *error);
