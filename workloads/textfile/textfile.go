// Package textfile reads text as people save it: plain or gzipped, UTF-8 or
// UTF-16, with or without a byte-order mark, and with any line ending.
package textfile

import (
	"fmt"
	"io"

	"github.com/gridsweep/gridsweep/workloads/internal/plain"
)

// Decode is for text that is no file. It takes r for UTF-8, unless a byte-order mark says that it is UTF-16.
func Decode(r io.Reader) io.Reader { return plain.Decode(r) }

// ReadAll returns the text that Lines would pass on, with "\n" after each line.
func ReadAll(name string, r io.Reader, maxBytes int64) (string, error) {
	var text plain.Buffer
	err := Lines(name, r, maxBytes, func(_ int, line []byte) error {
		text.AddLine(line)
		return nil
	})
	if err != nil {
		return "", err
	}
	return text.Take(), nil
}

// Lines calls visit with each line of r and its number, counted from 1. The
// line is valid only during the call. Text longer than maxBytes once unpacked,
// or a line longer than 1 MiB, is refused. Every error, those of visit too,
// begins with name and the line.
func Lines(name string, r io.Reader, maxBytes int64, visit func(number int, line []byte) error) error {
	file, err := plain.Open(name, r, maxBytes)
	if err != nil {
		return err
	}
	return file.Text().Lines(func(number int, line []byte) error {
		if err := visit(number, line); err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
		return nil
	})
}
