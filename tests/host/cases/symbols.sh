# A versioned symbol means its default version, and libc's types come by its build id.
libc=/usr/lib/x86_64-linux-gnu/libc.so.6
address=$(nm -D $libc | sed -En 's/^0*([0-9a-f]+) T pthread_cond_signal@@.*/\1/p')
same "$(nm -D $libc | grep -c ' pthread_cond_signal@')" 2
for name in pthread_cond_signal pthread_cond_signal@@GLIBC_2.3.2; do
	run ftctl trace --dry-run "u:libc:$name"
	has out "libc\\.so\\.6:0x$address cond=%di:x64 "
done
refuses 'old version' ftctl trace --dry-run u:libc:pthread_cond_signal@GLIBC_2.2.5

# A vmlinux may have DWARF in place of BTF.
run ftctl list --vmlinux "$PROGRAMS/objects" 'struct job'
has out '^0x10 +8 +struct owner \* +owner$'
