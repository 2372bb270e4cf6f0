# A program's functions and probes are listed without tracefs, and each line resolves.
cp "$PROGRAMS/shapes" 'my shapes'
run ftctl list 'u:./my shapes:geo::*'
same "$(<out)" 'u:"./my shapes":"geo::Square::area(int) const"
u:"./my shapes":geo::grow(int)
u:"./my shapes":"geo::grow(long, int)"'
mapfile -t probes <out
run ftctl trace --dry-run "${probes[@]}"
same "$(grep -c "^[a-z].*'p:" out)" 3

values=$PROGRAMS/matrix/gcc-O2-bfd-pie
run ftctl list -v -f json "u:$values:handle"
same "$(events .fields)" '[{"name":"req","type":"struct request *"},{"name":"scale","type":"int"}]'
run ftctl list --tree "usdt:$values"
has out '^values \(5\)$'
has out ':values:twice$'
run ftctl list "ur:$values:handle"
same "$(<out)" "ur:$values:handle"
refuses 'add -p PID' ftctl list usdt:

refuses 'did you mean handle\?' ftctl list "u:$values:hadnle"
refuses 'did you mean twice\?' ftctl list "usdt:$values:values:twcie"
refuses "for its functions list u:$values," ftctl list "$values"
