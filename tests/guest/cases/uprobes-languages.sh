# Rust's names, and the strings of Go and Rust.
cp "$PROGRAMS"/{text,names-legacy,names-v0} .

# traced PROGRAM ARGUMENT...: the events are in out, without what the program prints.
traced() {
	run ftctl trace -f json -o trace "${@:2}" -- "./$1"
	mv trace out
}

traced text 'u:./text:main.query q d->name' 'u:./text:main.show s d->name' --string-size 8
same "$(events '[.fields[], .cut]')" \
	'["select","orders",null] ["","",null] ["ab\u0000cd",null,null] ["ab","ab",null] ["xxxxxxxx","12345678",["s"]]'
run ftctl trace 'u:./text:main.query' 'u:./text:main.show s d->name' -- ./text
has out ' q="select"'
has out ' s="ab\\[x0]+cd" d->name=\(fault\)$'
has out ' s="x{512}"\.\.\. d->name="12345678"$'

# Each filter has its own field, to show what it passed.
traced text 'u:./text:main.show a=d->id if s == "ab"' 'u:./text:main.show b=d->id if d->name == ""' \
	'u:./text:main.show c=s if s ~ "ab*"' 'u:./text:main.show e=s if s ~ "*d" && s != "ab" && !(s ~ "x*")' \
	'u:./text:main.show f=s if s ~ "abc*"' 'u:./text:main.query g=q if q != "select"'
same "$(jq -c '.fields // empty' out | sort | paste -sd ' ')" \
	'{"a":3} {"b":2} {"c":"ab"} {"c":"ab\u0000cd"} {"e":"ab\u0000cd"}'
run ftctl count -f json u:./text:main.query --by q,d-\>name -- ./text
same "$(rows)" 'key:{q:select,d->name:orders},count:1'

run ftctl objtrace u:./text:main.query 'd->name' -- ./text
has out 'value:"orders"$'

# A recording keeps the lengths, and the kernel alone can test such a string.
run ftctl record -o text.dat --start 'u:./text:main.show if s == "ab"' 'u:./text:main.show d->name' -- ./text
run ftctl report text.dat
has out 'name="12345678"$'
lacks out 'name=(""|\(fault\))'

for program in names-legacy names-v0; do
	file=u:./$program
	traced $program "$file:names::add n label" "$file:names::open table->name table->owner title"
	same "$(events '[.fields[]]')" '[7,"total"] ["orders","root","hé"]'
	run ftctl count -f json -o counts "$file:names::"{Stack::put,Stack::height,width,twice} -- "./$program"
	same "$(jq -r '.key // empty | .event' counts | wc -l)" 4
	same "$(jq -r 'select(.key) | "\(.key.event[14:])=\(.count)"' counts | sort | paste -sd ' ')" \
		'Stack::height=2 Stack::put=3 twice=2 width=2'
	run ftctl trace -o trace --ustack "$file:names::ad*" -- "./$program"
	has trace '^ -> names::main$'
done
