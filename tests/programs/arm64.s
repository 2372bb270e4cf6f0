// A program for arm64 that is only listed, with one note that has each kind of operand.
	.text
	.globl _start
_start:
site:	nop
	ret

	.section .note.stapsdt, "", %note
	.balign 4
	.4byte 2f - 1f, 4f - 3f, 3
1:	.asciz "stapsdt"
2:	.balign 4
3:	.8byte site, 0, 0
	.asciz "board"
	.asciz "tick"
	.asciz "-4@x0 8@[sp, 16] 2@[x19, -8] 1@[x3] -4@5 4@w7 8f@d0"
4:	.balign 4
