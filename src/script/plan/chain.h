/*
 * A probe cannot reach the current task or a saved pointer, nor add two values. A hook that needs
 * those is a chain: its probe only has a trigger, which passes the roots to a synthetic event, and
 * an eprobe on that reads.
 */
#pragma once

#include "outlets.h"

/* A trigger has 16 variables, of which the chain itself needs two. */
#define PASSED_LIMIT 14

bool hook_needs_chain(const struct planner *planner, const struct hook *hook);
struct error *hook_chain_plan(struct planner *planner, struct hook *hook);
