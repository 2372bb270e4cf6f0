# Source lines, locals and inlined functions in the kernel, and which file may describe it. A small
# file stands for the kernel of a described machine, which has moved it by 16 MiB.
[[ $(uname -m) == x86_64 ]] || unsupported "the descriptions are of x86-64"
# shellcheck source=tests/kernels/described.sh
source "$TESTS/kernels/described.sh"
machine_make 6.12 machine
cd machine || exit
source=$TESTS/programs/kernel.c

cat >layout <<'END'
SECTIONS {
	.text 0xffffffff81000000 : { _stext = .; *(.text.unlikely) *(.text) }
	.notes : { *(.note.*) }
	.data ALIGN(4096) : { *(.data .bss) ticks = .; QUAD(0) }
	.data..percpu : { *(.data..percpu) }
	.init.text ALIGN(4096) : { *(.init.text) }
	.init.data ALIGN(4096) : { *(.init.data) }
}
END
# kernel_build FILE BUILD_ID [OPTION...]
kernel_build() {
	gcc -O2 -g -fno-pic -mcmodel=kernel -mno-red-zone -fno-asynchronous-unwind-tables -fcf-protection=none \
		-pg -mfentry -mnop-mcount "${@:3}" -c -o kernel.o "$source"
	ld -T layout -e start_kernel --build-id="$2" -o "$1" kernel.o
}
kernel_build vmlinux 0xabcdef0123
kernel_build old-dwarf 0xabcdef0123 -gdwarf-4
objcopy --compress-debug-sections vmlinux compressed
kernel_build other 0xabcdef9999
kernel_build nameless none
objcopy -O binary -j .notes vmlinux sys/kernel/notes
nm -n vmlinux | sed 's/^ffffffff81/ffffffff82/' >proc/kallsyms
printf 'ffffffffc0000000 t type_show\t[ext4]\n' >>proc/kallsyms

