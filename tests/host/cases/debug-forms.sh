# What the name of a type means, in each form that debug information can have.
cp "$TESTS"/programs/units/* .

# reads PROBE FETCH...: the probe's sites read the field v by those fetch arguments.
reads() {
	run ftctl trace --dry-run "$1"
	same "$1: $(grep -Eo ' v=[^ ]+' out | cut -c 4- | sort | paste -sd ' ')" "$1: ${*:2}"
}

denies() { refuses "$1" ftctl trace --dry-run "$2"; }

twins_check() {
	reads "u:./$1:visit v=((struct ctx *)arg1)->id" '+8(%di):s64'
	reads "u:./$1:visit v=((ctx *)arg1)->id" '+8(%di):s64'
	reads "u:./$1:visit v=((state_t *)arg1)->count" '+8(%di):s32'
	reads "u:./$1:main v=((state_t *)arg2)->count" '+0(%si):s32'
	reads "u:./$1:visit v=*(enum mode *)arg1" '+0(%di):s32'
	reads "u:./$1:step* v=((struct ctx *)arg1)->id" '+0(%di):s64' '+8(%di):s64'
	reads "u:./$1:shadow v=((struct ctx *)arg1)->id" '+24(%di):s64'
	reads "u:./$1:take v=p->id" '+8(%di):s64'
	reads "u:./$1:take v=n" '%dx:s32'
	reads "u:./$1:take v=list->high" '+16(%si):b4@3/8'
	reads "u:./$1:pass v=secret->code" '+16(%dx):s64'
	reads "u:./$1:pass v=secret[1].code" '+40(%dx):s64'
	reads "u:./$1:pass v=((struct list *)arg2)->length" '+8(%si):s64'
	denies 'the type struct ctx is ambiguous' "u:./$1:pass p->id"
	denies 'the type struct ctx is ambiguous' "u:./$1:pass ((struct ctx *)arg1)->rest"
	denies 'the type state_t is ambiguous' "u:./$1:pass ((state_t *)arg1)->count"
	denies 'the type enum mode is ambiguous' "u:./$1:pass *(enum mode *)arg1"
	denies 'the type struct item is ambiguous' "u:./$1:pass list->head->key"
	run ftctl trace --dry-run "u:./$1:visit v=counter"
	has out ' v=[^ ]*:s64'
	run ftctl trace --dry-run "u:./$1:main v=counter"
	has out ' v=[^ ]*:s16'
	run ftctl trace --dry-run "u:./$1:twin_b.c:43 v=n"
	same "$(grep -c "/$1:0x" out)" 1
}

# twins NAME COMMAND...
twins() {
	"${@:2}" -g -O2 -o "$1" twin_?.c
	twins_check "$1"
}

twins plain gcc
denies 'it is one thing in twin_a.c, and another in twin_b.c' 'u:./plain:pass p->id'
twins types-4 gcc -gdwarf-4 -fdebug-types-section
twins types-5 gcc -gdwarf-5 -fdebug-types-section
twins strict-2 gcc -gdwarf-2 -gstrict-dwarf
twins zstd gcc -Wl,--compress-debug-sections=zstd
twins zdebug gcc -Wl,--compress-debug-sections=zlib-gnu
twins split-4 gcc -gdwarf-4 -gsplit-dwarf
twins split-5 gcc -gsplit-dwarf
twins lto gcc -flto
twins clang clang
twins clang-lto clang -flto -fuse-ld=lld

# A unit whose .dwo file is missing must not borrow another's types.
rm split-5-twin_b.dwo
denies 'split-5-twin_b.dwo is missing' 'u:./split-5:take p->id'
denies 'split-5-twin_b.dwo is missing' 'u:./split-5:visit ((struct ctx *)arg1)->id'
denies 'split-5-twin_b.dwo is missing' 'u:./split-5:pass p->id'
reads 'u:./split-5:main v=((struct ctx *)arg2)->id' '+0(%si):s64'

denies 'split-5-twin_b.dwo is missing' u:./split-5:twin_b.c:43
for option in -flto -fdebug-types-section; do
	gcc -g -O2 -gdwarf-4 -gsplit-dwarf $option -o unreadable twin_?.c 2>/dev/null
	denies 'the DWARF is split, .* that libdw cannot read' 'u:./unreadable:take p->id'
done

# Separate debug files, with a part that both share, and all compressed.
mkdir .debug
cp plain one
gcc -g -O1 -o two twin_?.c
dwz -m .debug/shared -M shared one two
objcopy --only-keep-debug --compress-debug-sections=zstd one .debug/one.debug
objcopy --compress-debug-sections=zstd .debug/shared
objcopy --strip-all --add-gnu-debuglink=.debug/one.debug one
twins_check one

spaces_check() {
	reads "u:./$1:renew v=n" '%dx:s64'
	reads "u:./$1:renew v=node->id" '+0(%cx):s64'
	reads "u:./$1:renew v=((Node *)arg4)->id" '+0(%cx):s64'
	reads "u:./$1:renew v=((net::Node *)arg4)->id" '+8(%cx):s64'
	reads "u:./$1:net::visit v=((Node *)opaque)->id" '+8(%di):s64'
	reads "u:./$1:net::visit v=((struct ::Node *)opaque)->id" '+0(%di):s64'
	reads "u:./$1:net::visit v=node->link->id" '+16(+16(%si)):s64'
	reads "u:./$1:net::visit v=((Node::Link *)opaque)->id" '+16(%di):s64'
	denies 'the type Link is ambiguous: .*disk::Link' "u:./$1:renew ((Link *)arg4)->id"
}

# spaces NAME COMMAND...
spaces() {
	"${@:2}" -g -DVARIANT="${#1}" -o "$1" spaces.cc
	spaces_check "$1"
}

spaces first g++ -O0
spaces second g++ -O0
spaces class-types g++ -O0 -gdwarf-4 -fdebug-types-section
spaces clang-types clang++ -O0 -fdebug-types-section
cp first first-5
cp second second-5
dwz -m common first second
spaces_check first
spaces_check second
cp .debug/shared common
denies 'to common, which is missing or of another build' 'u:./first:renew n'
dwz --dwarf-5 -m common first-5 second-5
denies 'by \.debug_sup' 'u:./first-5:renew n'

# Symbols in .gnu_debugdata.
objcopy --only-keep-debug plain mini
objcopy --strip-debug mini
xz mini
objcopy --strip-all --add-section .gnu_debugdata=mini.xz plain stripped
run ftctl trace --dry-run u:./stripped:visit
has out "/stripped:0x$(nm plain | sed -n 's/^0*\(.*\) T visit$/\1/p') "
denies 'stripped has no DWARF' 'u:./stripped:take n'
head -c 200 mini.xz >cut.xz
objcopy --strip-all --add-section .gnu_debugdata=cut.xz plain cut
denies 'the file is stripped' u:./cut:visit

offset=$(readelf -SW zstd | sed -En 's/.* \.debug_info +PROGBITS +[0-9a-f]+ ([0-9a-f]+) .*/\1/p')
printf damage | dd of=zstd bs=1 seek=$((0x$offset + 24)) conv=notrunc status=none
denies 'a compressed section of ./zstd is damaged' 'u:./zstd:take n'
