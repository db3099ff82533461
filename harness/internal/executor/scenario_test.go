package executor

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
)

var update = flag.Bool("update", false, "write what the scenarios give into their files")

// A scenario is a text of commands, each followed by the indented lines that it must give. A # starts a comment.
//
//	sweep TASKS RUNS RETRIES SITE...    begins; a run takes 10 s, and the cluster runs four jobs at once
//	set KEY VALUE                       changes the cluster: see set
//	harm TASK HOW [DETAIL]              does something to the task's job: see harm
//	steer VERB TASKS [TO]               gives an order
//	wait DURATION, finish               let time pass, and give what the executors say and do
//	kill, join                          end all executors, and add one
//	tasks, calls, spent, stored         show the phases, the calls of squeue, the core-seconds, and how runs are stored
func TestScenarios(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, path := range paths {
		want, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		got := play(string(want))
		if *update {
			err = os.WriteFile(path, []byte(got), 0o666)
		} else if got != string(want) {
			t.Errorf("%s gives:\n%s", path, got)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// play returns a scenario with the lines that its commands give now.
func play(scenario string) string {
	var played strings.Builder
	var w *world
	for line := range strings.Lines(scenario) {
		if strings.HasPrefix(line, " ") {
			continue
		}
		played.WriteString(line)
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || words[0] == "#":
		case words[0] == "sweep":
			w = newWorld(number(words[1]), number(words[2]), number(words[3]), words[4:]...)
		default:
			w.transcript = nil
			w.obey(words[0], words[1:])
			for _, said := range w.transcript {
				played.WriteString("  " + said + "\n")
			}
		}
	}
	return played.String()
}

func number(word string) int {
	n, err := strconv.Atoi(word)
	if err != nil {
		panic(err)
	}
	return n
}

func (w *world) obey(command string, args []string) {
	switch command {
	case "set":
		w.set(args[0], args[1:])
	case "harm":
		w.harm(number(args[0]), args[1], strings.Join(args[2:], " "))
	case "steer":
		tasks, _ := sweep.ParseTasks(args[1])
		order := sweep.Order{Verb: sweep.Verb(args[0]), Tasks: tasks, To: strings.Join(args[2:], "")}
		w.update(func(s *sweep.State) { _, _ = order.Apply(s) })
	case "wait":
		span, _ := time.ParseDuration(args[0])
		for range span / time.Second {
			w.second()
		}
	case "finish":
		for i := 0; i < 7200 && w.state.Outcome == ""; i++ {
			w.second()
		}
	case "kill":
		w.executors = nil
	case "join":
		w.join()
	default:
		w.log("%s", w.show(command))
	}
}

func (w *world) show(what string) string {
	switch what {
	case "tasks":
		var phases []string
		for _, t := range w.state.Tasks {
			phases = append(phases, string(t.Phase))
		}
		return strings.Join(phases, " ")
	case "calls":
		return fmt.Sprint(w.asked, " calls of squeue")
	case "spent":
		return fmt.Sprintf("%v core-seconds are booked, and Slurm has charged %d", w.state.Sites[0].Spent, w.charged)
	case "stored":
		return cmp.Or(w.misstored(), "every run is stored once")
	}
	panic("unknown command " + what)
}

func (w *world) set(key string, values []string) {
	text := strings.Join(values, " ")
	switch key {
	case "submit-limit":
		w.submitLimit = number(text)
	case "cores":
		w.cores = number(text)
	case "run-seconds":
		w.runSeconds = number(text)
	case "quota":
		w.update(func(s *sweep.State) { s.Sites[0].Quota = float64(number(text)) / 3600 })
	case "refusal":
		w.refusal = text
	case "mute":
		w.mute = text == "on"
	case "cluster":
		w.name = text
	case "reason":
		w.reasons[values[0]] = strings.Join(values[1:], " ")
	default:
		panic("unknown setting " + key)
	}
}

func (w *world) harm(task int, how, detail string) {
	switch j := w.jobOf(task); how {
	case "terminate":
		w.terminate(j, detail)
	case "crash":
		w.crash(j, detail)
	case "requeue":
		w.requeue(j, detail)
	case "cut-off":
		w.cutOff(j, number(detail))
	case "dead-pool":
		w.update(func(s *sweep.State) { t := &s.Tasks[task-1]; t.Agent, t.At, t.Tries = "gone", sweep.Local, 1 })
	default:
		panic("unknown harm " + how)
	}
}
