# The processors that ftctl is built for.

# processor_choose NAME: sets $triplet, which starts the names of its compilers, and $system, which
# is for packaging/unpack. Debian 12 has a compiler for riscv64, but no libraries.
# shellcheck disable=SC2034
processor_choose() {
	case $1 in
	x86-64) triplet=x86_64-linux-gnu system=amd64 ;;
	arm64) triplet=aarch64-linux-gnu system=arm64 ;;
	armhf) triplet=arm-linux-gnueabihf system=armhf ;;
	riscv64) triplet=riscv64-linux-gnu system=riscv64/trixie ;;
	*) echo "ftctl is not built for $1." >&2 && exit 2 ;;
	esac
}
