# Completion for ftctl in fish. ftctl gives the candidates, and fish quotes them.
function __ftctl_complete
    set -l program (commandline -opc | string replace -r '^~/' "$HOME/")[1]
    command -q -- $program; or set program ftctl
    set -l lines (command $program __complete fish (commandline -cp | string collect) 2>/dev/null)
    if test "$lines[1]" = files
        # A command that has no completions of its own gets files.
        complete -C "__ftctl_files "(commandline -ct)
    else if set -q lines[2]
        printf '%s\n' $lines[2..-1]
    end
end

complete -c ftctl -f -a '(__ftctl_complete)'
