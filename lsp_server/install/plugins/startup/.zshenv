# Bash reads this through BASH_ENV, and zsh through ZDOTDIR. The shell becomes the wrapper, which runs its command.
set -- "$AGENT_MODES_WRAPPER"
unset AGENT_MODES_WRAPPER BASH_ENV ZDOTDIR
eval "exec $1"
exit 125
