# What the cases need to know of the board that they run on.
# shellcheck disable=SC2034
work=$PROGRAMS/workload
case $(uname -m) in
aarch64) arch=arm64 word=64 third='%x2 %w2 %r2' wrapper=__arm64_sys_ sleep_call=clock_nanosleep ;;
arm*) arch=armhf word=32 third='%r2' wrapper=sys_ sleep_call=clock_nanosleep_time32 ;;
riscv64) arch=riscv64 word=64 third='%a2 %x12' wrapper=__riscv_sys_ sleep_call=clock_nanosleep ;;
esac

# needs FEATURE COMMAND...: on a kernel without that feature of `ftctl doctor`, the command must be
# refused by its name, and the case ends.
needs() {
	kernel_has "$1" && return
	refuses "$1" "${@:2}"
	unsupported "it has no $1, and ftctl says so"
}
