# Libraries, versions, IFUNCs, C++ and Go, and what is refused.
addresses_randomise
values=$PROGRAMS/matrix/gcc-O2-bfd-pie
run ftctl trace -f json -o trace 'u:libc:strtol arg1:string arg3:s32' ur:libc:strtol -- "$values" 77 a
mv trace out
same "$(events .fields)" '{"arg1":"77","arg3":0} {"retval":77}'
run ftctl trace -o trace 'u:libc:strlen s=arg1:string if s == "a-needle"' -- /bin/echo a-needle
has err 'strlen is an IFUNC'
has trace ' s="a-needle"$'
refuses 'libc\.so\.6' ftctl trace "u:$values:strtol"
run ftctl trace -o trace 'u:bash:shell_execve arg1:string' -- bash -c '/bin/true; :'
has trace 'arg1="/bin/true"$'

shapes=$PROGRAMS/shapes
run ftctl trace -f json "u:$shapes:geo::Square::area this->side scale" "u:$shapes:geo::grow by" \
	"u:$shapes:geo::grow(long, int) again" "ur:$shapes:_ZNK3geo6Square4areaEi" -- "$shapes" -6
has err 'exception'
same "$(jq -c 'select(.fields) | [.event, .fields[]]' out | sort | paste -sd ' ')" \
	'["uprobe:geo::Square::area",-6,2] ["uprobe:geo::grow",-5] ["uprobe:geo::grow",-6] ["uprobe:geo::grow(long, int)",7] ["uretprobe:geo::Square::area",72]'

gopher=$PROGRAMS/gopher
run ftctl trace -f json "u:$gopher:main.(*Counter).Add arg2:s64 arg3:s64 c->total amount" -- "$gopher" -9
same "$(events '[.fields[]]' | cut -d' ' -f1)" '[-9,2,100,-9]'
refuses 'Go program' ftctl trace "ur:$gopher:main.(*Counter).Add"

address=0x$(nm "$PROGRAMS/matrix/gcc-O0-bfd-fixed" | awk '$3 == "handle" {print $1}')
cp "$PROGRAMS/matrix/gcc-O0-bfd-fixed" fixed
run ftctl trace -o trace "u:./fixed:$address scale" -- ./fixed 1 a
has trace ' scale=3$'
refuses 'not known to start an instruction' ftctl trace u:./fixed:handle+2
run ftctl trace -o trace --force 'u:./fixed:handle+1 %esi' -- ./fixed 1 a
has trace ' %esi=3$'
run ftctl trace -d 10ms "p ./fixed:$((address - 0x400000 + 2))"
has err 'not known to start an instruction'
