#include "filter.h"

#include <assert.h>
#include <pcap/pcap.h>

/* In a socket's filter, a load from here on asks the kernel about the packet. */
#define ANCILLARY_START 0xfffff000

static_assert(sizeof(struct filter_instruction) == sizeof(struct bpf_insn), "they are the same");

/* The least size of a frame in which this load succeeds; 0 for any other instruction. */
static uint64_t load_end(const struct filter_instruction *instruction)
{
	uint64_t end = (uint64_t)instruction->k + 1;

	if (BPF_CLASS(instruction->code) != BPF_LD)
		return 0;
	if (BPF_SIZE(instruction->code) != BPF_B)
		end += BPF_SIZE(instruction->code) == BPF_H ? 1 : 3;
	if (BPF_MODE(instruction->code) == BPF_IND)
		return end + IPV4_HEADER_MIN;
	return BPF_MODE(instruction->code) == BPF_ABS ? end : 0;
}

/* Whether the comparisons that follow a load of the EtherType have that of a tag among them. */
static bool asks_for_tag(const struct bpf_insn *load)
{
	if (load->code != (BPF_LD | BPF_H | BPF_ABS) || load->k != FRAME_TYPE_OFFSET)
		return false;
	for (const struct bpf_insn *test = load + 1; test->code == (BPF_JMP | BPF_JEQ | BPF_K);
	     test += 1 + test->jf)
		if (test->k == ETH_P_8021Q || test->k == ETH_P_8021AD)
			return true;
	return false;
}

static struct error *reach_check(const struct packet_filter *filter)
{
	if (vector_any(instruction, &filter->program, load_end(instruction) > ANCILLARY_START))
		return error_hint(
			error_new("the filter asks for more than the packet's bytes, such as its "
				  "direction"),
			"leave out `inbound`, `outbound` or `ifindex`: each step shows its device");
	vector_each(instruction, &filter->program)
		if (load_end(instruction) > FRAME_SIZE_MAX)
			return error_new("the filter looks %" PRIu64
					 " bytes into the packet, and only "
					 "%d are fetched, counted from the network header",
					 load_end(instruction) - ETH_HLEN, FRAME_PAYLOAD_MAX);

	return NULL;
}

/* libpcap gives 0 both for a packet that fails and for a load beyond its end. */
static void program_take(struct arena *arena, const struct bpf_program *program,
			 struct packet_filter *filter)
{
	for (size_t i = 0; i < program->bf_len; i++) {
		const struct bpf_insn *own = &program->bf_insns[i];
		struct filter_instruction instruction = { own->code, own->jt, own->jf, own->k };

		if (own->code == (BPF_RET | BPF_K))
			instruction.k = own->k ? FILTER_PASSES : FILTER_FAILS;
		if (BPF_CLASS(own->code) == BPF_LD && BPF_MODE(own->code) == BPF_ABS &&
		    own->k < FRAME_TYPE_OFFSET)
			filter->reads_link = true;
		filter->reads_tag |= asks_for_tag(own);
		vector_push(arena, &filter->program, instruction);
	}
}

struct error *packet_filter_compile(struct arena *arena, const char *text,
				    struct packet_filter *filter)
{
	struct error *error = NULL;
	struct bpf_program program;
	pcap_t *handle;

	*filter = (struct packet_filter){ 0 };
	if (!*text)
		return NULL;
	handle = pcap_open_dead(DLT_EN10MB, FRAME_SIZE_MAX);
	if (!handle)
		memory_exhausted();
	if (pcap_compile(handle, &program, text, true, PCAP_NETMASK_UNKNOWN) == 0) {
		program_take(arena, &program, filter);
		pcap_freecode(&program);
	} else {
		error = error_hint(error_new("bad filter '%s': %s", text, pcap_geterr(handle)),
				   "it is tcpdump's, as in 'udp and dst port 53': see "
				   "pcap-filter(7)");
	}
	pcap_close(handle);
	return error ?: reach_check(filter);
}

enum filter_result packet_filter_run(const struct packet_filter *filter,
				     const struct frame_bytes *frame)
{
	const struct bpf_insn *program = (const struct bpf_insn *)filter->program.items;
	enum filter_result result;
	struct frame_bytes tagged;

	if (!filter->program.count)
		return FILTER_PASSES;
	if (filter->reads_tag) {
		tagged = frame_tagged(frame);
		frame = &tagged;
	}
	result = (enum filter_result)bpf_filter(program, frame->bytes, frame->length,
						frame->captured);
	if (result == FILTER_UNDECIDED && frame->captured == frame->length)
		return FILTER_FAILS;
	return result;
}
