/*
 * The formats of printf(), cat() and system(). One is parsed once, as it is checked.
 *
 * For system(), traced text must never reach the shell as code. It is passed as a parameter, and
 * the command refers to that, within whatever quotes are open there:
 *
 * 	system("echo %s '%s'", comm, comm)	sh -c 'COMMAND' sh COMM COMM
 * 	COMMAND is				echo "${1}" ''"${2}"''
 */
#pragma once

#include "script/check/check.h"
#include "script/eval/machine.h"

/* Parses the call's first argument, and checks the others against it. */
struct error *format_check(struct checker *checker, struct node *call);
/*
 * With `words`, the text is for a shell: each string that was traced goes there, in `arena`, and
 * the text refers to it as a parameter.
 */
void format_run(struct machine *machine, const struct node *call, struct buffer *out,
		struct arena *arena, string_list *words);