plan() { described trace --dry-run --vmlinux vmlinux "$@"; }
line() { echo "programs/kernel.c:$(grep -n "line: $1 " "$source" | cut -d: -f1)"; }
address() { echo $((16#$(nm vmlinux | awk -v name="$1" '$3 == name {print $1}'))); }
distance() { echo $(($(address "$1") - $(address _stext))); }
sites() { sed -En "s/.* 'p:[^ ]+ ([^ ']+).*/\1/p" out | sort | paste -sd ' '; }
functions() { sites | sed 's/+[0-9]*//g'; }

# A site is on its line, says binutils. Globals are at their distance from _stext.
run plan "k:$(line body) slot file->position read_count ticks"
site=$(sites)
same "$(functions)" vfs_read
objdump --dwarf=decodedline vmlinux >rows
has rows "^kernel.c +$(line body | cut -d: -f2) +$(printf %#x $(($(address vfs_read) + ${site#*+}))) .* x$"
has out " slot=[^ ]+:s64 file_position=\+8\(%[a-z0-9]+\):s64 "
has out " read_count=@_stext\+$(distance read_count):s64 ticks=@_stext\+$(distance ticks):s64 "
cp out body
for file in old-dwarf compressed; do
	run described trace --dry-run --vmlinux $file "k:$(line body) slot file->position read_count ticks"
	diff body out
done
run plan "k:$site file->position"
has out " ${site/+/\\+} file_position=\+8\(%"

# A stack slot is where the code stores it.
run plan "k:$(line split) slot"
same "$(functions)" vfs_read
slot=$(sed -En 's/.* slot=\+([0-9]+)\(%sp\).*/\1/p' out)
objdump --disassemble=vfs_read vmlinux >code
has code "mov +%rax,$(printf %#x "$slot")\(%rsp\)"

# A statement that the compiler repeats is probed on each path, and a macro only as it starts.
run plan "k:$(line repeated)"
same "$(functions)" 'ksys_read ksys_read'
run plan "k:$(line macro)"
same "$(functions)" vfs_write
has err 'also has code at vfs_write\+[0-9]+, which is not probed'

run plan "k:$(line cold)"
same "$(functions)" vfs_read.cold
run plan "k:$(line namesake)"
site=$(sites)
[[ $site == _stext+* ]]
addr2line -f -e vmlinux "$(printf %x $(($(address _stext) + ${site#*+})))" >found
has found '^type_show$'

# The copy in init text is left out.
for place in advance "$(line inlined)"; do
	run plan "k:$place step moved->flags"
	same "$(functions)" 'vfs_read vfs_write'
	has out ' vfs_read\+[0-9]+ step=\\5:s64 '
	has out ' vfs_write\+[0-9]+ step=%si:s64 moved_flags=\+0\(%di\)'
done

# DWARF tells namesakes and clones apart, and a return probe keeps their arguments.
run plan 'k:vmlinux:type_show shown' 'kr:scale factor'
has out " _stext\+$(distance type_show) shown=.arg1:"
has out ' scale\.[a-z.0-9]+ factor=.arg1:s64'

refuses 'frees it after booting' plan "k:$(line init)"
refuses 'frees it after booting' plan 'k:vfs_read boot_value'
refuses 'each CPU has its own copy' plan 'k:vfs_read cpu_reads'
refuses 'advance is inlined, so it takes neither a return probe' plan kr:advance
refuses 'a source line takes neither' plan "kr:$(line body)"
refuses 'numbers only at a function' plan 'k:advance arg1'
refuses 'the next line with code is' plan k:kernel.c:2
refuses 'no DWARF of modules' plan k:ext4:fs/ext4/file.c:100
refuses 'no DWARF of modules' plan k:fs/ext4/file.c:100
refuses 'no function advance' described run --dry-run --vmlinux vmlinux -e 'kprobe:advance { @ = count(); }'

run described list -v --vmlinux vmlinux "k:$(line body)"
has out '^ +long int +slot$'
run described list -v --vmlinux vmlinux k:advance
has out '^ +struct file \* +moved$'
run described __complete zsh "ftctl trace --vmlinux vmlinux 'k:$(line body) sl"
has out ' slot\b'
run described __complete zsh "ftctl trace --vmlinux vmlinux 'k:advance moved->pos"
has out 'moved->position'

# Another build gives no probe anything. Its types can be looked at, or be forced.
refuses 'other is from another build: its build id is abcdef9999, .* abcdef0123' \
	described trace --dry-run --vmlinux other k:vfs_read
run described list --vmlinux other 'struct file'
has err 'another build'
has out ' position$'
run described count --vmlinux other --input "$TESTS/host/data/first.dat" '*:*'
run described trace --dry-run --force --vmlinux other 'k:vfs_read count'
refuses 'another build' described trace --dry-run --force --vmlinux other "k:$(line body)"
run described trace --dry-run --vmlinux nameless 'k:vfs_read count'
refuses 'has no build id' described trace --dry-run --vmlinux nameless "k:$(line body)"
refuses 'values is not a kernel' described trace --dry-run --vmlinux values k:values.c:55

# The debug package is found unasked, and stands in for BTF.
refuses 'install its debug package, or add --vmlinux' described trace --dry-run "k:$(line body)"
release=$(<proc/sys/kernel/osrelease)
install -D other "usr/lib/debug/boot/vmlinux-$release"
refuses "boot/vmlinux-[^ ]+ is from another build" described trace --dry-run "k:$(line body)"
refuses 'another build' described trace --dry-run k:advance
rm -r sys/kernel/btf
refuses 'no BTF.* another build.*--btf FILE or --vmlinux FILE' described trace --dry-run 'k:vfs_read count'
for path in .build-id/ab/cdef0123.debug "lib/modules/$release/vmlinux" "boot/vmlinux-$release"; do
	install -D vmlinux "usr/lib/debug/$path"
	run described trace --dry-run 'k:vfs_read file->position' k:advance
	has out ' vfs_read file_position=\+8\(.arg1\):s64 '
	rm "usr/lib/debug/$path"
done
install -D vmlinux "usr/lib/debug/boot/vmlinux-$release"
run described run --dry-run -e 'kprobe:vfs_read /((struct file *)arg0)->mode == MODE_DIRECT/ { @ = count(); }'
has out '\+16\('

# A program's inlined functions have names too.
gcc -O2 -g -nostdlib -static -Wl,-e,vfs_read,--defsym=ticks=read_count -o program "$source"
objcopy --rename-section .init.text=.start program
run described trace --dry-run 'u:./program:advance step'
has err 'advance is inlined in 3 places'
has out ' step=\\5:s64'
