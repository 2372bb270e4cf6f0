/* The flags of the kernel's allocators, for printf()'s %gr. */
#pragma once

#include "ftctl/base/buffer.h"

/* "GFP_KERNEL|__GFP_ZERO". Bits without a name follow in hexadecimal. */
void gfp_flags_show(struct buffer *out, uint64_t flags);
