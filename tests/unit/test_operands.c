#include "ftctl/symbols/usdt.h"
#include "support.h"

static const char *arguments_text(struct arena *arena, const struct arch *arch, const char *note)
{
	struct elf_file elf = { arena, .arch = arch };
	struct usdt_site site = { 0 };
	string_list texts = { 0 };

	usdt_arguments_parse(&elf, note, &site);
	vector_each(argument, &site.arguments)
		vector_push(arena, &texts, usdt_argument_text(arena, argument) ?: "-");
	return text_join(arena, &texts, " ");
}

static void test_x86_64(void **state)
{
	static const char *const cases[][2] = {
		{ "-8@%rax -4@-36(%rbp)", "%ax:s64 -36(%bp):s32" },
		{ "-4@%r8d 1@%dil -1@%r13b 2@%r13w -2@%di 1@%ah",
		  "%r8:s32 %di:u8 %r13:s8 %r13:u16 %di:s16 %ax:b8@8/16" },
		{ "8@(%rbx) 8@16(%rsp) -4@$0 4@$-1", "+0(%bx):u64 +16(%sp):u64 \\0:s32 \\-1:u32" },
		{ "8f@%rdx 4f@(%rdi)", "%dx:x64 +0(%di):x32" },
		{ "8f@%xmm0 -4@%fs:tl@tpoff 4@12(%rdi,%rsi,4) -16@%rax 8@%rdx", "- - - - %dx:u64" },
		{ "-4@DWORD PTR [rdi+rsi*4] 8@rax 8@g@GOTPCREL(%rip)", "- - -" },
		{ "", "" },
	};

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
		assert_string_equal(arguments_text(*state, &arch_x86_64, cases[i][0]), cases[i][1]);
}

static void test_arm64(void **state)
{
	assert_string_equal(
		arguments_text(*state, &arch_arm64,
			       "-4@x0 8@[sp, 16] 2@[x19, -8] 1@[x3] -4@5 8@[x1, x2] 8@x30"),
		"%x0:s32 +16(%sp):u64 -8(%x19):u16 +0(%x3):u8 \\5:s32 - %x30:u64");
}

static void test_armhf(void **state)
{
	assert_string_equal(
		arguments_text(
			*state, &arch_armhf,
			"4@sl 4@r11 -8@r4 8@[sp, #16] 4@[r1, r2, lsl #2] 4@.L3+4 4f@s15 8@pc"),
		"%r10:u32 %fp:u32 %r4:u32,%r5:s32 +16(%sp):u64 - - - -");
}

static void test_riscv64(void **state)
{
	assert_string_equal(
		arguments_text(*state, &arch_riscv64,
			       "8@s11 8@x10 -4@-20(fp) 8@(a5) 8@%lo(total)(a5) 8@4(zero) 8f@ft1"),
		"%s11:u64 %a0:u64 -20(%s0):s32 +0(%a5):u64 - - -");
}

static void test_nops_of_each_length(void **state)
{
	static const unsigned char ten[] = { 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0 };
	static const unsigned char move[] = { 0x66, 0x2e, 0x0f, 0x10, 0x84, 0, 0, 0, 0, 0 };

	assert_true(arch_x86_64.is_nop(ten, sizeof(ten)));
	assert_true(arch_x86_64.is_nop(ten + 2, sizeof(ten) - 2));
	assert_false(arch_x86_64.is_nop(ten, 4));
	assert_false(arch_x86_64.is_nop(move, sizeof(move)));
}

