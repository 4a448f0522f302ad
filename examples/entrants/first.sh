#!/bin/sh
# An entrant for any game: it plays the first move that a state lists.
# Each event is one line of JSON. A state lists moves only when it is our turn.
while read -r event; do
    case $event in
        *'"moves":["'*)
            moves=${event#*'"moves":["'}
            echo "MOVE ${moves%%'"'*}"
            ;;
    esac
done
