# Completion for fish. The command itself says what fits, so this file never goes out of date.
function __tactful_complete
    set -l word (commandline -ct)
    set -l lines (tactful completion fish -- (commandline -opc)[2..-1] "$word" 2>/dev/null)
    switch "$lines[1]"
        case files
            __fish_complete_path "$word"
        case folders
            __fish_complete_directories "$word"
        case '*'
            string join \n -- $lines[2..-1]
    end
end
complete -c tactful --no-files --keep-order --arguments '(__tactful_complete)'
