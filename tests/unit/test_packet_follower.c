/* Made-up records, for what a guest cannot be made to do at will. */
#include <linux/netfilter.h>

#include "../../src/packet/places.h"
#include "../../src/packet/snapshot.h"
#include "support.h"

#define A 0xffff888000001000
#define B 0xffff888000002000
#define HEAD 0xffff888000010000
#define SYMBOLS                                                                                    \
	"ffffffff81000000 T nf_hook_slow\nffffffff81001000 t ip_rcv_finish_core.isra.0\n"          \
	"ffffffff81002000 t skb_release_data\nffffffff81003000 T _etext\n"
#define IN_MODULE 0xffffffffc0000010
#define IN_HOOK 0xffffffff81000010
#define IN_ROUTING 0xffffffff81001010
#define IN_RELEASE 0xffffffff81002010

enum {
	RECEIVE,
	STEP,
	HOOK,
	CHAIN,
	VERDICT,
	COPY,
	COALESCE,
	COALESCED,
	GRO,
	FREE,
	DROP,
	JUMP,
	CARRIED
};

static const struct packet_place places[] = {
	{ "ip_rcv", ROLE_STEP, LAYER_IPV4, true },
	{ "udp_rcv", ROLE_STEP, LAYER_UNKNOWN, true },
	{ "nf_hook_slow", ROLE_HOOK, LAYER_HOOK },
	{ "nft_do_chain", ROLE_CHAIN },
	{ "nft_do_chain", ROLE_VERDICT },
	{ "copy", ROLE_COPY },
	{ "coalesce", ROLE_COALESCE },
	{ "partial", ROLE_COALESCED },
	{ "gro", ROLE_GRO },
	{ "free", ROLE_FREE },
	{ "drop", ROLE_DROP },
	{ "jump", ROLE_JUMP },
	{ "lookup", ROLE_CARRIED, LAYER_UNKNOWN, true },
};

struct record {
	uint64_t common, place, skb, other, number, head, data, len, network, mac;
	uint64_t name[2], window[28];
	char chain[8];
};

struct bench {
	struct printer *printer;
	struct event_type *type;
	struct packet_request request;
	struct sink sink;
	struct reporter reporter;
	struct buffer notes;
	uint64_t ts;
};

static void note_keep(struct reporter *reporter, const char *text)
{
	buffer_printf(&container_of(reporter, struct bench, reporter)->notes, "%s\n", text);
}

/* With `has_chain`, the kernel has a set of 128 rows. */
static struct bench *bench_make(struct arena *arena, bool has_chain)
{
	static const char *const names[] = { "place", "skb", "other",	"number", "head",
					     "data",  "len", "network", "mac" };
	struct bench *bench = arena_init(arena, struct bench, .request = { .max_buffers = 3 },
					 .reporter = { note_keep });
	struct packet_plan *packets =
		arena_init(arena, struct packet_plan, &bench->request, .has_chain = has_chain);
	const char *format =
		"name: packet\nID: 1\nformat:\n"
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n";

	for (size_t i = 0; i < ARRAY_COUNT(names); i++)
		format = arena_printf(arena,
				      "%s\tfield:u64 _fto_%s;\toffset:%zu;\tsize:8;\tsigned:0;\n",
				      format, names[i], 8 + i * 8);
	format = arena_printf(arena,
			      "%s\tfield:u64 _fto_name[2];\toffset:80;\tsize:16;\tsigned:0;\n"
			      "\tfield:u64 _fto_window[28];\toffset:96;\tsize:224;\tsigned:0;\n"
			      "\tfield:char _fto_chain[8];\toffset:320;\tsize:8;\tsigned:0;\n"
			      "\nprint fmt: \"\"\n",
			      format);
	assert_ok(event_type_parse(
		arena, event_parser_new(arena), "test", format, false,
		arena_init(arena, struct event_view, "packet", "packet", .selects = true),
		&bench->type));
	for (size_t i = 0; i < ARRAY_COUNT(places); i++)
		vector_push(arena, &packets->places, places[i]);
	bench->printer = packet_printer_new(arena, packets, arena_make(arena, struct capture));
	bench->printer->sink = &bench->sink;
	bench->printer->reporter = &bench->reporter;
	bench->printer->kallsyms = kallsyms_from_text(arena, arena_strdup(arena, SYMBOLS));
	bench->printer->consumer.prepare(&bench->printer->consumer, bench->type);
	buffer_defer(arena, &bench->sink.buffer);
	buffer_defer(arena, &bench->notes);
	return bench;
}

static struct bench *bench_new(struct arena *arena)
{
	return bench_make(arena, false);
}

