# Ftrace's text, saved in forms that cannot be read: each refusal names the form.
saved=$TESTS/host/data/first.txt
refuses 'end in CR alone' ftctl report - < <(tr '\n' '\r' <"$saved")
refuses 'end in CR alone' ftctl report - < <(cat "$saved" "$saved" "$saved" | tr '\n' '\r')
refuses 'UTF-16' ftctl report - < <(iconv -f UTF-8 -t UTF-16 "$saved")
refuses 'zcat' ftctl report - < <(gzip <"$saved")

run ftctl report -f json - <<<$'a-1 [000] 1.000001: e: s=x\ry'
same "$(events .fields.s)" '"x\ry"'
