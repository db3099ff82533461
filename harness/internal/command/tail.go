package command

import (
	"bytes"
	"fmt"
	"strings"
)

// A tail keeps the end of what is written to it.
type tail struct {
	limit int
	kept  []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*t.limit {
		t.kept = append(t.kept[:0], t.bytes()...)
	}
	return len(p), nil
}

func (t *tail) bytes() []byte { return t.kept[max(0, len(t.kept)-t.limit):] }

// lastLine passes over blank lines. A progress meter ends its lines with a carriage return.
func (t *tail) lastLine() []byte {
	text := bytes.TrimSpace(t.bytes())
	return text[bytes.LastIndexAny(text, "\r\n")+1:]
}

// explain adds the end of a program's error output, if it printed any, to the error with which it failed.
func (t *tail) explain(err error) error {
	complaint := strings.ToValidUTF8(string(bytes.TrimSpace(t.bytes())), "?")
	if complaint == "" {
		return err
	}
	// The error's first line is all that run prints, and the last line of a traceback names the cause.
	lastLine := complaint[strings.LastIndexByte(complaint, '\n')+1:]
	return fmt.Errorf("%w: %s\nThe end of its error output:\n%s", err, lastLine, complaint)
}
