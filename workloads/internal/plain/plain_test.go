package plain

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// read takes a byte at a time, so that every line ending falls across two reads.
func read(text string, maxBytes int64) (lines []string, _ error) {
	opened, err := Open("log", iotest.OneByteReader(strings.NewReader(text)), maxBytes)
	if err != nil {
		return nil, err
	}
	err = opened.Text().Lines(func(_ int, line []byte) error {
		lines = append(lines, string(line))
		return nil
	})
	return lines, err
}

func TestWhatIsNoTextIsRefusedByCause(t *testing.T) {
	for text, want := range map[string]string{
		"a\nb\x00\n":                   "log:2: this is not text",
		"\x1f\x8b\x08":                 "truncated",
		strings.Repeat("line\n", 1000): "longer than the limit",
	} {
		if _, err := read(text, 1000); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.20q gives %v, want %s", text, err, want)
		}
	}
}

func FuzzLinesEndAsAPatternSays(f *testing.F) {
	f.Add("a\r\nb\rc\n\nd")
	f.Add("a\r\rb\r\n")
	ending, printable := regexp.MustCompile("\r\n|\r|\n"), regexp.MustCompile("^[ -~\r\n]*$")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := read(text, 1<<20)
		if !printable.MatchString(text) || text == "" {
			return
		}
		want := ending.Split(text, -1)
		if want[len(want)-1] == "" {
			want = want[:len(want)-1]
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q (%v), want %q", got, err, want)
		}
	})
}

func TestABufferNeedsLittleMoreMemoryThanItsText(t *testing.T) {
	const lines = 40_000
	line := []byte(strings.Repeat("x", 999))
	var buffer Buffer
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range lines {
		buffer.AddLine(line)
	}
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > lines*1250 {
		t.Errorf("%d bytes of text took %d", lines*1000, allocated)
	}
	if buffer.Take() != strings.Repeat(string(line)+"\n", lines) {
		t.Error("the text has changed")
	}
}
