/* Each step as a frame of pcapng, with its text as the comment. Numbers are in our own order. */
#include <time.h>

#include "ftctl/base/interrupt.h"
#include "view.h"

#define BLOCK_SECTION 0x0a0d0d0a
#define BLOCK_INTERFACE 1
#define BLOCK_PACKET 6
#define BYTE_ORDER_MAGIC 0x1a2b3c4d
#define LINKTYPE_ETHERNET 1
#define OPTION_END 0
#define OPTION_COMMENT 1
#define OPTION_APPLICATION 4
#define OPTION_TIME_RESOLUTION 9
#define NANOSECONDS 9

static void half_add(struct buffer *out, uint16_t number)
{
	buffer_add(out, &number, sizeof(number));
}

static void word_add(struct buffer *out, uint32_t number)
{
	buffer_add(out, &number, sizeof(number));
}

static void padded_add(struct buffer *out, const void *bytes, size_t size)
{
	buffer_add(out, bytes, size);
	buffer_add_repeated(out, '\0', -size & 3);
}

static void option_add(struct buffer *out, uint16_t code, const void *bytes, size_t size)
{
	size = MIN(size, UINT16_MAX);
	half_add(out, code);
	half_add(out, size);
	padded_add(out, bytes, size);
}

/* Returns where the block starts. */
static size_t block_open(struct buffer *out, uint32_t type)
{
	word_add(out, type);
	word_add(out, 0);
	return out->length - 8;
}

static void block_close(struct buffer *out, size_t start)
{
	uint32_t length;

	option_add(out, OPTION_END, "", 0);
	length = out->length + 4 - start;
	word_add(out, length);
	memcpy(out->data + start + 4, &length, sizeof(length));
}

static void file_start(struct packet_view *view)
{
	static const char application[] = "ftctl " FTCTL_VERSION;
	struct buffer *out = &view->printer->sink->buffer;
	size_t start = block_open(out, BLOCK_SECTION);
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	view->epoch_shift = now.tv_sec * NS_PER_SECOND + now.tv_nsec - clock_now_ns();

	word_add(out, BYTE_ORDER_MAGIC);
	half_add(out, 1);
	half_add(out, 0);
	/* The section's length is not known. */
	word_add(out, UINT32_MAX);
	word_add(out, UINT32_MAX);
	option_add(out, OPTION_APPLICATION, application, strlen(application));
	block_close(out, start);

	start = block_open(out, BLOCK_INTERFACE);
	half_add(out, LINKTYPE_ETHERNET);
	half_add(out, 0);
	word_add(out, FRAME_SIZE_MAX);
	option_add(out, OPTION_TIME_RESOLUTION, &(uint8_t){ NANOSECONDS }, 1);
	block_close(out, start);
}

/* Readers take no frame without an Ethernet header, so an empty one gets zeros. */
static void frame_add(const struct packet_view *view, struct packet *packet, uint64_t ts,
		      const struct frame_bytes *frame, const struct buffer *comment)
{
	struct buffer *out = &packet->steps;
	size_t start = block_open(out, BLOCK_PACKET);
	uint32_t captured = MAX(frame->captured, ETH_HLEN);

	ts += view->epoch_shift;
	word_add(out, 0);
	word_add(out, ts >> 32);
	word_add(out, ts);
	word_add(out, captured);
	word_add(out, MAX(frame->length, captured));
	padded_add(out, frame->bytes, captured);
	option_add(out, OPTION_COMMENT, comment->data, comment->length);
	block_close(out, start);
}

static void pcapng_step(struct packet_view *view, const struct packet_step *step)
{
	auto_buffer struct buffer comment = { 0 };

	buffer_printf(&comment, "packet %" PRIu64 ": ", step->packet->id);
	step_text_add(&comment, view->printer->kallsyms, step, NULL);
	frame_add(view, step->packet, step->event->ts, step->frame, &comment);
}

static void pcapng_gap(struct packet_view *view, struct packet *packet)
{
	auto_buffer struct buffer comment = { 0 };

	buffer_printf(&comment, "packet %" PRIu64 ": GAP: steps may be missing here", packet->id);
	frame_add(view, packet, packet->last_ts, &(struct frame_bytes){ 0 }, &comment);
}

void packet_pcapng_start(struct packet_view *view)
{
	view->start = file_start;
	view->step = pcapng_step;
	view->gap = pcapng_gap;
	view->print = packet_steps_print;
}
