#!/bin/sh
[ "$1" = 2 ] && { echo "level 2 is too high" >&2; exit 3; }
echo "{\"height\": $1.5, \"path\": [1, 2, 4]}"
