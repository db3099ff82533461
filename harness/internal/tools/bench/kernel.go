package main

import (
	_ "embed" // the C++ side
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gridsweep/gridsweep/simcore"
)

// The hold model: take the next of 1,000 events, and schedule it again after an
// exponential delay. Both sides draw their delays beforehand, and order ties by age.
const (
	pending = 1000
	delays  = 1 << 20
	holds   = 20_000_000
)

//go:embed testdata/hold.cpp
var holdInCpp []byte

func (b *bench) kernel() error {
	source, binary := filepath.Join(b.scratch, "hold.cpp"), filepath.Join(b.scratch, "hold")
	if err := os.WriteFile(source, holdInCpp, 0o666); err != nil {
		return err
	}
	if _, err := measure("c++", "-O2", "-o", binary, source); err != nil {
		return err
	}
	theirs, err := best(3, func() (cost, error) {
		c, err := measure(binary)
		if err == nil {
			c.wall, err = strconv.ParseFloat(strings.TrimSpace(c.output), 64)
		}
		return c, err
	})
	if err != nil {
		return err
	}
	hold := newHoldModel()
	ours, _ := best(3, func() (cost, error) {
		start := time.Now()
		hold(holds)
		return cost{wall: time.Since(start).Seconds()}, nil
	})
	b.row("Event kernel, hold model with 1,000 pending", "%.1f million events a second against %.1f; %.0f allocations",
		holds/ours.wall/1e6, holds/theirs.wall/1e6, testing.AllocsPerRun(1, func() { hold(delays) }))
	return nil
}

func newHoldModel() (hold func(times int)) {
	rng, delay := rand.New(rand.NewPCG(1, 2)), new([delays]float64)
	for i := range delay {
		delay[i] = rng.ExpFloat64()
	}
	var events simcore.Events[int32]
	for i := range pending {
		events.After(delay[i], int32(i))
	}
	return func(times int) {
		for i := range uint(times) {
			id, _ := events.Next()
			events.After(delay[i%delays], id)
		}
	}
}
