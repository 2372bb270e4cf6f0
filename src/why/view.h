/* A failure as text or as JSON. */
#pragma once

#include "ftctl/output/printer.h"
#include "tracker.h"

void failure_print(struct printer *printer, const struct failure *failure);
