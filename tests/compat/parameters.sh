# The large run of random prototypes, which `./dev compat parameters` has built in $PROGRAMS/seeds.
# shellcheck source=tests/guest/prototypes.sh
source "$TESTS/guest/prototypes.sh"
prototypes_score "$PROGRAMS"/seeds/*
((counted >= 2000)) || fail "only $counted parameters"
