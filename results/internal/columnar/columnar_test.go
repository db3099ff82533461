package columnar

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func randomLists(rng *rand.Rand, rows, longest int) Table {
	column := &Column{Field: Field{"lists", Doubles}}
	for range rows {
		list := make([]float64, rng.IntN(longest+1))
		for i := range list {
			list[i] = rng.NormFloat64()
			if rng.IntN(5) == 0 {
				list[i] = math.NaN()
			}
		}
		column.Lists = append(column.Lists, list)
	}
	return Table{column}
}

func written(tb testing.TB, table Table) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "table.parquet")
	if _, err := WriteFile(path, table.Fields(), func(write func(Table) error) error { return write(table) }); err != nil {
		tb.Fatal(err)
	}
	return path
}

// The last size fills several pages.
func TestListsComeBackAsTheyWereWritten(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][2]int{{1, 0}, {1, 1}, {50, 2}, {50, 30}, {40, 20_000}} {
		want := randomLists(rng, size[0], size[1])
		got, err := ReadFile(written(t, want))
		if err != nil || !equal(got, want) {
			t.Errorf("%d lists of up to %d numbers differ: %v", size[0], size[1], err)
		}
	}
}

// Files of the first release have no checksum, so the reader itself must stand any byte.
func TestNoFlippedBitMakesTheReaderPanic(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	path := written(t, randomLists(rng, 5, 4))
	sound, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	refused := 0
	for i := range sound {
		flipped := append([]byte(nil), sound...)
		flipped[i] ^= 1 << rng.IntN(8)
		if err := os.WriteFile(path, flipped, 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadFile(path); err != nil {
			refused++
		}
	}
	if refused == 0 {
		t.Error("no damaged file was refused")
	}
}

func BenchmarkLists(b *testing.B) {
	table := randomLists(rand.New(rand.NewPCG(1, 2)), 320, 400)
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			written(b, table)
		}
	})
	b.Run("read", func(b *testing.B) {
		path := written(b, table)
		for b.Loop() {
			if _, err := ReadFile(path); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// equal reports whether two tables have the same columns and cells.
func equal(a, b Table) bool {
	sameNumbers := func(a, b []float64) bool { return slices.Compare(a, b) == 0 } // Compare takes two NaNs as equal.
	return slices.EqualFunc(a, b, func(a, b *Column) bool {
		return a.Field == b.Field && sameNumbers(a.Numbers, b.Numbers) &&
			slices.Equal(a.Texts, b.Texts) && slices.EqualFunc(a.Lists, b.Lists, sameNumbers)
	})
}
