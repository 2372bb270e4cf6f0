# Each call of a function passes one probe, whatever the compiler has made of it.
cp "$PROGRAMS"/{calls,clones,copies}-* "$PROGRAMS"/{text,coroutines} .

# called PROGRAM FUNCTION...: the functions' events, each with its n, in order.
called() {
	local program=$1 name probes=()
	for name in "${@:2}"; do probes+=("u:./$program:$name"); done
	run ftctl trace -f json -o trace "${probes[@]}" -- "./$program"
	jq -r 'select(.fields) | "\(.event[7:])=\(.fields.n)"' trace | paste -sd ' '
}

for compiler in gcc clang; do
	same "$(called "calls-$compiler" sometimes always)" 'sometimes=1 sometimes=2 sometimes=3 always=4 always=5'
	has err 'sometimes is inlined in 2 places; those copies are probed'
	same "$(called "copies-$compiler" shop::{Till::add,price,tidy,weigh} tidy | sed 's/shop:://g')" \
		'Till::add=1 Till::add=2 price=3 price=4 price=5 tidy=6 tidy=7 tidy=8 tidy=9 weigh=10 weigh=97'
done

wanted='split=0 split=1 split=1 split=0 split=1 hidden=0 hidden=1 hidden=1 scaled=1 scaled=2 scaled=3'
wanted+=' checked=1 checked=0 unrolled=0 unrolled=1 unrolled=2'
same "$(called clones-gcc split hidden scaled checked unrolled)" "$wanted"
same "$(called clones-lto 'spl*' 'hid*' scaled 'check*' 'unr*')" "$wanted"

# argN follows its parameter into the copies.
run ftctl count -f json u:./clones-gcc:scaled --by arg1 -- ./clones-gcc
same "$(rows)" 'key:{arg1:2},count:2 key:{arg1:3},count:1'

run ftctl run -e 'uprobe:./calls-gcc:sometimes, uprobe:./calls-gcc:always { @ = count(); }' -c ./calls-gcc
has out '^@: 5$'
run ftctl latency -f json u:./calls-gcc:sometimes -- ./calls-gcc
has err 'a return probe cannot see inlined copies'
has out '"count":1[,}]'

# A Go function starts again when its stack has grown.
run ftctl count -f json u:./text:main.deep -- ./text
has out '"count":101[,}]'

# The refusal is true: an entry probe does no harm, and a forced return probe kills.
run ftctl trace -o trace u:./coroutines:pass -- ./coroutines
same "$(paste -sd ' ' out)" '0 1 2'
ftctl trace --force -o trace ur:./coroutines:pass -- ./coroutines >out 2>err || true
has err 'switches stacks'
lacks out '^2$'
