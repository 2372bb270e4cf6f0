# What a function's name stands for in a program, what ftctl says of that, and what it refuses.
cp "$PROGRAMS"/{calls-gcc,calls-clang,clones-gcc,coroutines,names-legacy,names-v0,text} .

plan() { ftctl "$1" --dry-run "${@:2}"; }
sites() { grep -cE "[pr]:ftctl_" out; }

for program in calls-gcc calls-clang; do
	run plan count "u:./$program:spin"
	has err 'spin jumps back to its first instruction'
	run plan count "u:./$program:"{sometimes,always,main}
	lacks err 'jumps back'
	run plan trace "ur:./$program:sometimes"
	has err 'sometimes is inlined in 2 places; a return probe cannot see inlined copies'
	same "$(sites)" 1
	refuses 'always is inlined, so it takes neither a return probe' plan latency "u:./$program:always"
done
has err 'probe its caller'
run plan trace u:./calls-clang:always
has err 'does not mark where each inlined copy starts'
run plan trace u:./clones-gcc:drain
has err 'drain jumps back to its first instruction'
run plan trace --max-probes 2 u:./calls-gcc:sometimes
has err 'inlined copies are not probed, as they are more than --max-probes'
run plan run -e 'uprobe:./calls-gcc:sometimes { @[arg0] = count(); }'
has err 'inlined copies are not probed, as the script needs the registers'
same "$(sites)" 1

# Without DWARF, a part is all that is left of this function.
strip -g -o bare clones-gcc
run plan trace u:./bare:hidden
has err 'hidden\.part\.0: .* only a part of a function'
run plan trace 'u:./bare:split*'
same "$(sites)" 1

# The bytes of this store, 89 75 f0, hold a jump to the start. It is no instruction.
gcc -x assembler -shared -nostdlib -o decoy - <<'END'
	.globl decoy
	.type decoy, @function
decoy:	.fill 13, 1, 0x90
	mov %esi, -16(%rbp)
	call .Lstart
	ret
	.set .Lstart, decoy
	.size decoy, . - decoy
END
run plan trace u:./decoy:decoy
lacks err 'jumps back'

# Every way to a return probe refuses a program that switches stacks.
switches='coroutines switches stacks'
refuses "$switches" plan trace ur:./coroutines:pass
refuses "$switches" plan trace u:./coroutines:pass%return
refuses "$switches" plan latency u:./coroutines:pass
refuses "$switches" plan objtrace ur:./coroutines:pass
refuses "$switches" plan run -e 'uretprobe:./coroutines:pass, uprobe:./coroutines:pass { @ = count(); }'
refuses "$switches" ftctl probe add --dry-run ur:./coroutines:pass
refuses "$switches" plan trace "r:mine ./coroutines:0x$(nm coroutines | awk '$3 == "pass" { print $1 }')"
refuses 'Go program' plan latency u:./text:main.query
run plan trace --force ur:./coroutines:pass
has err "$switches"
run plan trace ur:libc:getenv ur:./calls-gcc:main
lacks err 'kills'

# So it is where only a library switches, or only the command.
gcc -shared -fPIC -Dmain=produce -o libswitch.so "$TESTS/programs/coroutines.c"
gcc -shared -fPIC -o libplain.so -x c - <<<'void visit(void (*f)(void)) { f(); }'
gcc -o user -x c - -x none "$PWD/libswitch.so" <<<'int produce(void); int main(void) { return produce(); }'
refuses 'runs with .*libswitch\.so, which switches stacks' plan trace ur:./user:main
refuses 'runs with .*coroutines' plan trace ur:./libplain.so:visit -- ./coroutines
run plan trace ur:./libplain.so:visit
for symbol in jump_fcontext co_switch; do
	gcc -shared -fPIC -o "$symbol" -x c - <<<"void $symbol(void); void yield(void) { $symbol(); }"
	refuses "it has $symbol" plan trace "ur:./$symbol:yield"
done

refuses 'saves its return address' plan trace ur:libc:_setjmp
refuses 'has no return address' plan trace ur:./calls-gcc:_start
run plan trace 'ur:./calls-gcc:*'
has err 'skipped, as a return probe there could kill the program: _start$'

for program in names-legacy names-v0; do
	run ftctl list "u:./$program:names::*"
	has out ':names::add$'
	lacks out '::h[0-9a-f]{16}|_ZN|_RN'
	# Whatever is listed can be probed.
	mapfile -t listed <out
	run plan trace "${listed[@]}"
	run plan trace "u:./$program:names::Stack::p*"
	same "$(sites)" 2
	run plan trace "ur:./$program:names::add"
	has err 'a panic that passes'
	refuses 'names::add' plan trace "u:./$program:names::adx"
done
run plan trace 'u:./names-v0:<names::Stack<u8> as names::Pile>::height' 'u:./names-v0:names::width::<u32>'
same "$(sites)" 2
hash=$(nm names-legacy | sed -En 's/.*_ZN5names3add17(h[0-9a-f]+)E$/\1/p')
run plan trace "u:./names-legacy:names::add::$hash"

refuses 'has its own length' plan trace 'u:./text:main.query q:char[4]'
refuses 'raise --string-size' plan trace --string-size 8 'u:./text:main.query if q == "0123456789"'
refuses 'a pointer and a length' plan run -e 'uprobe:./text:main.query { print(str(args.d->name)); }'

# DWARF in a file of its own has the copies and the lines too.
gcc -g -O2 -gsplit-dwarf -o split "$TESTS/programs/calls.c"
run plan count u:./split:sometimes
same "$(sites)" 3
run plan count "u:./split:calls.c:$(grep -n 'sink += n' "$TESTS/programs/calls.c" | cut -d: -f1)"
same "$(sites)" 3
