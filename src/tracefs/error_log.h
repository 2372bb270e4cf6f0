#pragma once

#include "ftctl/tracefs/tracefs.h"

/* Says why the kernel refused a line with errno `code`, in error_log's words if it has any. */
struct error *error_log_explain(const struct tracefs *tracefs, const char *path, const char *line,
				int code) returns_error;
