#compdef spoor
# The candidates come from the command's own tables; with none, files do.
local -a candidates
candidates=(${(f)"$($words[1] --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
candidates=(${${(u)candidates%$'\t'}/$'\t'/:})
if (($#candidates)); then
    _describe spoor candidates
else
    _files
fi
