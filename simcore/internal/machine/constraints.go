package machine

import (
	"slices"
	"strings"
)

// meets reports whether features satisfy one of Slurm's constraints, such as "ib&(a100|v100)". As in Slurm, & and |
// are taken from left to right. Where counts ask for several kinds of node, as in "[a*2&b*4]", any of them will do.
func meets(features []string, constraints string) bool {
	type level struct{ value, isOr bool }
	levels := []level{{value: true}}
	combine := func(operand bool) {
		top := &levels[len(levels)-1]
		if top.isOr {
			top.value = top.value || operand
		} else {
			top.value = top.value && operand
		}
	}
	hasCounts := strings.Contains(constraints, "*")
	for rest := constraints + ")"; rest != ""; {
		end := strings.IndexAny(rest, "&,|()[]")
		name, _, _ := strings.Cut(strings.TrimSpace(rest[:end]), "*")
		if name != "" && name != "null" {
			combine(slices.Contains(features, name))
		}
		switch mark := rest[end]; mark {
		case '(', '[':
			levels = append(levels, level{value: true})
		case ')', ']':
			if inner := len(levels) - 1; inner > 0 {
				value := levels[inner].value
				levels = levels[:inner]
				combine(value)
			}
		default:
			levels[len(levels)-1].isOr = mark == '|' || hasCounts
		}
		rest = rest[end+1:]
	}
	return levels[0].value
}
