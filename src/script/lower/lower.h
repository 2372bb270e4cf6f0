/* Works out which memory each load can mean, so that the kernel can read it when the probe fires.
 */
#pragma once

#include "ftctl/base/error.h"
#include "script/model/model.h"

/* Gives each load its cells. Fails where an address is known only once the script has run. */
struct error *script_lower(struct script *script);
