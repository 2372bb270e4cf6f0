# Completion where there is no tracefs, and in the real shells.
# shellcheck source=/dev/null
source "$TESTS/typing.sh"
cp "$PROGRAMS"/{app,objects,shapes} "$TESTS/host/data/first.dat" .
mkdir 'zq dir' evil
cp app 'zq dir/a:b'

offers 'tr' 'trace|trigger'
offers 'help usdt ' 'add|list'
offers '--color never probe e' enable
offers 'stream -f ' 'chrome|json|text'
offers 'trace -afj' -afjson
offers 'run --tools o' opensnoop
offers 'trace k' 'k:|kr:'
offers 'usdt add app ' test_app:test_probe
offers 'trace u:./shapes:geo::' 'u:./shapes:geo::Square::area|u:./shapes:geo::grow'
offers 'trace u:./objects:job_s' u:./objects:job_submit
offers "trace 'u:./objects:job_run " "$(printf 'u:./objects:job_run %s\n' amount cgroup comm job pid uid | paste -sd '|')"
offers "trace 'u:./objects:job_run amount:x1" 'u:./objects:job_run amount:x16'
offers "trace 'u:./objects:job_run if amount > 1 && job->st" 'u:./objects:job_run if amount > 1 && job->state'
offers "trace 'u:./objects:job_run if amount != " ''
offers "trace 'u:$PROGRAMS/matrix/gcc-O0-bfd-pie:handle if req->colour == G" \
	"u:$PROGRAMS/matrix/gcc-O0-bfd-pie:handle if req->colour == GREEN"
offers "objtrace usdt:./objects:submit '((struct job *)arg2)->i" '((struct job *)arg2)->id'
offers "objtrace 'u:./objects:job_run boss=job->owner' 'boss->" 'boss->name'
offers 'count u:./objects:job_run --by comm,am' comm,amount
offers 'probe add u:./objects:job_run job am' amount
[[ "|$(offered "trace -p $$")|" == *"|$$|"* ]] || fail "it does not offer this shell's pid"
for line in 'trace k:vfs_' "trace 'sched:sched_switch " 'probe rm ' 'trigger rm a ' 'on --instance '; do
	offers "$line" ''
done

# What it offers is what the commands take.
run ftctl latency --help
options=$(grep -Eo '^  (-.,|   ) --[a-z-]+' out | cut -c 7- | LC_ALL=C sort | paste -sd '|')
[[ $options == *--over* ]] || fail "the help shows only: $options"
offers 'latency --' "$options"
exits 1 ftctl trigger add a:b zzzz
kinds=$(sed -n 's/, /\n/g; s/.*the triggers are //p' err | LC_ALL=C sort | paste -sd '|')
[[ $kinds == *traceon* ]] || fail "the hint names only: $kinds"
offers 'trigger add a:b ' "$kinds"
offers 'report first.dat u' 'uprobe:handle|usdt:values:twice'
offers "report first.dat 'u:handle if req->c" 'u:handle if req->colour'
offers 'count --input first.dat sched_switch --by cpu,next_c' cpu,next_comm

# Names stay text.
name='x$(touch pwned)`touch pwned`;"!a"'\''\ {a,b}>c'
cp app "evil/$name"
cp app evil/$'y\033[2J\nz'
objcopy --redefine-sym 'main=odd`>pwned`' app odd
offers 'trace u:evil/y' ''

typing 'objt⇥--cha⇥x' 'objtrace|--changes|x'
typing 'probe en⇥' 'probe|enable'
typing 'report --format=chr⇥fir⇥' 'report|--format=chrome|first.dat'
typing 'report --output=fir⇥' 'report|--output=first.dat'
typing 'trace usd⇥./ap⇥te⇥-- objdum⇥' 'trace|usdt:./app:test_app:test_probe|--|objdump'
typing 'trace u:zq⇥a⇥mai⇥' 'trace|u:zq dir/a:b:main'
typing "trace 'u:./obj⇥job_run job->own⇥->n⇥x" 'trace|u:./objects:job_run job->owner->name|x'
typing 'trace "u:./objects:job_run am⇥x' 'trace|u:./objects:job_run amount|x'
typing 'hist u:./objects:job_run job-\>st⇥' 'hist|u:./objects:job_run|job->state'
typing 'trace u:./odd:od⇥' 'trace|u:./odd:odd`>pwned`'
for quote in '' "'" '"'; do
	typing "trace ${quote}u:evil/x⇥mai⇥" "trace|u:evil/$name:main"
done
typing_check bash
# To look past sudo, bash needs bash-completion, and fish a program of that name.
mkdir stubs
ln -s /bin/true stubs/sudo
PATH+=:$PWD/stubs
typing_line 'sudo ftctl objt⇥--cha⇥x' 'sudo|ftctl|objtrace|--changes|x'
typing_line 'sudo -u root ftctl report --output=fir⇥' 'sudo|-u|root|ftctl|report|--output=first.dat'
typing_line "sudo ftctl trace 'u:./obj⇥job_run job->own⇥->n⇥x" 'sudo|ftctl|trace|u:./objects:job_run job->owner->name|x'
typing_check bash 'source /usr/share/bash-completion/bash_completion'
typing_check zsh
typing_check fish
[[ ! -e pwned ]] || fail 'a shell ran a name'
