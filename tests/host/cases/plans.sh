# Plans each of tests/host/plans/commands against each description in tests/kernels, and compares
# what ftctl says with the saved plan. UPDATE=1 saves the new plans instead; review them by git diff.
[[ $(uname -m) == x86_64 ]] || unsupported "the descriptions are of x86-64"
# shellcheck source=tests/kernels/described.sh
source "$TESTS/kernels/described.sh"
saved=$TESTS/host/plans
kernels=(6.12 newest 6.1 5.10)

# plans_make KERNEL: in that folder, NAME.out and NAME.err of each command.
plans_make() (
	machine_make "$1" "$1"
	cd "$1" || exit
	eval "ftctl-described $(sed "s/\$/ ';'/" ../commands | paste -sd ' ')" || {
		grep -L '^exit' ./*.err | xargs -r tail -v -n 60
		exit 1
	}
	sed -i "s/_000[01]0000/_ID/g; s|sys/kernel/tracing|T|g; s|T/instances/ftctl_ID|I|g; s|$(pwd -P)|PWD|g" ./*.{out,err}
)

grep '^[a-z]' "$saved/commands" >commands
same "$(cut -d' ' -f1 commands | sort | uniq -d)" ''
for kernel in "${kernels[@]}"; do plans_make "$kernel"; done
"$saved/gather" commands new "${kernels[@]}"

if [[ ${UPDATE:-} ]]; then
	rm -f "$saved"/*.plan
	cp new/*.plan "$saved"
fi
diff -ru -x commands -x gather "$saved" new >differences || {
	head -n 60 differences
	fail "$(grep -Ec '^(diff|Only) ' differences) plans differ; if that is meant: UPDATE=1 ./dev test plans"
}
