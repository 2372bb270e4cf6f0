# For host cases that run ftctl on a described kernel. The programs for that are built with the unit tests.
PATH=$(dirname "$(command -v ftctl)")/../tests/unit:$PATH

# machine_make KERNEL FOLDER: the root of a machine with that kernel, the saved programs, and a
# process 4242 of two threads that runs ./values.
machine_make() {
	local process=$2/proc/4242
	cp -r "$TESTS/kernels/$1" "$2"
	cp "$TESTS"/kernels/programs/* "$2"
	mkdir -p "$process"/task/{4242,4243} "$process/map_files"
	printf 'Name:\tvalues\nTgid:\t4242\n' >"$process/status"
	echo '555555555000-555555556000 r-xp 00001000 fe:00 12 /usr/bin/values' >"$process/maps"
	ln -s ../../../values "$process/map_files/555555555000-555555556000"
	ln -s 4242 "$2/proc/4243"
}

# described WORD...: ftctl on the machine whose root is the current folder.
described() {
	local status
	ftctl-described last "$@" ';'
	status=$(tail -n 1 last.err)
	cat last.out
	head -n -1 last.err >&2
	return "${status#exit }"
}