static void test_instructions(void **state)
{
	static const struct {
		const struct arch *arch;
		const char *code;
		struct instruction wanted;
	} cases[] = {
		{ &arch_x86_64, "\x89\x75\xf0", { 3 } },
		{ &arch_x86_64, "\x66\x41\x81\x7c\x24\x08\x34\x12", { 8 } },
		{ &arch_x86_64, "\x48\xb8\1\2\3\4\5\6\7\1", { 10 } },
		{ &arch_x86_64, "\xf7\xc7\1\2\3\4", { 6 } }, /* test */
		{ &arch_x86_64, "\xf7\xdf", { 2 } },	     /* neg */
		{ &arch_x86_64, "\x75\xf0", { 2, INSTRUCTION_BRANCH, -14 } },
		{ &arch_x86_64, "\x0f\x85\xfa\xfe\xff\xff", { 6, INSTRUCTION_BRANCH, -256 } },
		{ &arch_x86_64, "\xeb\xfe", { 2, INSTRUCTION_JUMP, 0 } },
		{ &arch_x86_64, "\xe8\xf0\xff\xff\xff", { 5, INSTRUCTION_CALL, -11 } },
		{ &arch_x86_64, "\xff\xe0", { 2, INSTRUCTION_END } },
		{ &arch_x86_64, "\xf0\xff\x07", { 3, .refuses_probe = true } },
		{ &arch_x86_64, "\xc5\xfe\x7f\x07", { 4, .refuses_probe = true } },
		{ &arch_arm64, "\xa1\xff\xff\x54", { 4, INSTRUCTION_BRANCH, -12 } }, /* b.ne */
		{ &arch_arm64, "\xa1\xff\xff\x35", { 4, INSTRUCTION_BRANCH, -12 } }, /* cbnz */
		{ &arch_arm64, "\xc1\xff\x07\x37", { 4, INSTRUCTION_BRANCH, -8 } },  /* tbnz */
		{ &arch_arm64, "\xfc\xff\xff\x17", { 4, INSTRUCTION_JUMP, -16 } },
		{ &arch_arm64, "\xfc\xff\xff\x97", { 4, INSTRUCTION_CALL, -16 } },
		{ &arch_arm64, "\xc0\x03\x5f\xd6", { 4, INSTRUCTION_END } },
		{ &arch_arm64, "\x01\x7c\x5f\x88", { 4, .refuses_probe = true } },   /* ldxr */
		{ &arch_armhf, "\xfb\xff\xff\x1a", { 4, INSTRUCTION_BRANCH, -12 } }, /* bne */
		{ &arch_armhf, "\xfe\xff\xff\xea", { 4, INSTRUCTION_JUMP, 0 } },
		{ &arch_armhf, "\x01\0\0\xfb", { 4, INSTRUCTION_CALL, 14 } }, /* blx */
		{ &arch_armhf, "\x10\x80\xbd\xe8", { 4, INSTRUCTION_END } },  /* pop {r4, pc} */
		{ &arch_armhf, "\x1e\xff\x2f\x01", { 4 } },		      /* bxeq lr */
		{ &arch_armhf, "\x02\x8b\x2d\xed", { 4, .refuses_probe = true } }, /* vpush */
		{ &arch_riscv64, "\xf5\xbf", { 2, INSTRUCTION_JUMP, -4 } },
		{ &arch_riscv64, "\x6d\xfd", { 2, INSTRUCTION_BRANCH, -6 } }, /* c.bnez */
		{ &arch_riscv64, "\x82\x80", { 2, INSTRUCTION_END } },
		{ &arch_riscv64, "\xe3\x1c\xb5\xfe", { 4, INSTRUCTION_BRANCH, -8 } }, /* bne */
		{ &arch_riscv64, "\xef\x10\x40\x23", { 4, INSTRUCTION_CALL, 0x1234 } },
		{ &arch_riscv64, "\x73\0\0\0", { 4, .refuses_probe = true } }, /* ecall */
	};

	for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
		const unsigned char *code = (const unsigned char *)cases[i].code;
		struct instruction wanted = cases[i].wanted;
		struct instruction got = cases[i].arch->instruction_decode(code, wanted.size);

		assert_int_equal(got.size, wanted.size);
		assert_int_equal(got.kind, wanted.kind);
		assert_int_equal(got.distance, wanted.distance);
		assert_int_equal(got.refuses_probe, wanted.refuses_probe);
		assert_int_equal(cases[i].arch->instruction_decode(code, wanted.size - 1).size, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(test_x86_64),
					    TEST(test_arm64),
					    TEST(test_armhf),
					    TEST(test_riscv64),
					    TEST(test_nops_of_each_length),
					    TEST(test_instructions) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
