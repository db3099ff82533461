package warehouse

import (
	"encoding/binary"
	"io"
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
			// Doubles have a fixed size, so these cannot fail.
			s.buffer, _ = binary.Append(s.buffer, binary.NativeEndian, float64(len(numbers)))
			s.buffer, _ = binary.Append(s.buffer, binary.NativeEndian, numbers)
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
	numbers := make([]float64, place.bytes/8)
	if err := binary.Read(io.NewSectionReader(s.file, place.offset, place.bytes), binary.NativeEndian, numbers); err != nil {
		return nil, err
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
}
