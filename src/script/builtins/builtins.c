#include "builtins.h"

const struct builtin *const builtin_groups[] = {
	context_builtins, stack_builtins,  map_builtins,  memory_builtins,  output_builtins,
	text_builtins,	  option_builtins, type_builtins, address_builtins, NULL
};
