# -I, --include, and headers in quotes. The C compiler says what the layout is.
mkdir -p include/deep scripts
cat >include/job.h <<'HEADER'
/* It has "quotes", an apostrophe's mark, and { braces. */
#ifndef JOB_H
#define JOB_H
#include <stdint.h>
#include "deep/state.h"
#ifdef __cplusplus
extern "C" {
#endif
#define RATIO 0.5
#define LETTER '}'
#define SLOTS 3
typedef void (*job_done)(int status, ...);
struct job {
	char tag;
	int (*run)(struct job *self, long amount);
	struct { short low, high; } range[SLOTS];
#ifdef __LP64__
	uint64_t wide;
#endif
	job_done done;
	state_t state;
} first_job;
extern struct job *job_new(const char *name, double share);
static inline struct job *job_first(void) { return LETTER == '}' ? &first_job : 0; }
#ifdef __cplusplus
}
#endif
#endif
HEADER
printf 'enum phase { IDLE = 4, BUSY };\r\ntypedef struct { char a; int b; } __attribute__((packed)) state_t;\r\n' >include/deep/state.h
cat >layout.c <<'PROGRAM'
#include <stddef.h>
#include <stdio.h>
#include "job.h"
int main(void) { printf("(%zu, %zu, %zu, %d)\n", sizeof(struct job), offsetof(struct job, done), offsetof(struct job, state.b), BUSY * SLOTS); }
PROGRAM
gcc -Iinclude -o layout layout.c
body='BEGIN { print((sizeof(struct job), offsetof(struct job, done), offsetof(struct job, state.b), BUSY * SLOTS)); exit() }'

lays_out() {
	run ftctl run -q "$@"
	same "$(grep . out)" "$(./layout)"
	lacks err ftctl:
}
lays_out -I scripts -I include -e $'#include <job.h>\n#include <job.h>\n'"$body"
lays_out --include include/job.h -e "$body"
lays_out -I include --include linux/path.h --include stdio.h --include job.h -e "$body"
printf '#include "../include/job.h"\n%s\n' "$body" >scripts/job.bt
lays_out scripts/job.bt

refuses 'with -I' ftctl run -e $'#include <job.h>\nBEGIN { print(SLOTS) }'
refuses 'there is no header job.h' ftctl run --include job.h -e "$body"
refuses '-I: .*nowhere' ftctl run -I nowhere -e "$body"

# What cannot be laid out rightly is refused at its line, if an option has asked for headers.
printf '\nstruct odd { char a; long b; } __packed;\n' >attribute.h
refuses '^ftctl: attribute.h:2:32: this attribute' ftctl run --include attribute.h -e "$body"
printf '#pragma pack(1)\n' >pragma.h
refuses 'pragma.h:1:2: #pragma pack' ftctl run --include pragma.h -e "$body"
run ftctl run -q -e $'#include "pragma.h"\nBEGIN { print(1); exit() }'
has err 'the rest of the header is skipped'

# A header that is cut short anywhere gives a result or a message.
for size in $(seq 0 23 "$(wc -c <include/job.h)"); do
	head -c "$size" include/job.h >include/cut.h
	ftctl run -q --include include/cut.h -e 'BEGIN { exit() }' >out 2>err || has err '^ftctl: include/cut.h:'
done
