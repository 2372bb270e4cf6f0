# Random prototypes, by gcc and clang: no parameter is wrong, and nearly all are read.
# shellcheck source=tests/guest/prototypes.sh
source "$TESTS/guest/prototypes.sh"
prototypes_score "$PROGRAMS/prototypes"
