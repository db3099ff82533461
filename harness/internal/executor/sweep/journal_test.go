package sweep

import (
	"encoding/json"
	"sync"
	"testing"
)

func twoTasks() *State {
	return &State{
		Header: Header{Settings: Settings{Workers: 1, TaskWorkers: 1}, Sites: []Site{{Name: Local}}},
		Tasks:  []Task{{ID: 1, Runs: 1, Site: Local}, {ID: 2, Runs: 1, Site: Local}},
	}
}

func TestWritersAtOnceLoseNoChange(t *testing.T) {
	folder, err := Create(t.TempDir(), "p", twoTasks())
	if err != nil {
		t.Fatal(err)
	}
	var writers sync.WaitGroup
	for w := range 6 {
		writers.Go(func() {
			journal := folder.Journal()
			for range 10 {
				if _, err := journal.Update(func(s *State) error { s.Orders++; s.Tasks[w%2].Tries++; return nil }); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if s, err := folder.Journal().Read(); err != nil || s.Orders != 60 || s.Tasks[0].Tries != 30 || s.Tasks[1].Tries != 30 {
		t.Errorf("the state is %+v, %v", s, err)
	}
}

func TestOnlyEndedSweepsAreForgotten(t *testing.T) {
	dir := t.TempDir()
	for i := range kept + 3 {
		state := twoTasks()
		state.Frozen = true
		if i > 0 {
			state.Outcome = Done
		}
		if _, err := Create(dir, "p", state); err != nil {
			t.Fatal(err)
		}
	}
	if all, err := List(dir, "p"); err != nil || len(all) != kept+1 || all[0].Name() != "p.1" || all[1].Name() != "p.4" {
		t.Errorf("the sweeps are %v, %v", all, err)
	}
}

func FuzzJournal(f *testing.F) {
	first, _ := json.Marshal(entry{Format: journalFormat, Header: twoTasks().Header, Tasks: twoTasks().Tasks})
	f.Add(first, first)
	f.Fuzz(func(t *testing.T, first, second []byte) {
		var j Journal
		if j.apply(first) != nil || j.apply(second) != nil {
			return
		}
		for i, task := range j.state.Tasks {
			if task.ID != i+1 || j.state.Site(task.Site) == nil {
				t.Errorf("task %d is %+v", i+1, task)
			}
		}
	})
}

func FuzzParseTasks(f *testing.F) {
	f.Add("1, 5-8")
	f.Fuzz(func(t *testing.T, text string) {
		if ids, err := ParseTasks(text); err == nil && (len(ids) == 0 || len(ids) > 2*MaxTasks || ids[0] < 1) {
			t.Errorf("%q gave %d tasks", text, len(ids))
		}
	})
}
