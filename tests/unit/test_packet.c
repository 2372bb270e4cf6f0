#include "../../src/packet/pushdown.h"
#include "ftctl/event/filter.h"
#include "support.h"

#define FRAMES 20000

static struct frame_bytes frame_of(const char *hex)
{
	struct frame_bytes frame = { .captured = FRAME_TYPE_OFFSET };

	for (hex = text_skip_blanks(hex); *hex; hex = text_skip_blanks(hex + 2))
		frame.bytes[frame.captured++] = strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
	frame.length = frame.captured;
	return frame;
}

static const char *flow_text(struct arena *arena, const char *hex)
{
	struct frame_bytes frame = frame_of(hex);
	struct headers headers = frame_parse(&frame);
	auto_buffer struct buffer text = { 0 };

	buffer_printf(&text, "%s %d", headers.protocol, headers.ttl);
	for (int side = 0; headers.address_size && side < 2; side++) {
		buffer_add_char(&text, ' ');
		endpoint_add(&text, &headers, !side);
	}
	return arena_strdup(arena, buffer_text(&text));
}

#define HOSTS4 "0a000001 0a000002"
#define HOSTS6 "fd000000000000000000000000000001 fd000000000000000000000000000002"

static void test_headers(void **state)
{
	static const char *const cases[][2] = {
		{ "0800 45000000 00004000 40110000" HOSTS4 "9c400035",
		  "udp 64 10.0.0.1:40000 10.0.0.2:53" },
		{ "0800 46000000 00000000 01060000" HOSTS4 "01010101 00500051",
		  "tcp 1 10.0.0.1:80 10.0.0.2:81" },
		{ "0800 45000000 000000b9 40110000" HOSTS4 "9c400035", "udp 64 10.0.0.1 10.0.0.2" },
		{ "0800 4f000000 00000000 40110000" HOSTS4 "9c400035", "udp 64 10.0.0.1 10.0.0.2" },
		{ "0800 45000000 00000000 40fd0000" HOSTS4, "ip-253 64 10.0.0.1 10.0.0.2" },
		{ "8100 00050800 45000000 00000000 40010000" HOSTS4, "icmp 64 10.0.0.1 10.0.0.2" },
		{ "86dd 60000000 000000ff" HOSTS6 "11000000 00000000 9c400035",
		  "udp 255 [fd00::1]:40000 [fd00::2]:53" },
		{ "86dd 60000000 00002cff" HOSTS6 "110005a8 00000000 9c400035",
		  "udp 255 fd00::1 fd00::2" },
		{ "0806 00010800 06040001 020000000001 0a000001 000000000000 0a000002",
		  "arp -1 10.0.0.1 10.0.0.2" },
		{ "0800 4500", "0x0800 -1" },
		{ "", " -1" },
	};

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
		assert_string_equal(flow_text(*state, cases[i][0]), cases[i][1]);
}

static struct headers headers_of(const char *hex)
{
	struct frame_bytes frame = frame_of(hex);

	return frame_parse(&frame);
}

static void test_kinds_of_packets(void **state)
{
	struct headers headers = headers_of("8100 20050800 45000000 00004000 40060000" HOSTS4
					    "00500051 00000000 00000000 5012");

	assert_string_equal(headers.tcp_flags, "S.");
	assert_int_equal(headers.vlan, 5);
	assert_int_equal(headers.fragment_offset, -1);
	headers = headers_of("0800 45000000 000020b9 40060000" HOSTS4
			     "00500051 00000000 00000000 5012");
	assert_string_equal(headers.tcp_flags, "");
	assert_int_equal(headers.vlan, -1);
	assert_int_equal(headers.fragment_offset, 1480);
	assert_true(headers.has_more_fragments);
	headers = headers_of("86dd 60000000 00002cff" HOSTS6 "11000001 00000000 9c400035");
	assert_int_equal(headers.fragment_offset, 0);
	assert_true(headers.has_more_fragments);
	assert_int_equal(headers.destination_port, 53);
	headers = headers_of("0806 00010800 06040002 020000000001 0a000001 000000000000 0a000002");
	assert_string_equal(headers.arp_operation, "reply");
}

static struct packet_filter compiled(struct arena *arena, const char *text)
{
	struct packet_filter filter;
	struct error *error = packet_filter_compile(arena, text, &filter);

	if (error && strstr(error->message, "without libpcap")) {
		error_free(error);
		skip();
	} else {
		assert_ok(error);
	}
	return filter;
}

static void test_missing_bytes_decide_nothing(void **state)
{
	struct packet_filter filter = compiled(*state, "udp[8] == 0");
	struct frame_bytes frame = frame_of("0800 45000000 00000000 40110000" HOSTS4 "9c400035");

	assert_int_equal(packet_filter_run(&filter, &frame), FILTER_FAILS);
	frame.length += 100;
	assert_int_equal(packet_filter_run(&filter, &frame), FILTER_UNDECIDED);
	frame.captured += 5;
	assert_int_equal(packet_filter_run(&filter, &frame), FILTER_PASSES);
}

static void test_only_a_filter_on_vlans_gets_the_tag(void **state)
{
	static const struct {
		const char *text;
		bool if_tagged, if_not;
	} cases[] = {
		{ "vlan 5 and udp port 53", true, false },
		{ "vlan 6", false, false },
		{ "not vlan", false, true },
		{ "arp or vlan", true, false },
		{ "ether proto 0x8100", true, false },
		{ "udp port 53 or udp port 0x8100", true, true },
	};

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
		struct packet_filter filter = compiled(*state, cases[i].text);
		struct frame_bytes frame =
			frame_of("0800 45000000 00000000 40110000" HOSTS4 "9c400035");

		assert_int_equal(packet_filter_run(&filter, &frame) == FILTER_PASSES,
				 cases[i].if_not);
		frame.tag_type = ETH_P_8021Q;
		frame.tag = 0x2005;
		assert_int_equal(packet_filter_run(&filter, &frame) == FILTER_PASSES,
				 cases[i].if_tagged);
	}
}

