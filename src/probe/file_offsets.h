#pragma once

#include "ftctl/probe/probe.h"

/* Rewrites a site's arguments, " NAME=FETCH...", if the kernel may misread a file offset there. */
struct error *file_offsets_avoid(const struct probe *probe, const struct site *site,
				 const char **arguments);