static void visit(struct bench *bench, uint64_t place, uint64_t skb, uint64_t other,
		  uint64_t number)
{
	static const uint8_t header[] = { 0x45, [8] = 64, 17, [12] = 10, 0, 0, 1, 10,
					  0,	0,	  2,  0,	 7, 0, 53 };
	struct record record = {
		1,	place * PLACE_STRIDE, skb, other, number, HEAD, HEAD + 16, 100, 16,
		0xffff, .chain = "gate"
	};
	struct event event = { bench->ts += 1000, .comm = "task", bench->type,
			       (const char *)&record, sizeof(record) };

	memcpy(&record.window[14], header, sizeof(header));
	assert_ok(bench->printer->consumer.event(&bench->printer->consumer, &event));
}

/* Each packet's id and outcome, and what follows the task in each of its lines. */
static void assert_told(struct arena *arena, struct bench *bench, const char *wanted)
{
	string_list lines = text_split(arena, buffer_text(&bench->sink.buffer), "\n"), told = { 0 };

	vector_each(line, &lines) {
		const char *flow = strstr(*line, ":53, "), *task = strstr(*line, "[000]");
		const char *text = text_skip_blanks(task ? task + 5 : *line);

		if (flow)
			strings_printf(arena, &told, "%c: %s", (*line)[strlen("packet ")],
				       flow + 5);
		else
			vector_push(arena, &told,
				    text_before(arena, text,
						" udp 10.0.0.1:7 > 10.0.0.2:53 len:100 ttl:64")
					    ?: text);
	}
	assert_string_equal(text_join(arena, &told, "; "), wanted);
	bench->sink.buffer.length = 0;
}

static void test_a_reused_address_is_a_stranger(void **state)
{
	struct bench *bench = bench_new(*state);

	visit(bench, RECEIVE, A, 0, 0);
	visit(bench, COPY, A, B, 0);
	visit(bench, FREE, A, 0, 0);
	visit(bench, STEP, A, 0, 0);
	assert_told(*state, bench, "");
	visit(bench, STEP, B, 0, 0);
	visit(bench, DROP, B, IN_RELEASE, 0);
	assert_told(*state, bench,
		    "1: freed; ip_rcv; free; udp_rcv copy:1; skb_release_data copy:1");
}

static void test_only_a_merge_that_succeeds_is_followed(void **state)
{
	struct bench *bench = bench_new(*state);

	visit(bench, RECEIVE, A, 0, 0);
	visit(bench, COALESCE, A, B, 0);
	visit(bench, GRO, A, B, 65500);
	visit(bench, STEP, B, 0, 0);
	visit(bench, FREE, A, 0, 0);
	assert_told(*state, bench, "1: freed; ip_rcv; free");

	visit(bench, RECEIVE, A, 0, 0);
	visit(bench, COALESCE, A, B, 0);
	visit(bench, COALESCED, A, 0, 0);
	visit(bench, RECEIVE, A, 0, 0);
	visit(bench, GRO, A, B, 100);
	visit(bench, FREE, B, 0, 0);
	assert_told(*state, bench,
		    "3: merged; ip_rcv; gro (merged into packet 2); "
		    "2: freed; ip_rcv; partial (merged into packet 2); free copy:1");
}

static void chain_pass(struct bench *bench, bool has_verdict, uint64_t dropper)
{
	visit(bench, HOOK, A, NFPROTO_IPV4, NF_INET_LOCAL_IN);
	visit(bench, CHAIN, A, 0, 0);
	if (has_verdict)
		visit(bench, VERDICT, 0, 0, 0);
	visit(bench, DROP, A, dropper, 0);
	bench->sink.buffer.length = strcspn(buffer_text(&bench->sink.buffer), "\n");
}

static void test_a_chain_is_blamed_only_for_its_own_drop(void **state)
{
	struct bench *bench = bench_new(*state);

	chain_pass(bench, true, IN_HOOK);
	assert_told(*state, bench, "1: dropped in nf_hook_slow, hook input, chain gate");
	chain_pass(bench, false, IN_HOOK);
	assert_told(*state, bench, "2: dropped in nf_hook_slow, hook input");
	/* The verdict was on the next packet of a batch. */
	chain_pass(bench, true, IN_ROUTING);
	assert_told(*state, bench, "3: dropped in ip_rcv_finish_core");
}

static void test_a_jump_is_forgotten_with_its_chain(void **state)
{
	struct bench *bench = bench_new(*state);

	visit(bench, HOOK, A, NFPROTO_IPV4, NF_INET_LOCAL_IN);
	visit(bench, CHAIN, A, 0, 0);
	visit(bench, JUMP, A, 0, 0);
	visit(bench, CHAIN, A, NFPROTO_BRIDGE, 0);
	visit(bench, VERDICT, 0, 0, 0);
	visit(bench, DROP, A, IN_HOOK, 0);
	bench->sink.buffer.length = strcspn(buffer_text(&bench->sink.buffer), "\n");
	assert_told(*state, bench, "1: dropped in nf_hook_slow, hook prerouting, chain gate");
}

