printf 'x\n%s\n' "$1" > out.csv
echo "{\"height\": [$1, $1], \"verdict\": \"fine\"}"
