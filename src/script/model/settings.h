/* A script's `config` block, and the variables of the environment that override it. */
#pragma once

#include "model.h"

/* Fills in the script's config. */
struct error *settings_apply(struct script *script);
