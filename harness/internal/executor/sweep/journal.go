package sweep

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"
)

const (
	journalFormat = 1
	// MaxTasks bounds the tasks of one round.
	MaxTasks = 10_000
	// MaxTaskID bounds the tasks of all a sweep's rounds.
	MaxTaskID = 1_000_000
)

// An entry is one step of the journal: the header, and the tasks that changed.
type entry struct {
	Format int    `json:"format"`
	Writer string `json:"writer"`
	Header Header `json:"header"`
	Tasks  []Task `json:"tasks,omitempty"`
}

// A Journal is one process's view of a sweep's state. It is for one goroutine.
//
// Entry n is a folder that is renamed into place, which fails if another process
// has made entry n. So each change is made in full knowledge of all before it.
type Journal struct {
	Folder
	state   State
	entries int
}

// ErrOvertaken says that another process changed the sweep first. Read it again, and decide again.
var ErrOvertaken = errors.New("the sweep was changed meanwhile")

// Journal returns a view that has read nothing yet.
func (f Folder) Journal() *Journal { return &Journal{Folder: f} }

// Read returns a copy of the latest state.
func (j *Journal) Read() (*State, error) {
	refresh(j.Path("journal"))
	for {
		path := j.Path("journal", strconv.Itoa(j.entries), "entry.json")
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) && j.entries > 0 {
			_, err := os.Stat(j.Path("journal"))
			return j.state.Clone(), err
		}
		if err != nil {
			return nil, err
		}
		if err := j.apply(data); err != nil {
			return nil, fmt.Errorf("%s is damaged: %w", path, err)
		}
	}
}

func (j *Journal) apply(data []byte) error {
	var e entry
	if err := json.Unmarshal(data, &e); err != nil {
		return err
	}
	if e.Format != journalFormat {
		return fmt.Errorf("it has format %d and this program reads %d", e.Format, journalFormat)
	}
	next := State{Header: e.Header, Tasks: j.state.Tasks}
	for _, t := range e.Tasks {
		known := next.Site(t.Site) != nil && (t.Agent == "" || next.Site(t.At) != nil)
		if t.ID == len(next.Tasks)+1 {
			next.Tasks = append(next.Tasks, t)
		}
		if t.ID < 1 || t.ID > len(next.Tasks) || t.Runs < 1 || !known {
			return fmt.Errorf("task %d is not one of the sweep's", t.ID)
		}
		next.Tasks[t.ID-1] = t
	}
	dropped := func(site Site) bool { return next.Site(site.Name) == nil }
	if len(next.Tasks) == 0 || next.Settings.Workers < 1 || next.Settings.TaskWorkers < 1 || slices.ContainsFunc(j.state.Sites, dropped) {
		return errors.New("it lacks tasks, workers or sites")
	}
	j.state = next
	j.entries++
	return nil
}

// Write records how next differs from what was last read. Mere progress is left to the reports.
func (j *Journal) Write(next *State) error {
	e := entry{Format: journalFormat, Writer: NewName(), Header: next.Header}
	for i := range next.Tasks {
		if i >= len(j.state.Tasks) || differ(j.state.Tasks[i], next.Tasks[i]) {
			e.Tasks = append(e.Tasks, next.Tasks[i])
		}
	}
	if len(e.Tasks) == 0 && sameHeader(j.state.Header, next.Header) {
		return nil
	}
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	temporary := j.Path("journal", "."+e.Writer)
	final := j.Path("journal", strconv.Itoa(j.entries))
	if err := os.Mkdir(temporary, 0o777); err != nil {
		return err
	}
	defer os.RemoveAll(temporary)
	if err := renameio.WriteFile(filepath.Join(temporary, "entry.json"), data, 0o666, renameio.WithTempDir(temporary)); err != nil {
		return err
	}
	if err := os.Rename(temporary, final); err != nil {
		// Over NFS a rename that was sent twice can succeed and still report failure.
		found, readErr := os.ReadFile(filepath.Join(final, "entry.json"))
		if readErr != nil {
			return err
		}
		if !slices.Equal(found, data) {
			return ErrOvertaken
		}
	}
	return j.apply(data)
}

func differ(a, b Task) bool {
	a.Try, b.Try = Progress{}, Progress{}
	return !reflect.DeepEqual(&a, &b)
}

// sameHeader compares as stored, since a time does not come back from JSON quite as it was.
func sameHeader(a, b Header) bool {
	first, _ := json.Marshal(a) // A header that cannot be encoded fails in Write.
	second, _ := json.Marshal(b)
	return slices.Equal(first, second)
}

// Update applies a change to the latest state, as often as it takes to get it in, and returns the result.
func (j *Journal) Update(change func(*State) error) (*State, error) {
	for {
		state, err := j.Read()
		if err == nil {
			err = change(state)
		}
		if err == nil {
			err = j.Write(state)
		}
		if !errors.Is(err, ErrOvertaken) {
			return state, err
		}
	}
}

// NewName returns a name that no other process will choose.
func NewName() string { return strings.ToLower(rand.Text()[:12]) }

// refresh makes an NFS client check its cached names in a folder with the server.
func refresh(dir string) {
	if file, err := os.Open(dir); err == nil {
		_ = file.Close() // It was only read.
	}
}
