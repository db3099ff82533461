package warehouse

import (
	"encoding/binary"
	"math"
	"os"

	"github.com/gridsweep/gridsweep/simcore"
)

// A seriesSpill is a temporary file of decoded series. For each run and metric it has the times, values and weights,
// each after its length, all as doubles. The zero value is empty.
type seriesSpill struct {
	file   *os.File
	size   int64
	failed bool
	buffer []byte
}

// A spillPlace is the bytes of one run. The zero value is no place.
type spillPlace struct{ offset, bytes int64 }

// add returns no place if the file cannot be written, which costs only time: the series are then decoded again.
func (s *seriesSpill) add(all []simcore.Series) spillPlace {
	if s.file == nil && !s.failed {
		s.create()
	}
	if s.failed {
		return spillPlace{}
	}
	s.buffer = s.buffer[:0]
	for _, series := range all {
		for _, numbers := range [][]float64{series.Time, series.Value, series.Weight} {
			s.buffer = binary.LittleEndian.AppendUint64(s.buffer, math.Float64bits(float64(len(numbers))))
			for _, x := range numbers {
				s.buffer = binary.LittleEndian.AppendUint64(s.buffer, math.Float64bits(x))
			}
		}
	}
	if _, err := s.file.Write(s.buffer); err != nil {
		s.failed = true
		return spillPlace{}
	}
	place := spillPlace{s.size, int64(len(s.buffer))}
	s.size += place.bytes
	return place
}

// create makes a file with no name, which goes with the process however that ends.
func (s *seriesSpill) create() {
	file, err := os.CreateTemp("", "gridsweep-series-")
	if err == nil {
		s.file = file
		err = os.Remove(file.Name())
	}
	s.failed = err != nil
}

func (s *seriesSpill) read(place spillPlace, metrics int) ([]simcore.Series, error) {
	// The buffer has held this run before, so it is large enough.
	raw := s.buffer[:place.bytes]
	if _, err := s.file.ReadAt(raw, place.offset); err != nil {
		return nil, err
	}
	numbers := make([]float64, len(raw)/8)
	for i := range numbers {
		numbers[i] = math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i:]))
	}
	next := func() []float64 {
		end := 1 + int(numbers[0])
		list := numbers[1:end:end]
		numbers = numbers[end:]
		return list
	}
	all := make([]simcore.Series, metrics)
	for m := range all {
		all[m] = simcore.Series{Time: next(), Value: next(), Weight: next()}
	}
	return all, nil
}

func (s *seriesSpill) close() {
	if s.file != nil {
		_ = s.file.Close() // Nothing in it is kept.
	}
	*s = seriesSpill{}
}
