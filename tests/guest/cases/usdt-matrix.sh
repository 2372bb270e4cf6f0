# One program, built in 48 ways, gives the values on its command line.
number=-81985529216486895 # 0xfedcba9876543211
wanted='["numbers",17,12817,1985229329,18364758544493064721,-5] ["guarded",-81985529216486894] ["twice",1985229329] ["twice",18364758544493064721]'

# jq rounds large numbers, so they are cut from the text.
values() {
	sed -En "/\"comm\":\"$1\"/!d; s/,\"arg6\".*//; s/\"twice\",.*//
		s/.*usdt:values:([a-z]*)\",\"fields\":\{/[\"\1\",/; /twice/s/,\"arg2.*//
		s/\"arg.\"://g; s/\}*$/]/p" out | paste -sd ' '
}

# Where lld's layout needs it, ftctl waits for the command to load its file: one capture each.
late=() early=()
for program in "$PROGRAMS"/matrix/*-{pie,fixed,static,shared}; do
	[[ $program == *-lld-* ]] && late+=("$program") || early+=("$program")
done
probe_of() { echo "usdt:${1/%-shared/.so}:values:[ngt][uw]*"; }
name_of() { basename "$1" | cut -c 1-15; }

for program in "${late[@]}"; do
	run ftctl trace -f json "$(probe_of "$program")" -- "$program" $number text
	same "$program $(values "$(name_of "$program")")" "$program $wanted"
done
for kind in pie fixed static shared; do
	probes=() command=''
	for program in "${early[@]}"; do
		[[ $program == *-$kind ]] || continue
		probes+=("$(probe_of "$program")")
		command+="$program $number text; "
	done
	run ftctl trace -f json "${probes[@]}" -c "$command"
	for program in "${early[@]}"; do
		[[ $program != *-$kind ]] || same "$program $(values "$(name_of "$program")")" "$program $wanted"
	done
done
same "${#late[@]} ${#early[@]}" '16 32'
