#pragma once

#include "ftctl/plan/plan.h"

/* Orders the plan's definitions so that an entry's stack is whole, where the kernel needs that. */
void returns_define_first(struct plan *plan, struct features *features);
