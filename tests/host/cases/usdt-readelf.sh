# Listings against readelf, for every build of one program and for Debian's own files.
theirs() {
	readelf -nW "$1" | awk '/Provider:/ {provider = $NF} /Name:/ {name = $2}
		/Location:/ {address = $2; sub(/^0x0*/, "0x", address); sub(/,/, "", address); semaphore = $6 ~ /[1-9a-f]/}
		/Arguments:/ {$1 = ""; print provider, name, address, semaphore $0}'
}
ours() {
	ftctl usdt list -f json "$1" |
		jq -r '[.provider, .name, .address, if .semaphore then 1 else 0 end, .args[].operand] | join(" ")'
}

census=("$PROGRAMS"/census/* /usr/bin/python3.11 /usr/lib/postgresql/15/bin/postgres /usr/lib/x86_64-linux-gnu/libstdc++.so.6)
for file in "$PROGRAMS"/matrix/*{-pie,-fixed,-static,.so} "${census[@]}"; do
	theirs "$file" >wanted
	[[ -s wanted ]] || fail "readelf finds no note in $file"
	ours "$file" | diff - wanted || fail "$file is listed wrongly"
done

# Every argument of the real programs can be read.
run ftctl usdt list -f json "${census[@]}"
same "$(jq -s '[.[].args[]] | [length > 1400, map(select(.fetch == null))]' -c out)" '[true,[]]'

# An offset is right if the NOP is there; in lld's files it is not the address.
file=$PROGRAMS/matrix/clang-O2-lld-pie
run ftctl usdt list -f json "$file" values:guarded
same "$(od -An -tx1 -N1 -j "$(jq -r .offset out)" "$file")" ' 90'
same "$(jq '.offset == .address' out)" false

run ftctl usdt list "$PROGRAMS/arm64"
has out '^board +tick .* arg1=%x0:s32 arg2=\+16\(%sp\):u64 arg3=-8\(%x19\):u16 arg4=\+0\(%x3\):u8 arg5=\\5:s32 arg6=%x7:u32 arg7=\(unavailable'
run ftctl usdt list "$PROGRAMS/armhf"
has out '^board +tick .* arg1=%r0:s32 arg2=-8\(%fp\):u32 arg3=\+0\(%ip\):u8 arg4=\\5:s32 arg5=%r2:u32,%r3:s32 arg6=\(unavailable'
run ftctl usdt list "$PROGRAMS/riscv64"
has out '^board +tick .* arg1=%a0:s32 arg2=-24\(%s0\):u64 arg3=\+0\(%t1\):u8 arg4=\\5:s32 arg5=\\0:u64 arg6=\(unavailable'
for file in "$PROGRAMS"/{armhf,riscv64}; do
	run ftctl usdt list -f json "$file"
	same $(($(jq -r .address out))) $(($(readelf -n "$file" | sed -n 's/.*Location: \(0x[0-9a-f]*\),.*/\1/p')))
done
run ftctl usdt list "$PROGRAMS/gc-sections"
lacks out discarded
has err 'left out 1 note'
run ftctl usdt list /usr/bin/python3.11 'gc*'
same "$(awk 'NR > 1 {print $2}' out | sort | paste -s)" $'gc__done\tgc__start'
