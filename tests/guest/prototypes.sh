# Traces the programs that tests/programs/prototypes has built, and scores what ftctl read.

# prototypes_specs PROGRAM: prints a probe for each function. ftctl refuses to trace a field that it
# cannot read, so each of those is left out, and its refusal goes to standard error.
prototypes_specs() {
	local name=${1##*/} line specs=() next=0 refusal label
	while read -r line; do specs+=("u:$1:*${line/ /* }"); done <"${1%/*}/${name%%-*}.probes"
	while ((next < ${#specs[@]})); do
		if refusal=$(FTCTL_TRACEFS=/nonexistent ftctl trace --dry-run "${specs[@]:next:4}" 2>&1 >/dev/null); then
			next=$((next + 4))
			continue
		fi
		echo "$name: ${refusal##*ftctl: }" >&2
		if [[ $refusal =~ cannot\ read\ (f[0-9]+x_p[0-9_]+)\  ]]; then
			label=${BASH_REMATCH[1]}
		elif [[ $refusal =~ (f[0-9]+x)[^\ ]*\ has\ no\ variable\ (p[0-9]+) ]]; then
			# clang leaves some out of its DWARF.
			label="${BASH_REMATCH[1]}_${BASH_REMATCH[2]}_[0-9]+"
		elif [[ $refusal =~ do\ not\ take\ the\ instruction\ of\ ([^ ]+) ]]; then
			mapfile -t specs < <(printf '%s\n' "${specs[@]}" | grep -vF ":${BASH_REMATCH[1]} ")
			continue
		else
			return 1
		fi
		until [[ ${specs[next]} =~ \ $label=[^\ ]+ ]]; do next=$((next + 1)); done
		specs[next]=${specs[next]/"${BASH_REMATCH[0]}"/}
	done
	printf '%s\n' "${specs[@]}"
}

# prototypes_trace PROGRAM: into the file trace. Its probes may have been saved beside it.
prototypes_trace() {
	local specs
	if [[ -f $1.specs ]]; then cp "$1.specs" specs; else prototypes_specs "$1" >specs 2>err; fi
	mapfile -t specs <specs
	run ftctl trace -f json -o trace "${specs[@]}" -- "$1"
}

# prototypes_score FOLDER...: no value may be wrong. Of the parameters that hold an integer or a
# pointer, 95% must have all of those read, or $PERCENT. It leaves the number of these in $counted.
prototypes_score() {
	local folder program name
	: >scores
	for folder; do
		for program in "$folder"/{c,cc}-{gcc,clang}-{O0,O2}; do
			name=${program##*/}
			prototypes_trace "$program"
			jq -c --arg program "${folder##*/}/$name" --slurpfile events trace '
				([$events[].fields // {} | to_entries[]] | from_entries) as $got | .[] | {
					$program, kind, use, counts: (.needed != []),
					read: all(.needed[]; . as $key | $got | has($key)),
					whole: (.values != {} and all(.values | keys[]; . as $key | $got | has($key))),
					wrong: [.values | to_entries[] | select(.key as $key | $got | has($key)) |
						select($got[.key] != .value) | .got = $got[.key]]
				}' "$folder/${name%%-*}.json" >>scores
		done
	done
	jq -rs 'def share: map(select(.counts)) | "\(map(select(.read)) | length) of \(length)";
		(group_by(.program | sub(".*/"; ""))[] | "\(.[0].program | sub(".*/"; "")): \(share)"),
		"read: \(share) with an integer or a pointer",
		"read whole: \(map(select(.whole)) | length) of all \(length)"' scores >out
	sed 's/^/result: /' out
	jq -c 'select(.wrong != [])' scores >err
	[[ ! -s err ]] || fail "$(wc -l <err) parameters were wrong"
	[[ $(<out) =~ read:\ ([0-9]+)\ of\ ([0-9]+) ]]
	counted=${BASH_REMATCH[2]}
	((BASH_REMATCH[1] * 100 >= counted * ${PERCENT:-95})) || fail "under ${PERCENT:-95}% were read"
}
