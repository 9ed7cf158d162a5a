#!/bin/sh
# Puts Nagori in the applications menu. Run it again after moving this folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
menu=${XDG_DATA_HOME:-$HOME/.local/share}/applications

# A desktop entry unescapes Exec twice: as a string, and then as a command line.
program=$(printf '%s' "$here/nagori" | sed -e 's/[\\"`$]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
icon=$(printf '%s' "$here/nagori.png" | sed 's/\\/\\\\/g')

mkdir -p "$menu"
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/nagori.desktop"
    printf 'Exec="%s"\nIcon=%s\n' "$program" "$icon"
} >"$menu/nagori.desktop"
echo "Nagori is in the applications menu."
