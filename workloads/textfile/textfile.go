// Package textfile reads text as people save it: plain or gzipped, UTF-8 or
// UTF-16, with or without a byte-order mark, and with any line ending.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxLineBytes = 1 << 20

// ReadAll returns the text that Lines would pass on, with "\n" after each line.
func ReadAll(name string, r io.Reader, maxBytes int64) (string, error) {
	var text strings.Builder
	err := Lines(name, r, maxBytes, func(_ int, line []byte) error {
		text.Write(line)
		return text.WriteByte('\n')
	})
	return text.String(), err
}

// Lines calls visit with each line of r and its number, counted from 1. The
// line is valid only during the call. Text longer than maxBytes once unpacked,
// or a line longer than 1 MiB, is refused. Every error, those of visit too,
// begins with name and the line.
func Lines(name string, r io.Reader, maxBytes int64, visit func(number int, line []byte) error) error {
	text, err := decode(r)
	if err != nil {
		return fmt.Errorf("%s: %w", name, explain(err))
	}
	source := &limitedReader{r: text, limit: maxBytes}
	scanner := bufio.NewScanner(source)
	scanner.Buffer(make([]byte, 1<<16), maxLineBytes)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		// After a failed read the last line is a fragment: report the failure, not the fragment.
		return splitLine(data, atEOF && !source.failed)
	})
	number := 1
	for ; scanner.Scan(); number++ {
		// Joined files have a mark at the start of each part, and DOS tools end a file with ^Z.
		line := bytes.TrimSuffix(bytes.TrimPrefix(scanner.Bytes(), []byte("\ufeff")), []byte{0x1a})
		if bytes.IndexByte(line, 0) >= 0 {
			return fmt.Errorf("%s:%d: this is not text (it holds a NUL byte); save it as UTF-8", name, number)
		}
		if err := visit(number, line); err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	if err := scanner.Err(); err != nil {
		return fmt.Errorf("%s:%d: %w", name, number, explain(err))
	}
	return nil
}

func splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexByte(data, '\n')
	if end < 0 {
		end = len(data)
	}
	if cr := bytes.IndexByte(data[:end], '\r'); cr >= 0 && cr+1 < end {
		return cr + 1, data[:cr], nil
	}
	if end == len(data) && (!atEOF || end == 0) {
		return 0, nil, nil
	}
	return min(end+1, len(data)), bytes.TrimSuffix(data[:end], []byte{'\r'}), nil
}

var otherPackings = []struct{ magic, advice string }{
	{"PK\x03\x04", "a zip archive or a workbook; unpack it or save it as plain text"},
	{"BZh9", "packed with bzip2; unpack it or use gzip"},
	{"\xfd7zXZ", "packed with xz; unpack it or use gzip"},
	{"\x28\xb5\x2f\xfd", "packed with zstd; unpack it or use gzip"},
}

func decode(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, 1<<16)
	head, err := buffered.Peek(5)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
		buffered = bufio.NewReader(unpacked)
		if head, err = buffered.Peek(5); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	for _, packing := range otherPackings {
		if bytes.HasPrefix(head, []byte(packing.magic)) {
			return nil, fmt.Errorf("this is %s", packing.advice)
		}
	}
	if bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop)), nil
	}
	return buffered, nil
}

func explain(err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the gzip file is truncated; copy or download it again")
	case errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader):
		return fmt.Errorf("the gzip file is damaged (%w)", err)
	case errors.Is(err, bufio.ErrTooLong):
		return errors.New("the line is longer than the limit of 1 MiB")
	}
	return err
}

// limitedReader fails past its limit, and remembers whether any read failed.
type limitedReader struct {
	r           io.Reader
	read, limit int64
	failed      bool
}

func (l *limitedReader) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if l.read += int64(n); l.read > l.limit {
		err = fmt.Errorf("the text is longer than the limit of %d MiB", l.limit>>20)
	}
	l.failed = err != nil && !errors.Is(err, io.EOF)
	return n, err
}
