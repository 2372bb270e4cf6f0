# What the benchmarks share.

die() {
	echo "bench: $*" >&2
	exit 1
}

# measure RUNS COMMAND...: sets $seconds to the best time and $kilobytes to the peak memory.
# The command's output is thrown away, so that no disk or pipe is timed.
measure() {
	local run start report
	report=$(mktemp)
	seconds=
	for ((run = 0; run < $1; run++)); do
		start=$EPOCHREALTIME
		/usr/bin/time -f %M -o "$report" timeout 200 "${@:2}" >/dev/null 2>&1 || die "failed: ${*:2}"
		seconds=$(awk "BEGIN {t = $EPOCHREALTIME - $start; b = \"$seconds\"; print b == \"\" || t < b + 0 ? t : b}")
	done
	# shellcheck disable=SC2034
	kilobytes=$(<"$report")
	rm "$report"
}

# compare WHAT OUR_SECONDS PEER PEER_SECONDS TARGET
compare() {
	awk -v what="$1" -v ours="$2" -v peer="$3" -v theirs="$4" -v target="$5" 'BEGIN {
		ratio = theirs / ours
		printf "%s: ftctl %.3f s, %s %.3f s: %.1f times as fast (target %s: %s)\n",
			what, ours, peer, theirs, ratio, target, (ratio >= target ? "met" : "MISSED")}'
}

# armed COMMAND...: starts a capture as $capture, and sets $seconds to the time until it is armed.
armed() {
	local start=$EPOCHREALTIME
	: >notes
	"$@" >result 2>notes &
	capture=$!
	until grep -q ^Tracing notes; do
		kill -0 $capture || die "failed: $*"
		sleep 0.2
	done
	seconds=$(awk "BEGIN {print $EPOCHREALTIME - $start}")
}
