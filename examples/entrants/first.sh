#!/bin/sh
# An entrant for any game: the first move that a state lists.
while read -r event; do
    case $event in
        *'"moves":["'*)
            moves=${event#*'"moves":["'}
            echo "MOVE ${moves%%'"'*}"
            ;;
    esac
done
