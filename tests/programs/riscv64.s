# A program for riscv64 that is only listed, with one note that has each kind of operand.
	.text
	.globl _start
_start:
site:	nop
	ret

	.section .note.stapsdt, "", @note
	.balign 4
	.4byte 2f - 1f, 4f - 3f, 3
1:	.asciz "stapsdt"
2:	.balign 4
3:	.8byte site, 0, 0
	.asciz "board"
	.asciz "tick"
	.asciz "-4@a0 8@-24(s0) 1@0(t1) -4@5 8@zero 8f@fa0"
4:	.balign 4
