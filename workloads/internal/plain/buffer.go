package plain

import "strings"

const pieceBytes = 1 << 20

// A Buffer collects lines in pieces. One growing array would leave several times their size
// behind in copies, and run out of memory before a text past its limit was refused.
type Buffer struct {
	full []string
	last []byte
}

// AddLine appends a line and "\n".
func (b *Buffer) AddLine(line []byte) {
	b.last = append(b.last, line...)
	b.last = append(b.last, '\n')
	if len(b.last) >= pieceBytes {
		b.full = append(b.full, string(b.last))
		b.last = b.last[:0]
	}
}

// Take returns all the text, and empties the buffer.
func (b *Buffer) Take() string {
	text := strings.Join(append(b.full, string(b.last)), "")
	*b = Buffer{}
	return text
}
