/* A timeline in Chrome's trace event format, which Perfetto's viewer opens. */
#pragma once

#include "ftctl/output/printer.h"

struct printer *timeline_printer_new(struct arena *arena);
