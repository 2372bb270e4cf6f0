# Completion for ftctl in bash. ftctl splits the line and quotes the candidates itself, since
# bash's own words break at colons. Nothing that it prints is evaluated.
_ftctl() {
	local program=${1/#\~\//$HOME/} lines
	type -P -- "$program" >/dev/null || program=ftctl
	mapfile -t lines < <("$program" __complete bash "${COMP_LINE:0:COMP_POINT}" "$COMP_WORDBREAKS" 2>/dev/null)
	COMPREPLY=("${lines[@]:1}")
	case ${lines[0]-} in
	files) compopt -o default ;;
	open) compopt -o nospace ;;
	esac
	# 63 is '?': the candidates are only listed.
	if ((${COMP_TYPE:-0} == 63)); then
		COMPREPLY=("${COMPREPLY[@]#*$'\t'}")
	else
		COMPREPLY=("${COMPREPLY[@]%$'\t'*}")
	fi
}
complete -F _ftctl ftctl
