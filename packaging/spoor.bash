# Completion for bash. The candidates come from the command's own tables; with none, files do.
_spoor() {
    mapfile -t COMPREPLY < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null |
        cut -f 1 | uniq)
}
complete -o default -F _spoor spoor
