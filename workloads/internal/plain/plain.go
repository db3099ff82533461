// Package plain turns a file's bytes into text: it unpacks gzip, follows a byte-order mark and cuts lines.
package plain

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxLineBytes = 1 << 20
	bufferBytes  = 1 << 16
)

// A Text is a file being read. Every error of its methods begins with the file's name.
type Text struct {
	name   string
	source *limitedReader
	reader *bufio.Reader
}

// Open starts to read r, of which it will take no more than maxBytes once unpacked.
func Open(name string, r io.Reader, maxBytes int64) (*Text, error) {
	buffered := bufio.NewReaderSize(r, bufferBytes)
	magic, err := buffered.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	r = buffered
	if string(magic) == "\x1f\x8b" {
		r, err = gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, explain(err))
		}
	}
	source := &limitedReader{r: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), limit: maxBytes}
	return &Text{name: name, source: source, reader: bufio.NewReaderSize(source, bufferBytes)}, nil
}

// Head returns the first few thousand bytes, and leaves them to be read.
func (t *Text) Head() []byte {
	head, _ := t.reader.Peek(4096) // Whoever reads on meets the error again.
	return head
}

// Bytes returns all of the file, which need not be text.
func (t *Text) Bytes() ([]byte, error) {
	content, err := io.ReadAll(t.reader)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.name, explain(err))
	}
	return content, nil
}

// Lines calls visit with each line and its number, counted from 1. The line is
// valid only during the call. An error of visit is returned as it is.
func (t *Text) Lines(visit func(number int, line []byte) error) error {
	scanner := bufio.NewScanner(t.reader)
	scanner.Buffer(make([]byte, bufferBytes), maxLineBytes)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		// After a failed read the last line is a fragment: report the failure, not the fragment.
		return splitLine(data, atEOF && errors.Is(t.source.err, io.EOF))
	})
	number := 1
	for ; scanner.Scan(); number++ {
		// Joined files have a mark at the start of each part, and DOS tools end a file with ^Z.
		line := bytes.TrimPrefix(scanner.Bytes(), []byte("\ufeff"))
		line = bytes.TrimSuffix(line, []byte{0x1a})
		if bytes.IndexByte(line, 0) >= 0 {
			const advice = "unpack a zip archive or any packing but gzip, and save a workbook as CSV in UTF-8"
			return fmt.Errorf("%s:%d: this is not text (it holds a NUL byte); %s", t.name, number, advice)
		}
		if err := visit(number, line); err != nil {
			return err
		}
	}
	if err := scanner.Err(); err != nil {
		return fmt.Errorf("%s:%d: %w", t.name, number, explain(err))
	}
	return nil
}

// splitLine ends a line at LF, CR LF or CR.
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

// limitedReader fails past its limit, and repeats its first error for ever.
type limitedReader struct {
	r           io.Reader
	read, limit int64
	err         error
}

func (l *limitedReader) Read(p []byte) (n int, _ error) {
	if l.err != nil {
		return 0, l.err
	}
	n, l.err = l.r.Read(p)
	l.read += int64(n)
	if l.read > l.limit {
		l.err = fmt.Errorf("the text is longer than the limit of %d MiB", l.limit>>20)
	}
	return n, l.err
}
