/* Writes a probe's fields as the kernel's fetch arguments. */
#pragma once

#include "ftctl/probe/probe.h"

/* Gives each field one kernel type for all sites, and the annotations that it needs. */
struct error *fields_settle(struct probe *probe);
/* The arguments of one site, each after a blank. `names_task` adds the task's name in any case. */
struct error *arguments_render(const struct probe *probe, size_t site, bool names_task,
			       const char **text);
