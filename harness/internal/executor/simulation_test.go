package executor

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
)

var seeds = flag.Uint64("seeds", 60, "how many faulty clusters to simulate")

// A chaos brings faults upon a world, by one seed.
type chaos struct {
	*world
	rng *rand.Rand
}

func (c chaos) once(inSeconds int) bool { return c.rng.IntN(inSeconds) == 0 }

func (c chaos) harmJobs() {
	for _, j := range c.jobs {
		switch {
		case j.Pending() && c.once(400):
			j.Reason = "launch failed requeued held"
		case !j.holdsNode() || j.process == nil:
		case c.once(150):
			c.crash(j, "NODE_FAIL")
		case c.once(140):
			c.requeue(j, "")
		case c.once(160):
			c.terminate(j, "PREEMPTED")
		case c.once(200):
			c.cutOff(j, 1+c.rng.IntN(200))
		}
	}
}

func (c chaos) harmController() {
	if c.once(60) {
		c.mute = c.once(3)
	}
	if c.once(60) {
		c.submitLimit = c.rng.IntN(6)
	}
	// A refusal before any task has run ends the sweep, as it should.
	everRan := slices.ContainsFunc(c.state.Tasks, func(t sweep.Task) bool { return !t.Started.IsZero() })
	if c.once(40) && everRan {
		c.refusal = []string{"", "", "Socket timed out on send/recv operation"}[c.rng.IntN(3)]
		c.timeOut = func() bool { return c.once(8) }
	}
}

func (c chaos) harmExecutors() {
	if c.once(100) && len(c.executors) > 0 {
		c.executors = slices.Delete(c.executors, 0, 1)
	}
	if c.once(30) && len(c.executors) < 2 {
		c.join()
	}
}

func (c chaos) steer() {
	orders := []sweep.Order{
		{Verb: sweep.Pause}, {Verb: sweep.Resume}, {Verb: sweep.Prioritise, To: "3"},
		{Verb: sweep.Move, To: "first"}, {Verb: sweep.Move, To: "second"},
	}
	order := orders[c.rng.IntN(len(orders))]
	order.Tasks = []int{1 + c.rng.IntN(len(c.state.Tasks))}
	c.update(func(s *sweep.State) { _, _ = order.Apply(s) }) // The task may have ended.
}

// second interleaves the executors' moves, and may leave any of them in the middle of a step.
func (c chaos) second() {
	c.harmJobs()
	c.harmController()
	c.harmExecutors()
	if c.once(50) {
		c.steer()
	}
	for range c.rng.IntN(8) * len(c.executors) {
		c.move(c.executors[c.rng.IntN(len(c.executors))])
	}
	c.tick()
}

func (c chaos) calm() {
	c.mute, c.refusal, c.timeOut = false, "", nil
	c.update(func(s *sweep.State) { _, _ = sweep.Order{Verb: sweep.Resume}.Apply(s) })
	c.join()
}

func TestEveryRunIsStoredOnceWhateverGoesWrong(t *testing.T) {
	if testing.Short() {
		t.Skip("has no goroutine, and so nothing for the race detector")
	}
	losses := 0
	for seed := range *seeds {
		c := chaos{newWorld(8, 4, 1000, "first"), rand.New(rand.NewPCG(seed, 1))}
		for range 400 {
			c.second()
		}
		c.calm()
		for i := 0; i < 3000 && c.state.Outcome == ""; i++ {
			c.world.second()
		}
		if wrong := c.misstored(); c.state.Outcome != sweep.Done || wrong != "" {
			t.Fatalf("seed %d: the sweep is %q; %s\n%s", seed, c.state.Outcome, wrong, strings.Join(c.transcript, "\n"))
		}
		losses += strings.Count(strings.Join(c.transcript, "\n"), "was lost")
	}
	if losses < 2*int(*seeds) {
		t.Errorf("only %d tries were lost, which tests too little", losses)
	}
}

func TestDecideChangesNothingAndAlwaysGivesTheSame(t *testing.T) {
	c := chaos{newWorld(8, 4, 1000, "first"), rand.New(rand.NewPCG(1, 2))}
	for range 300 {
		c.second()
		for _, a := range c.executors {
			probe := *a
			seen := c.observe(&probe)
			state, remembered := c.state.Clone(), a.notes.clone()
			first := fmt.Sprintf("%+v", plain(decide(a.who, c.state, a.notes, seen, c.now)))
			second := fmt.Sprintf("%+v", plain(decide(a.who, c.state, a.notes, seen, c.now)))
			unchanged := reflect.DeepEqual(state, c.state.Clone()) && fmt.Sprint(remembered) == fmt.Sprint(a.notes)
			if first != second || !unchanged {
				t.Fatalf("at %s it gave\n%s\nand then\n%s", c.now.Sub(c.start), first, second)
			}
		}
	}
}

// plain has a decision's state in place of its address.
func plain(d decision) []any {
	state := *d.state
	d.state = nil
	return []any{state, d}
}
