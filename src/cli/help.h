/* What ftctl says about itself. docs/man/make-pages reads it. */
#pragma once

#include "command.h"

/* For a bare `ftctl`. */
struct error *guide_print(struct session *session);
/* `group` is "" for all commands, or a first word and a blank. */
struct error *overview_print(struct session *session, const char *group);
struct error *help_print(struct session *session, const struct command *command);
