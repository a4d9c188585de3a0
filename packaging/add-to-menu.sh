#!/bin/sh
# Adds texview to this user's application menu.
# Usage: add-to-menu.sh [PROGRAM]   The default is the texview beside this script.
set -eu
here=$(dirname "$0")
program=$(realpath -sm "${1:-$here/texview}")
if [ ! -f "$program" ] || [ ! -x "$program" ]; then
    echo "There is no program at $program. Give its path, as in: $0 .venv/bin/texview" >&2
    exit 2
fi
icon=$here/icon.svg
[ -f "$icon" ] || icon=$here/../resources/icon.svg

data=${XDG_DATA_HOME:-$HOME/.local/share}
install -Dm644 "$icon" "$data/icons/hicolor/scalable/apps/texview.svg"
mkdir -p "$data/applications"
# An Exec line is unescaped twice: as a string, and then as a command.
quoted=$(printf '%s' "$program" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
{
    grep -v '^Exec=' "$here/texview.desktop"
    printf 'Exec="%s" %%F\n' "$quoted"
} >"$data/applications/texview.desktop"
echo "Added $data/applications/texview.desktop"
