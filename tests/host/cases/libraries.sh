# Which file a library's short name means. The loader itself says what is right.
mkdir -p one two bin both i386
echo 'int f(int n) { return n; }' >demo.c
echo 'int f(int); int g(void) { return f(0); }' >middle.c
echo 'int f(int); int main(void) { return f(0); }' >app.c
echo 'int g(void); int main(void) { return g(); }' >indirect.c
for version in 1 2; do
	gcc -shared -fPIC "-Wl,-soname,libdemo.so.$version" -o "both/libdemo.so.$version" demo.c
done
cp both/libdemo.so.1 one
cp both/libdemo.so.1 two
gcc -shared -fPIC -Wl,-soname,libmiddle.so -o two/libmiddle.so middle.c one/libdemo.so.1
printf '.globl f\nf: ret\n' >f.s
as --32 -o f.o f.s
ld -m elf_i386 -shared -o i386/libdemo.so.1 f.o
as --x32 -o f.o f.s
ld -m elf32_x86_64 -shared -o i386/libc.so.6 f.o

# loads PROGRAM [NAME]: ftctl probes and names the libdemo that the loader takes.
loads() {
	local right
	right=$(LD_TRACE_LOADED_OBJECTS=1 "$1" | grep -Eo '[^[:space:]]*libdemo\.so\.. \(' | head -n 1)
	right=$(realpath "${right% (}")
	run ftctl trace --dry-run "u:${2:-libdemo}:f" -- "$1"
	has out " $right:0x"
	same "$(realpath "$(sed -n "s|^ftctl: .* is \(.*\), which $1 loads$|\1|p" err)")" "$right"
}

origin='$ORIGIN' braced='${ORIGIN}'
for version in 1 2; do
	gcc -o bin/app app.c "both/libdemo.so.$version" "-Wl,-rpath,/none:$origin/../both"
	loads bin/app
	gcc -o bare app.c "both/libdemo.so.$version"
	LD_LIBRARY_PATH=i386:both loads ./bare demo
	run ftctl trace --dry-run u:libdemo:f -c 'env LD_LIBRARY_PATH=both ./bare 1'
	has out "/both/libdemo.so.$version:0x"
done
ln -s bin/app link
loads ./link

# RPATH comes before LD_LIBRARY_PATH, and serves the libraries too. RUNPATH comes after it.
gcc -o runpath app.c one/libdemo.so.1 "-Wl,--enable-new-dtags,-rpath,$braced/one"
gcc -o rpath indirect.c two/libmiddle.so -Wl,-rpath-link,one "-Wl,--disable-new-dtags,-rpath,$origin/one:$origin/two"
cp one/libdemo.so.1 .
for program in ./runpath ./rpath; do
	loads $program
	loads $program libdemo.so.1
	LD_LIBRARY_PATH=two loads $program
done
LD_LIBRARY_PATH=/none: run ftctl trace --dry-run u:libdemo:f -- ./runpath
has out " $(pwd -P)/libdemo.so.1:0x"
run ftctl trace --dry-run u:libdemo:f -- env LD_PRELOAD=both/libdemo.so.2 ./runpath
has err 'libdemo is taken to be both/libdemo.so.2, which ./runpath loads; it could also mean .*/one/libdemo.so.1$'

LD_LIBRARY_PATH=i386:both run ftctl trace --dry-run u:libdemo:f
has err '^ftctl: libdemo is taken to be both/libdemo.so.1; it could also mean both/libdemo.so.2$'
LD_LIBRARY_PATH=i386 refuses 'cannot find libdemo' ftctl trace --dry-run u:libdemo:f
run ftctl trace --dry-run u:app:main -- bin/app
has out '/bin/app:0x'

# The cache lists libc6-x32's and libc6-i386's too.
[[ $(/sbin/ldconfig -p) == */libx32/libc.so.6* ]] || fail 'libc6-x32 is not installed'
for folder in '' i386; do
	LD_LIBRARY_PATH=$folder run ftctl trace --dry-run u:libc:getpid
	has out ' /usr/lib/x86_64-linux-gnu/libc.so.6:0x'
	lacks err 'libc is'
done

LD_PRELOAD=$PWD/both/libdemo.so.2 sleep 3000 &
await grep -q libdemo "/proc/$!/maps"
LD_LIBRARY_PATH=both run ftctl trace --dry-run -p $! u:libdemo:f
has err "^ftctl: libdemo is .*/both/libdemo.so.2, which process $! has loaded$"
