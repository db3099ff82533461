package entry

import "fmt"

// Fields are one job's values as text, by name.
type Fields struct {
	// Text is empty for a value that the job lacks.
	Text func(name string) string
	// Failure is about the first value that could not be read.
	Failure error
}

// Read parses a value, and keeps the first failure.
func (f *Fields) Read(name string, parse func(string) (float64, error)) float64 {
	x, err := parse(f.Text(name))
	if err != nil && f.Failure == nil {
		f.Failure = fmt.Errorf("%s: %w", name, err)
	}
	return x
}
