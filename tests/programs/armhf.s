// A program for armhf that is only listed, with one note that has each kind of operand.
	.text
	.globl _start
_start:
site:	nop
	bx lr

	.section .note.stapsdt, "", %note
	.balign 4
	.4byte 2f - 1f, 4f - 3f, 3
1:	.asciz "stapsdt"
2:	.balign 4
3:	.4byte site, 0, 0
	.asciz "board"
	.asciz "tick"
	.asciz "-4@r0 4@[fp, #-8] 1@[ip] -4@#5 -8@r2 8f@d0"
4:	.balign 4