/* As the kernel does it, on a field such as h36. */
static bool kernel_passes(const struct filter *node, const struct frame_bytes *frame)
{
	uint64_t value, k;

	if (node->kind == FILTER_NOT)
		return !kernel_passes(node->left, frame);
	if (node->kind == FILTER_AND)
		return kernel_passes(node->left, frame) && kernel_passes(node->right, frame);
	if (node->kind == FILTER_OR)
		return kernel_passes(node->left, frame) || kernel_passes(node->right, frame);
	value = bytes_number(frame->bytes + strtoul(node->operand + 1, NULL, 10),
			     strcspn(" bh w", (char[]){ *node->operand, 0 }));
	k = strtoull(node->literal, NULL, 0);
	switch (node->comparison) {
	case COMPARE_EQUAL:
		return value == k;
	case COMPARE_UNEQUAL:
		return value != k;
	case COMPARE_AT_LEAST:
		return value >= k;
	case COMPARE_GREATER:
		return value > k;
	default:
		assert_int_equal(node->comparison, COMPARE_ANY_BITS);
		return value & k;
	}
}

/* Its values are near those that the filters name. */
static struct frame_bytes frame_random(void)
{
	static const uint16_t ports[] = { 0, 53, 53 << 8, 80, 255, 256, 999, 1000, 2000, 2001 };
	static const uint8_t protocols[] = { 1, 6, 17, 58 }, parts[] = { 0, 1, 2, 129 };
	struct frame_bytes frame = frame_of(random_below(3) ? "0800 45" : "86dd 60");
	uint8_t *ip = frame.bytes + ETH_HLEN, *transport = ip + 40;

	if (*ip == 0x45) {
		*ip += !random_below(8);
		ip[7] = !random_below(8);
		ip[8] = random_below(4);
		ip[9] = random_among(protocols);
		for (int i = 12; i < 20; i++)
			ip[i] = i % 4 ? random_among(parts) : 10;
		transport = ip + (size_t)(*ip & 15) * 4;
	} else {
		ip[6] = random_among(protocols);
		ip[23] = random_below(2);
	}
	for (int i = 0; i < 4; i += 2)
		memcpy(transport + i, &(uint16_t){ htobe16(random_among(ports)) }, 2);
	transport[13] = random_below(32);
	frame.bytes[11] = random_below(2);
	frame.captured = frame.length = FRAME_SIZE_MAX;
	return frame;
}

/* Returns how many frames with no IP options only the kernel passes. */
static int needless_count(struct arena *arena, const char *text)
{
	struct packet_filter filter = compiled(arena, text);
	frame_load_list loads = { 0 };
	const char *pushed = pushdown_render(arena, &filter, 0, &loads);
	struct filter *tree = NULL;
	int passed = 0, needless = 0;

	if (pushed != pushdown_always)
		assert_ok(filter_parse(arena, pushed, 0, &tree));
	for (int i = 0; i < FRAMES; i++) {
		struct frame_bytes frame = frame_random();
		bool passes = packet_filter_run(&filter, &frame) == FILTER_PASSES;
		bool kernel = !tree || kernel_passes(tree, &frame);

		if (passes && !kernel)
			fail_msg("'%s' passes a frame that %s does not", text, pushed);
		passed += passes;
		needless += kernel && !passes && frame.bytes[ETH_HLEN] != 0x46;
	}
	assert_in_range(passed, 1, FRAMES - 1);
	return needless;
}

static void test_common_filters_go_to_the_kernel_whole(void **state)
{
	static const char *const filters[] = {
		"udp port 53",
		"not port 53",
		"tcp dst portrange 1000-2000",
		"portrange 255-256",
		"host 10.0.1.2 and tcp and port 80",
		"net 10.129.0.0/17 or icmp6",
		"src net 10.0.0.0/23 and not dst host 10.0.0.1",
		"ip6 and src host ::1",
		"tcp[tcpflags] & (tcp-syn|tcp-ack) == tcp-syn",
		"ip[8] < 2",
		"ether src 0:0:0:0:0:1 and udp",
	};

	for (size_t i = 0; i < ARRAY_COUNT(filters); i++)
		assert_int_equal(needless_count(*state, filters[i]), 0);
}

static void test_other_filters_lose_no_packet(void **state)
{
	const char *many = "port 53";

	for (int i = 0; i < 60; i++)
		many = arena_printf(*state, "%s or (host 10.0.1.%d and port %d)", many, i, 960 + i);
	assert_true(needless_count(*state, many) > 0);
	assert_true(needless_count(*state, "udp[0:2] == udp[2:2]") > 0);
	assert_true(needless_count(*state, "ip and not ip[8] + 1 == 2") > 0);
	assert_true(needless_count(*state, "ip6 protochain 6") > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_headers),
		TEST(test_kinds_of_packets),
		TEST(test_missing_bytes_decide_nothing),
		TEST(test_only_a_filter_on_vlans_gets_the_tag),
		TEST(test_common_filters_go_to_the_kernel_whole),
		TEST(test_other_filters_lose_no_packet),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
