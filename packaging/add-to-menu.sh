#!/bin/sh
# Put the application in this folder in the desktop's menu, for this user.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$share/applications" "$share/icons/hicolor/scalable/apps"
cp "$here/vocalorg.svg" "$share/icons/hicolor/scalable/apps/"
{
    grep -v '^Exec=' "$here/vocalorg.desktop"
    printf 'Exec="%s/vocalorg" %%F\n' "$here"
} >"$share/applications/vocalorg.desktop"
echo "vocalorg is in the menu. Run this again if you move $here."
