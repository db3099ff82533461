package main

import (
	_ "embed" // the script
	"encoding/json"
	"io"
	"log"
	"os"
	"os/exec"
)

//go:embed tpe.py
var tpeScript string

// optuna is a Python process that proposes points, with a line of JSON each way for every run.
type optuna struct {
	process *exec.Cmd
	input   io.WriteCloser
	points  *json.Decoder
}

func startOptuna(python string) (*optuna, error) {
	process := exec.Command(python, "-c", tpeScript)
	process.Stderr = os.Stderr
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &optuna{process, input, json.NewDecoder(output)}, process.Start()
}

func (o *optuna) stop() {
	o.input.Close()
	_ = o.process.Wait() // It has given all that was asked.
}

// exchange sends a message, and returns the point that answers it.
func (o *optuna) exchange(message any) (point []float64) {
	err := json.NewEncoder(o.input).Encode(message)
	if err == nil {
		err = o.points.Decode(&point)
	}
	if err != nil {
		log.Fatal("Optuna: ", err)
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
