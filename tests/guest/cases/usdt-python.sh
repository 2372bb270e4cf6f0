# Debian's Python reports its imports.
run ftctl trace -f json -o trace 'usdt:/usr/bin/python3.11:python:import__find__load__start module=arg1:string' \
	'usdt:/usr/bin/python3.11:import__find__load__done module=arg1:string found=arg2' \
	-- /usr/bin/python3.11 -I -S -c $'import keyword\ntry: import no_such_module\nexcept ImportError: pass'
mv trace out
same "$(events .fields | tr ' ' '\n' | tail -n 4 | paste -sd ' ')" \
	'{"module":"keyword"} {"module":"keyword","found":1} {"module":"no_such_module"} {"module":"no_such_module","found":0}'
