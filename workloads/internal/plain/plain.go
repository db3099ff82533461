// Package plain turns a file's bytes into text: it unpacks gzip, decodes and cuts lines.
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
	headBytes    = 4096
)

// Decode takes r for UTF-8, unless a byte-order mark says that it is UTF-16. All text that users give passes through here.
// Other bytes stay as they are: they do no harm in a comment, and sacct's fixed width counts them.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// A File is open and unpacked. It can be read once, as Text or as Binary.
type File struct {
	name     string
	unpacked *bufio.Reader
	maxBytes int64
}

// Open starts to read r, of which it will take no more than maxBytes once unpacked.
func Open(name string, r io.Reader, maxBytes int64) (*File, error) {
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
	return &File{name: name, unpacked: bufio.NewReaderSize(r, bufferBytes), maxBytes: maxBytes}, nil
}

// Magic returns the first few bytes, and leaves them to be read.
func (f *File) Magic() []byte {
	magic, _ := f.unpacked.Peek(4) // Whoever reads on meets the error again.
	return magic
}

// Text is the file decoded.
func (f *File) Text() *Content { return f.content(Decode(f.unpacked)) }

// Binary is the file as it is.
func (f *File) Binary() *Content { return f.content(f.unpacked) }

func (f *File) content(r io.Reader) *Content {
	source := &limitedReader{r: r, limit: f.maxBytes}
	return &Content{name: f.name, source: source, reader: bufio.NewReaderSize(source, headBytes)}
}

// A Content is a file being read. Every error of its methods begins with the file's name.
type Content struct {
	name   string
	source *limitedReader
	reader *bufio.Reader
}

// Head returns the first few thousand bytes, and leaves them to be read.
func (c *Content) Head() []byte {
	head, _ := c.reader.Peek(headBytes) // Whoever reads on meets the error again.
	return head
}

// Bytes returns all of it.
func (c *Content) Bytes() ([]byte, error) {
	content, err := io.ReadAll(c.reader)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.name, explain(err))
	}
	return content, nil
}

// Lines calls visit with each line and its number, counted from 1. The line is
// valid only during the call. An error of visit is returned as it is.
func (c *Content) Lines(visit func(number int, line []byte) error) error {
	scanner := bufio.NewScanner(c.reader)
	scanner.Buffer(make([]byte, bufferBytes), maxLineBytes)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		// After a failed read the last line is a fragment: report the failure, not the fragment.
		return splitLine(data, atEOF && errors.Is(c.source.err, io.EOF))
	})
	number := 1
	for ; scanner.Scan(); number++ {
		line := scanner.Bytes()
		if bytes.IndexByte(line, 0) >= 0 {
			const advice = "unpack a zip archive or any packing but gzip, and save a workbook as CSV in UTF-8"
			return fmt.Errorf("%s:%d: this is not text (it holds a NUL byte); %s", c.name, number, advice)
		}
		if err := visit(number, line); err != nil {
			return err
		}
	}
	if err := scanner.Err(); err != nil {
		return fmt.Errorf("%s:%d: %w", c.name, number, explain(err))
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
