$name(7) "ftctl $version"

# NAME

$name - $summary

# DESCRIPTION

$text

# SEE ALSO

$see
