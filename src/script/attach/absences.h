/*
 * What becomes of a probe that cannot be placed. The error that says why is its absence. One with
 * the code EPERM is of a place that exists, and that only --force would try.
 *
 * 	missing_probes		missing			EPERM
 * 	not set, in 0.17	skipped, warned of	refused
 * 	not set, in new		refused, unless a glob	refused
 * 	error			refused			refused
 * 	warn			skipped, warned of	skipped, warned of
 * 	ignore			skipped			skipped, warned of
 */
#pragma once

#include "points.h"

/* An absence for a kernel function that is not traceable, if the script would skip that. */
struct error *untraceable_check(const struct script *script, const struct target *target);
/* `words` are those of the attach point. */
bool absence_is_fatal(const struct script *script, const string_list *words,
		      const struct error *absence);
/* Warns of a chain of absences that are not fatal. */
void absences_report(const struct script *script, const struct error *absences);
