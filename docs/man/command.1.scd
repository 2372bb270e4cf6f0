$name(1) "ftctl $version"

# NAME

$name - $summary

# SYNOPSIS

$usage

# DESCRIPTION

$description

$text

# OPTIONS

$options

# EXAMPLES

$examples

# SEE ALSO

$see
