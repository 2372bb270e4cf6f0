/* Takes triggers out of an event's trigger file. */
#pragma once

#include "ftctl/tracefs/tracefs.h"

/* `removal` is a line from trigger_removal(). It fails unless the file then has fewer triggers. */
struct error *trigger_remove(const struct tracefs *tracefs, const char *path, const char *removal);
