# Debian's PostgreSQL, on a Unix socket in this folder.
bin=/usr/lib/postgresql/15/bin
as_owner() { setpriv --reuid postgres --regid postgres --clear-groups "$@"; }
cp -r "$PROGRAMS/cluster" data
chown -R postgres . && chmod 700 data
as_owner $bin/pg_ctl -s -w -t 120 -D data -l log -o "-c listen_addresses= -c jit=off -k $PWD" start
sql() { as_owner $bin/psql -XAtq -h "$PWD" -c "$1" postgres; }

run ftctl list -p "$(head -n 1 data/postmaster.pid)" usdt:
has out '^usdt:\*:postgresql:query__start$'
start ftctl trace -f json -p "$(head -n 1 data/postmaster.pid)" -a \
	'usdt:postgres:query__start query=arg1:string' usdt:postgres:checkpoint__done usdt:postgres:sort__start
has err 'Tracing with 6 probes'
sql 'select x from generate_series(1, 9) x order by -x' >/dev/null
sql checkpoint
buffers=$(sql "select setting from pg_settings where name = 'shared_buffers'")
finish
as_owner $bin/pg_ctl -s -w -D data stop

same "$(events '.fields.query // empty')" \
	'"select x from generate_series(1, 9) x order by -x" "checkpoint" "select setting from pg_settings where name = '\''shared_buffers'\''"'
# A sort of tuples, not unique, with one key, in 4 MB.
same "$(events 'select(.event == "usdt:postgresql:sort__start") | [.fields[]]')" '[0,0,1,4096,0,0]'
logged=$(sed -En 's/.*checkpoint complete: wrote ([0-9]+) buffers.* ([0-9]+) WAL file.* ([0-9]+) removed, ([0-9]+) recycled.*/[\1,BUFFERS,\2,\3,\4]/p' log | head -n 1)
same "$(events 'select(.event == "usdt:postgresql:checkpoint__done") | [.fields[]]')" "${logged/BUFFERS/$buffers}"
