/* One resolver for each kind of probe. Each adds its targets to the list. */
#pragma once

#include "ftctl/probe/target.h"

struct error *kernel_targets_resolve(struct probe_context *context, const struct probe_spec *spec,
				     target_list *targets);
struct error *user_targets_resolve(struct probe_context *context, const struct probe_spec *spec,
				   target_list *targets);
typedef VECTOR(struct user_file *) user_file_list;

/* The file of that name, or for "*" those of the context's process. */
struct error *usdt_files_find(struct probe_context *context, const char *name,
			      user_file_list *files);
struct error *usdt_targets_resolve(struct probe_context *context, const struct probe_spec *spec,
				   target_list *targets);

/* Makes an entry's site that of the return. `returns` is NULL if it is not known. */
void site_turn_to_return(struct arena *arena, struct site *site, const struct type *returns,
			 bool keeps_arguments);
/* An event's field as an eprobe reads it. A pointer gets its full type only if `typed`. */
struct place event_field_place(struct probe_context *context, const struct event_type *type,
			       const struct event_field *field, bool typed);
