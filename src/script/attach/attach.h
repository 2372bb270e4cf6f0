/* Finds the places that a script's attach points stand for. */
#pragma once

#include "ftctl/base/error.h"
#include "script/model/model.h"

struct provider_name {
	const char *name, *alias;
	enum provider provider;
	const char *prefix;  /* in ftctl's grammar */
	const char *refusal; /* why tracefs cannot do it; or NULL */
};

/* NULL if there is none of that name. */
const struct provider_name *provider_find(const char *name);

/* Makes the hooks, with their actions still unchecked. */
struct error *hooks_attach(struct script *script);
