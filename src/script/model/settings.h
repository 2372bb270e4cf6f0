/* A script's `config` block, and the variables of the environment that override it. */
#pragma once

#include "model.h"

/* Fills in the script's config, and the sizes of the maps that it declares. */
struct error *settings_apply(struct script *script);
