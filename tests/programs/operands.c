/* One probe for each kind of x86-64 operand, written out so that no compiler chooses. */

#define PROBE(name, setup, operands)                                                               \
	__asm__ volatile(setup "\n990: nop\n"                                                      \
			       ".pushsection .note.stapsdt, \"\", @note\n.balign 4\n"              \
			       ".4byte 992f - 991f, 994f - 993f, 3\n991: .asciz \"stapsdt\"\n"     \
			       "992: .balign 4\n993: .8byte 990b, 0, 0\n"                          \
			       ".asciz \"operands\", \"" #name "\", \"" operands "\"\n"            \
			       "994: .balign 4\n.popsection" ::                                    \
				       : "rax", "rbx", "rcx", "rsi", "r13", "memory")

long table[6] = { 10, 11, 12, 13, 14, 15 };
int counter;
float ratio = 0.1F;

int main(int count, char **words)
{
	(void)words;
	counter = -count;
	PROBE(registers, "movabs $0x1122334455668899, %%rax\n mov $-2, %%r13\n mov $200, %%esi",
	      "8@%%rax -4@%%eax 2@%%ax -1@%%al -1@%%ah -2@%%r13w 1@%%sil -4@%%r13d");
	PROBE(memory, "lea 16+table(%%rip), %%rbx",
	      "8@(%%rbx) -8@8(%%rbx) 4@-16(%%rbx) 8@40+table(%%rip) -4@counter(%%rip) "
	      "4f@ratio(%%rip)");
	PROBE(constants, "", "-4@$-7 4@$-1 8@$0x123456789 -1@$010");
	PROBE(unreadable, "mov $5, %%ecx",
	      "8f@%%xmm0 -4@%%ecx 4@%%fs:16 4@12(%%rbx,%%rcx,4) -4@$9");
	PROBE(unmapped, "mov $8, %%ebx", "-4@(%%rbx) 8@%%rbx");
	return 0;
}
