package benchmarks

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"testing"
)

// optuna is a Python process that proposes points, with a line of JSON each way for every run.
type optuna struct {
	b      *testing.B
	input  io.Writer
	points *json.Decoder
}

func startOptuna(b *testing.B, python string) *optuna {
	b.Helper()
	process := exec.Command(python, "testdata/tpe.py")
	process.Stderr = os.Stderr
	input, inputErr := process.StdinPipe()
	output, outputErr := process.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, process.Start()); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		input.Close()
		_ = process.Wait() // It has given all that was asked.
	})
	return &optuna{b, input, json.NewDecoder(output)}
}

// exchange sends a message, and returns the point that answers it.
func (o *optuna) exchange(message any) (point []float64) {
	err := json.NewEncoder(o.input).Encode(message)
	if err == nil {
		err = o.points.Decode(&point)
	}
	if err != nil {
		o.b.Fatal("Optuna: ", err)
	}
	return point
}

func (o *optuna) optimise(choices []int, budget int, seed uint64, run func([]float64, int) float64) []float64 {
	point := o.exchange(map[string]any{"choices": choices, "budget": budget, "seed": seed >> 32})
	for range budget {
		point = o.exchange(run(point, 0))
	}
	return point
}
