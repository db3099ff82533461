printf 'x\n%s\n' "$1" > out.csv
echo "{\"height\": [$1, $1], \"verdict\": \"fine\", \"odd\": $([ "$1" = 1 ] && echo NaN || echo Infinity), \"Δt\": 3}"
