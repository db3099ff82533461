package workloads

import (
	"io"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
)

// An endless reader repeats a text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestAnEndlessLogIsRefusedByTheLimitThatItPasses(t *testing.T) {
	for _, c := range []struct{ head, repeated, want string }{
		{"", "; Note: none\n", "limit of 1000000 comments and empty lines"},
		{"", "\n", "limit of 1000000 comments and empty lines"},
		{"submit,runtime,cpus\n", "0,1,1\n\n\n\n\n\n", "limit of 1000000 comments and empty lines"},
		{"submit,runtime,cpus\n", "0\n", "limit of 20000000 records"},
		{"", "x", "limit of 1 MiB"},
	} {
		log := io.MultiReader(strings.NewReader(c.head), &endless{text: strings.Repeat(c.repeated, 1000)})
		if _, err := Read("log", log, ReadOptions{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q for ever gives %v, want %s", c.repeated, err, c.want)
		}
	}
}

func TestRecordsNeverGetRoomPastTheLimit(t *testing.T) {
	for list := withRoom([]struct{}{}, 0); cap(list) != entry.MaxRecords; list = withRoom(list[:cap(list)], 0) {
		if cap(list) > entry.MaxRecords/4 {
			t.Fatalf("room for %d is one more step, whose memory is held beside that for the limit", cap(list))
		}
	}
}
