# Debian's PostgreSQL under pgbench, and its Python, sampled by ftctl and then by perf.
addresses_randomise
bin=/usr/lib/postgresql/15/bin
as_owner() { setpriv --reuid postgres --regid postgres --clear-groups "$@"; }

# perf_record FILE OPTION...
perf_record() { perf record -a -N -B --no-bpf-event --synth=mmap -e cpu-clock "${@:2}" -o "$1" -- sleep 6 >&2; }

# perf_fold FILE COMM: perf's samples as folded stacks, each with the weight 1.
perf_fold() {
	perf script -i "$1" --comms "$2" --no-inline -F comm,ip,sym 2>/dev/null | awk '
		/^ / { print $1 ";" $3, 1 }
		/^[^ \t]/ { comm = $1; stack = "" }
		/^\t/ { stack = ";" $2 stack }
		/^$/ && comm { print comm stack, 1; comm = "" }'
}

# whole FILE COMM: how many of a thousand samples reach the outermost frame.
whole() {
	awk -v comm="$2" '$0 ~ "^" comm ";" { all += $NF } $0 ~ "^" comm ";_start;" { whole += $NF }
		END { printf "%d", 1000 * whole / all }' "$1"
}

# own_shares FILE COMM: each innermost function that has a name, with its samples in a thousand.
own_shares() {
	awk -v comm="$2" '$0 ~ "^" comm ";" { all += $NF; weight = $NF; sub(/ [0-9]+$/, ""); sub(/.*;/, ""); own[$0] += weight }
		END { for (name in own) if (name !~ /unknown|\+0x/) printf "%d %s\n", 1000 * own[name] / all, name }' "$1" | sort -rn
}

# beside_perf COMM: while the workload runs.
beside_perf() {
	local ours theirs share name worst=0
	run ftctl profile -f folded -p "$(pgrep -d, -x "$1")" -b 48M -d 6s
	ours=$(whole out "$1")
	echo "result: $1: $ours of 1000 samples are whole; $(grep -E 'samples|cut|full' err | xargs)"
	perf_record flat.data -F 250
	# perf takes minutes to unwind a thousand samples here.
	((ours >= 950)) || perf_record deep.data -F 25 --call-graph dwarf
	pkill -x 'pgbench|python3.11'
	if ((ours < 950)); then
		perf_fold deep.data "$1" >perf.folded
		theirs=$(whole perf.folded "$1")
		echo "result: $1: $theirs of 1000 of perf's are whole"
		((ours >= theirs)) || fail "too few stacks of $1 are whole"
	fi
	perf_fold flat.data "$1" >perf.folded
	own_shares out "$1" >own
	while read -r theirs name; do
		share=$(awk -v name="$name" '$2 == name { print $1 }' own)
		share=$((${share:-0} - theirs)) share=${share#-}
		((share <= worst)) || worst=$share
		((share <= 50)) || fail "$name has $theirs of 1000 in perf, which is $share away"$'\n'"$(head own)"
	done < <(own_shares perf.folded "$1" | sed -n 1,5p)
	echo "result: $1: perf's five hottest functions are within $worst of 1000: $(sed -n 1,5p own | xargs)"
}

cp -r "$PROGRAMS/pgbench" data
chown -R postgres . && chmod 700 data
as_owner $bin/pg_ctl -s -w -t 120 -D data -l log -o "-c listen_addresses= -c jit=off -c fsync=off -k $PWD" start
as_owner $bin/pgbench -n -T 600 -h "$PWD" postgres &>/dev/null &
await pgrep -f 'postgres: .*(UPDATE|SELECT|idle)' >/dev/null
beside_perf postgres
as_owner $bin/pg_ctl -s -w -m immediate -D data stop

/usr/bin/python3.11 "$TESTS/programs/busy.py" 100000 &
await grep -qs _json /proc/$!/maps
beside_perf python3.11
