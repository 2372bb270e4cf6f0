# shellcheck source=/dev/null
source "$TESTS/guest/cases/profile.sh"
