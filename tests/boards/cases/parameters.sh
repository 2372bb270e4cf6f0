# Random prototypes, by gcc and clang: no parameter is wrong, and nearly all are read. On armhf,
# clang's DWARF lacks half of them in optimised code.
# shellcheck source=tests/boards/board.sh
source "$TESTS/boards/board.sh"
# shellcheck source=tests/guest/prototypes.sh
source "$TESTS/guest/prototypes.sh"
[[ $arch != armhf ]] || export PERCENT=80
prototypes_score "$PROGRAMS/prototypes"
