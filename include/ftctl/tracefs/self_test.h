/* What only a record can tell about a kernel. For each question ftctl makes one, and reads it. */
#pragma once

#include "ftctl/base/reporter.h"
#include "ftctl/kernel/features.h"
#include "ftctl/tracefs/tracefs.h"

/* This process's pid on the host. It makes an instance of that name for a moment. */
struct error *own_pid_find(const struct tracefs *tracefs, const char *instance, pid_t *pid);

/* Runs when a feature that needs it is first asked for. One that cannot run says why, and passes
 * nothing. */
struct self_test {
	struct feature_tester tester;
	const struct tracefs *tracefs;
	struct arena *arena;
	struct reporter *reporter;
	/*
	 * A capture sets this to its claimed name. To make an instance takes longer than the test,
	 * so the test then makes that capture's, and leaves it for as long as the arena lives.
	 */
	const char *capture;
	string_list events; /* that it has defined */
	bool has_run, passed[FEATURE_COUNT];
};

struct self_test *self_test_new(struct arena *arena, const struct tracefs *tracefs,
				struct reporter *reporter);
