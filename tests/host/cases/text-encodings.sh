# Ftrace's text, saved in forms that cannot be read: each refusal names the form.
saved=$TESTS/host/data/first.txt
refuses 'end in CR alone' ftctl report - < <(tr '\n' '\r' <"$saved")
refuses 'end in CR alone' ftctl report - < <(cat "$saved" "$saved" "$saved" | tr '\n' '\r')
refuses 'UTF-16' ftctl report - < <(iconv -f UTF-8 -t UTF-16 "$saved")
refuses 'zcat' ftctl report - < <(gzip <"$saved")

run ftctl report -f json - <<<$'a-1 [000] 1.000001: e: s=x\ry'
same "$(events .fields.s)" '"x\ry"'

# A compressed file is named as such, and the advice works, for text and for trace.dat.
for file in "$saved" "$TESTS/host/data/first.dat"; do
	run ftctl report -n 50 "$file"
	mv out wanted
	for tool in gzip xz zstd bzip2 lz4; do
		"$tool" -1 <"$file" >"it's packed"
		refuses "is compressed with $tool\$" ftctl report "it's packed"
		run eval "$(sed -n 's/^  pipe it in[^:]*: //p' err) -n 50 || ((PIPESTATUS[1] == 0))"
		cmp out wanted
	done
done
run ftctl report - <<<'BZh9-1 [000] 1.000001: e: a=1'

# A last line without its line break is kept, with a notice. A stack's last frame is such a line too.
line='a-1 [000] 1.000001: e: pid='
run ftctl report -f json - < <(printf '%s\n%s' "${line}1" "${line}23")
same "$(events .fields.pid)" '1 23'
has err 'line 2 may be cut short'
run ftctl count --input - e --by pid < <(printf %s "${line}23")
has err 'line 1 may be cut short'
run ftctl report - < <(printf 'a-1 [000] 1.000001: <stack trace>\n => one\n => tw')
has out '^ => tw$'
has err 'line 3 may be cut short'
for ending in '\n' '\r' '\r\n' '\n  ' '\n# a remark'; do
	run ftctl report - < <(printf %s%b "${line}23" "$ending")
	same "$(<err)" ''
done

# Colours may be part of a name, so they stay, with a notice.
run ftctl report -f json - < <(printf '%s\n' "${line}1" "${line}2" | grep --color=always -e 'pid=2' -e '$')
has err 'line 2 of standard input has colour codes'

# The frames that ftctl prints after an event are no part of its last value. They read as the kernel's do.
printf '%s\n' "${line}1" ' => ksys_lseek' ' => do_syscall_64' ' -> lseek' ' -> main' "${line}2" ' -> main' >stacks.txt
run ftctl report -f json stacks.txt
same "$(events '.fields.pid // .event')" '1 "kernel_stack" "user_stack" 2 "user_stack"'
run ftctl report stacks.txt
same "$(grep '^ => ' out | paste -sd '')" ' => ksys_lseek => do_syscall_64 => lseek => main => main'
