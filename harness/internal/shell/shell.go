// Package shell writes users' text so that a POSIX shell takes it as text.
package shell

import "strings"

// Quote makes text one word, whatever it holds.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

const plainCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./=+-"

// Word is Quote for a command that people read. It leaves text as it is where a shell would.
func Word(text string) string {
	if text != "" && strings.Trim(text, plainCharacters) == "" {
		return text
	}
	return Quote(text)
}
