$name(1) "ftctl $version"

# NAME

$name - a group of commands

# SYNOPSIS

$usage

# COMMANDS

$commands

# EXAMPLES

$examples

# SEE ALSO

$see
