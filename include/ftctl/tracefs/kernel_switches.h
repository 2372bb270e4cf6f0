/* The switches outside tracefs under which the kernel takes a probe, and never runs it. */
#pragma once

#include "ftctl/plan/plan.h"
#include "ftctl/tracefs/tracefs.h"

/* Fails if function tracers, or for `wants_kprobes` those or kprobes, are switched off. */
struct error *kernel_switches_require(bool wants_kprobes);
/* The same, for what a plan arms. */
struct error *kernel_switches_check(const struct tracefs *tracefs, const struct plan *plan);
