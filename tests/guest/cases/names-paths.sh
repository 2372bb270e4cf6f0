# The type path, and an index that is no constant.
export LC_ALL=C
top=/mnt/disk/paths
deep=$top/1/2/3/4/5/6/7/8/9/10/11/12/13
mkdir -p "$deep" $top/inner $top/bound $top/source/sub
cat >writes <<EOF
mount -t tmpfs none $top/inner
mount --bind $top/source $top/bound
for name in $top/a "$top/inner/b c" $top/bound/sub/d $deep/e /dev/null; do printf 123456789 >"\$name"; done
printf 123456789 | cat >/dev/zero
rm $top/a
EOF

run ftctl record -o paths.dat 'k:vfs_write file:path if count == 9 && comm == "bash"' 'k:vfs_unlink dentry:path' -- unshare -m bash writes
run ftctl report paths.dat -f json -e 'vfs_write if file !~ "*/e"'
same "$(events .fields.file)" "\"$top/a\" \"$top/inner/b c\" \"$top/bound/sub/d\" \"/dev/null\" \"pipefs:\""
run ftctl report paths.dat -f json -e "vfs_write if file == \"$deep/e\""
has out '"file":"\.\.\.(/[0-9]+)*/10/11/12/13/e"\},"cut":\["file"\]\}'
run ftctl count --input paths.dat vfs_write --by file
has out ' 1  \.\.\./.*/13/e$'
has out " 1  $top/inner/b c\$"
# The newest kernels list a filesystem's latest mount first, and that one does not hold this file.
run ftctl report paths.dat -e vfs_unlink
has out " dentry=\"($top|\\.\\.\\./paths)/a\"\$"

run ftctl count -f json "k:vfs_write if file:path ~ \"$top/*\" && count == 9" --by 'p=file->f_path:path,d=file->f_path.dentry:path' -- \
	bash -c "printf 123456789 >$top/a; printf 123456789 >/dev/null"
same "$(events '[.key.p, .key.d, .count]')" "[\"$top/a\",\"$top/a\",1]"
run ftctl objtrace -f json --only vfs_write "k:vfs_write if file:path == \"$top/a\"" path=file:path -- bash -c "echo >/dev/null; echo >$top/a"
same "$(events 'select(.func == "vfs_write") | .fields.path')" "\"$top/a\""
run ftctl trace --start "k:vfs_write if file:path ~ \"$top/*\"" 'k:vfs_write file:path if file != NULL && count == 3' -- bash -c "echo 12 >/dev/zero; echo >$top/a; echo 12 >/dev/null"
has out ' file="/dev/null"$'
lacks out zero
run ftctl trace 'k:ksys_lseek small=(struct file *)arg2:path null=((struct path *)\0):path' -- "$PROGRAMS/workload" seek 1
has out ' small=\(fault\) null=\(fault\)$'
refuses 'a path is that of a struct file, path or dentry, and this is .*char' ftctl trace 'k:vfs_write buf:path'

# do_dup2() is passed the table and an index into it. It has not yet replaced the old file.
replaced='k:do_dup2 fd old=files->fdt->fd[fd]:path mode=files->fdt->fd[fd]->f_inode->i_mode:x16'
reopen="exec 7>$top/a; exec 8>/dev/null; exec 7>&8"
chmod 640 $top/a
if kernel_has 'hist triggers' && kernel_has eprobes; then
	run ftctl record -o index.dat "$replaced if fd >= 7" -- bash -c "$reopen"
	run ftctl report -f json index.dat
	same "$(events .fields)" "{\"fd\":7,\"old\":null,\"mode\":null} {\"fd\":8,\"old\":null,\"mode\":null} {\"fd\":7,\"old\":\"$top/a\",\"mode\":\"0x81a0\"}"
	run ftctl latency -f json 'k:do_dup2 if files->fdt->fd[fd] != NULL' --by 'old=files->fdt->fd[fd]:path,comm' -- bash -c "$reopen"
	same "$(events '[.key[], .count]')" "[\"$top/a\",\"bash\",1]"
	# Where the table's own address cannot be read, an earlier one must not be taken for it.
	run ftctl trace -f json 'k:ksys_lseek n=((long **)arg2)[0][fd]' -- "$PROGRAMS/workload" seek 1
	same "$(events .fields)" '{"n":null}'
	run ftctl trace -f json 'syscall:write byte=((u8 *)buf)[fd] if count == 9' -- bash -c 'printf 123456789 >/dev/null'
	same "$(events .fields)" '{"byte":50}'
	run ftctl trace -f json "u:$PROGRAMS/tables:look local=table[i] global=squares[i] name=rows[row->next].name if i > 0" -- "$PROGRAMS/tables"
	same "$(events '[.fields[]]')" '[20,1,"two"] [30,4,"zero"]'
	run ftctl objtrace -f json "u:$PROGRAMS/tables:look row" 'n=row->steps[row->next]' -- "$PROGRAMS/tables"
	same "$(events .fields.n)" '2 6 7'
	run ftctl objtrace -f json "u:$PROGRAMS/tables:look row if table[i] == 20" 'n=row->steps[row->next]' -- "$PROGRAMS/tables"
	same "$(events '[.func, .fields.n]')" '["look",6]'
	run ftctl trace 'kr:ksys_lseek retval first=((u8 *)$stack)[retval]' -- "$PROGRAMS/workload" seek 1
	has out ' \(.* <- ksys_lseek\) retval=-9 first=[0-9]+$'
	refuses 'can be in no lasting probe' ftctl probe add "$replaced"
else
	refuses 'an index that is no constant needs .*CONFIG_HIST_TRIGGERS' ftctl trace "$replaced"
fi
rm -r "$top"
