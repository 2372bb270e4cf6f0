/* Draws a flame graph. */
#pragma once

#include "ftctl/base/buffer.h"
#include "ftctl/base/dict.h"

/* `paths` are the sorted values of a flame's weights. */
void flame_svg_add(struct buffer *out, const pointer_list *paths, const char *unit,
		   const char *remark);
