package report

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func capitalised(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if first > unicode.MaxASCII {
		return text // A Greek letter is a symbol.
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// screenWidth is the columns that text for a terminal keeps within.
const screenWidth = 100

// Folded breaks text at spaces to fit a terminal, and puts indent before each further line.
func Folded(text, indent string) string {
	var folded strings.Builder
	used := 0
	for i, word := range strings.Split(text, " ") {
		length := utf8.RuneCountInString(word)
		switch {
		case i == 0:
		case used+1+length > screenWidth && used > len(indent):
			folded.WriteString("\n" + indent)
			used = len(indent)
		default:
			folded.WriteByte(' ')
			used++
		}
		folded.WriteString(word)
		used += length
	}
	return folded.String()
}
