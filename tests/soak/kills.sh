# 200 SIGKILLs at seeded moments leave nothing.
# shellcheck source=tests/guest/faults.sh
source "$TESTS/guest/faults.sh"
kills trace 81 1
kills latency 45 2
kills script 38 3
kills objtrace 27 4
kills graph 9 5
