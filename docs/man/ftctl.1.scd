ftctl(1) "ftctl $version"

# NAME

ftctl - trace Linux through tracefs alone

# SYNOPSIS

$usage++
*ftctl* *--help* | *--version*

# DESCRIPTION

*ftctl* shows what the kernel and programs are doing, with no eBPF, kernel module or compiler. It
places kprobes, uprobes and USDT probes with typed arguments, and prints, counts or records their
events. It also follows one object from function to function, and runs bpftrace scripts.

Tracing needs root and a mounted tracefs. *ftctl doctor* says what a machine lacks.

# COMMANDS

$commands

# CAPTURES

@include commands.md#Captures

# STATE THAT STAYS

@include commands.md#State that stays

# COLOUR

@include commands.md#Colour

# COMPLETION

@include commands.md#Completion

# ENVIRONMENT

@include commands.md#Environment

# EXIT STATUS

@include commands.md#Exit status

# EXAMPLES

$examples

# SEE ALSO

*ftctl-probes*(7) for the grammar of a probe, *ftctl-scripts*(7) for the script language,
*ftctl-names*(7), *ftctl-tasks*(7), *ftctl-summing*(7), *ftctl-stacks*(7), *ftctl-output*(7), *ftctl-safety*(7),
*trace-cmd*(1), *bpftrace*(8)
