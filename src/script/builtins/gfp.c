#include "gfp.h"

/* The values are those of Linux 6.12, as in bpftrace. A set comes before those that it holds. */
static const struct {
	uint32_t mask;
	const char *name;
} names[] = {
	{ 0x21c24ca, "GFP_TRANSHUGE" },
	{ 0x21c20ca, "GFP_TRANSHUGE_LIGHT" },
	{ 0x2100cca, "GFP_HIGHUSER_MOVABLE" },
	{ 0x100cc2, "GFP_HIGHUSER" },
	{ 0x100cc0, "GFP_USER" },
	{ 0x400cc0, "GFP_KERNEL_ACCOUNT" },
	{ 0xcc0, "GFP_KERNEL" },
	{ 0xc40, "GFP_NOFS" },
	{ 0x820, "GFP_ATOMIC" },
	{ 0xc00, "GFP_NOIO" },
	{ 0x2800, "GFP_NOWAIT" },
	{ 0x1, "GFP_DMA" },
	{ 0x2, "__GFP_HIGHMEM" },
	{ 0x4, "GFP_DMA32" },
	{ 0x20, "__GFP_HIGH" },
	{ 0x40, "__GFP_IO" },
	{ 0x80, "__GFP_FS" },
	{ 0x100, "__GFP_ZERO" },
	{ 0x400, "__GFP_DIRECT_RECLAIM" },
	{ 0x800, "__GFP_KSWAPD_RECLAIM" },
	{ 0x1000, "__GFP_WRITE" },
	{ 0x2000, "__GFP_NOWARN" },
	{ 0x4000, "__GFP_RETRY_MAYFAIL" },
	{ 0x8000, "__GFP_NOFAIL" },
	{ 0x10000, "__GFP_NORETRY" },
	{ 0x20000, "__GFP_MEMALLOC" },
	{ 0x40000, "__GFP_COMP" },
	{ 0x80000, "__GFP_NOMEMALLOC" },
	{ 0x100000, "__GFP_HARDWALL" },
	{ 0x200000, "__GFP_THISNODE" },
	{ 0x400000, "__GFP_ACCOUNT" },
	{ 0x800000, "__GFP_ZEROTAGS" },
	{ 0x1000000, "__GFP_SKIP_ZERO" },
	{ 0x2000000, "__GFP_SKIP_KASAN" },
	{ 0x4000000, "__GFP_NO_OBJ_EXT" },
};

void gfp_flags_show(struct buffer *out, uint64_t flags)
{
	const char *separator = "";

	buffer_add(out, "0", !flags);
	for (size_t i = 0; i < ARRAY_COUNT(names); i++) {
		if ((flags & names[i].mask) != names[i].mask)
			continue;
		buffer_printf(out, "%s%s", separator, names[i].name);
		flags &= ~(uint64_t)names[i].mask;
		separator = "|";
	}
	if (flags)
		buffer_printf(out, "%s0x%" PRIx64, separator, flags);
}
