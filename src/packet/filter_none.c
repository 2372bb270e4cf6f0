/* For a build without libpcap, which follows every packet. */
#include "filter.h"

struct error *packet_filter_compile(struct arena *arena, const char *text,
				    struct packet_filter *filter)
{
	*filter = (struct packet_filter){ 0 };
	if (!*text)
		return NULL;
	return error_hint(error_new("this ftctl was built without libpcap, so it takes no filter"),
			  "leave the filter out, or build with -Dpcap=enabled");
}

enum filter_result packet_filter_run(const struct packet_filter *filter,
				     const struct frame_bytes *frame)
{
	return FILTER_PASSES;
}
