package command

import (
	"strings"

	"github.com/gridsweep/gridsweep/workloads/lazy"
)

const seedName = "seed"

// placeholder matches {name}, and {{name}}, which stands for that text itself. Other braces mean nothing.
var placeholder = lazy.Regexp(`\{\{[A-Za-z]\w*\}\}|\{[A-Za-z]\w*\}`)

// Placeholders lists the names in braces, seed among them.
func Placeholders(templates []string) (names []string) {
	for _, template := range templates {
		for _, match := range placeholder().FindAllString(template, -1) {
			if !strings.HasPrefix(match, "{{") {
				names = append(names, strings.Trim(match, "{}"))
			}
		}
	}
	return names
}

// seedMark holds the seed's place in an argument. No text of a user's can, since arguments cannot hold a NUL.
const seedMark = "\x00"

// Expand fills a template in one pass, so a value that holds braces stays as it is.
func Expand(template string, value func(name string) string) string {
	return placeholder().ReplaceAllStringFunc(template, func(match string) string {
		switch name := match[1 : len(match)-1]; {
		case name[0] == '{':
			return name
		case name == seedName:
			return seedMark
		default:
			return value(name)
		}
	})
}