static void test_work_for_a_stranger_is_no_step(void **state)
{
	struct bench *bench = bench_new(*state);

	visit(bench, RECEIVE, A, 0, 0);
	visit(bench, FREE, B, 0, 0);
	visit(bench, CARRIED, 0, 0, 0);
	visit(bench, STEP, B, 0, 0);
	visit(bench, CARRIED, 0, 0, 0);
	visit(bench, FREE, A, 0, 0);
	assert_told(*state, bench, "1: freed; ip_rcv; lookup; free");
}

static void test_a_packet_without_room_is_not_picked_up_halfway(void **state)
{
	struct bench *bench = bench_new(*state);

	bench->request.max_buffers = 1;
	visit(bench, RECEIVE, A, 0, 0);
	visit(bench, RECEIVE, B, 0, 0);
	visit(bench, FREE, A, 0, 0);
	visit(bench, COPY, B, A, 0);
	for (int i = 0; i < 2; i++) {
		visit(bench, RECEIVE, i ? A : B, 0, 0);
		visit(bench, FREE, i ? A : B, 0, 0);
	}
	assert_told(*state, bench, "1: freed; ip_rcv; free");
	visit(bench, RECEIVE, B, 0, 0);
	visit(bench, FREE, B, 0, 0);
	assert_told(*state, bench, "2: freed; ip_rcv; free");
}

#define GAP "[GAP: steps may be missing here]"

static void test_gaps_are_marked(void **state)
{
	struct bench *bench = bench_new(*state);
	struct consumer *consumer = &bench->printer->consumer;

	visit(bench, RECEIVE, A, 0, 0);
	assert_ok(consumer->lost(consumer, 0, 5));
	visit(bench, STEP, A, 0, 0);
	assert_told(*state, bench,
		    "1: lost from sight, with a gap; ip_rcv; " GAP "; CPU:0 [LOST 5 EVENTS]");
	for (int i = 0; i < 2; i++) {
		visit(bench, RECEIVE, B, 0, 0);
		visit(bench, FREE, B, 0, 0);
	}
	assert_told(*state, bench,
		    "2: freed, with a gap; " GAP "; ip_rcv; free; 3: freed; ip_rcv; free");

	/* The table has no room for the copy. */
	bench->request.max_buffers = 1;
	visit(bench, RECEIVE, A, 0, 0);
	visit(bench, COPY, A, B, 0);
	visit(bench, FREE, A, 0, 0);
	assert_told(*state, bench, "4: freed, with a gap; ip_rcv; " GAP "; free");
}

static void test_a_copy_without_a_row_in_the_kernel_is_a_gap(void **state)
{
	struct bench *bench = bench_make(*state, true);

	for (uint64_t i = 1; i < 127; i++)
		visit(bench, FREE, B + i * 256, 0, 0);
	visit(bench, RECEIVE, A, 0, 0);
	visit(bench, COPY, A, B, 0);
	visit(bench, FREE, B, 0, 0);
	visit(bench, COPY, A, HEAD, 0);
	visit(bench, FREE, A, 0, 0);
	assert_told(*state, bench, "1: freed, with a gap; ip_rcv; free copy:1; " GAP "; free");

	/* This one may be a piece of a packet that found no row. */
	visit(bench, RECEIVE, B, 0, 0);
	visit(bench, FREE, B, 0, 0);
	assert_told(*state, bench, "2: freed, with a gap; " GAP "; ip_rcv; free");
}

static void test_the_end_explains_loss_and_a_nameless_drop(void **state)
{
	struct bench *bench = bench_new(*state);
	struct consumer *consumer = &bench->printer->consumer;
	struct losses losses = { .counts[LOSS_TABLE_FULL] = 7 };

	visit(bench, RECEIVE, A, 0, 0);
	visit(bench, DROP, A, IN_MODULE, 0);
	assert_told(*state, bench,
		    "1: dropped in 0xffffffffc000000f; ip_rcv; 0xffffffffc000000f (dropped)");
	assert_ok(consumer->finish(consumer, &losses));
	assert_true(losses.is_minimum);
	assert_non_null(strstr(buffer_text(&bench->notes), "in events, not in packets"));
	assert_non_null(strstr(buffer_text(&bench->notes), "a module that has been loaded since"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_a_reused_address_is_a_stranger),
		TEST(test_only_a_merge_that_succeeds_is_followed),
		TEST(test_a_chain_is_blamed_only_for_its_own_drop),
		TEST(test_a_jump_is_forgotten_with_its_chain),
		TEST(test_work_for_a_stranger_is_no_step),
		TEST(test_a_packet_without_room_is_not_picked_up_halfway),
		TEST(test_gaps_are_marked),
		TEST(test_a_copy_without_a_row_in_the_kernel_is_a_gap),
		TEST(test_the_end_explains_loss_and_a_nameless_drop),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
