package store

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/quick"
	"time"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/schema"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// runsOf returns the function that fills a batch with a table of these run ids.
func runsOf(ids ...string) func(*Batch) error {
	table := columnar.Table{{Field: schema.Text("run_id"), Texts: ids}}
	return func(batch *Batch) error {
		return batch.Table(schema.RunsTable, table.Fields(), func(write func(columnar.Table) error) error { return write(table) })
	}
}

// commit stores a batch with the one run "a".
func commit(t *testing.T, s *Store, replaces ...string) *Manifest {
	t.Helper()
	manifest := &Manifest{Replaces: replaces}
	manifest.SetRuns(map[int][]string{0: {"a"}})
	must(t, s.Commit(manifest, runsOf("a")))
	return manifest
}

// expectLive checks what another process would list, and how many batches have files.
func expectLive(t *testing.T, s *Store, folders int, want ...*Manifest) []*Manifest {
	t.Helper()
	live, err := (&Store{Dir: s.Dir}).Live()
	names, namesErr := Names(s.batches())
	must(t, err, namesErr)
	slices.SortFunc(want, func(a, b *Manifest) int { return cmp.Compare(a.ID, b.ID) })
	if len(names) != folders || !slices.EqualFunc(live, want, func(a, b *Manifest) bool { return a.ID == b.ID }) {
		t.Fatalf("%d batches are live and %d on disk, want %d and %d", len(live), len(names), len(want), folders)
	}
	return live
}

func TestABatchIsSeenOnlyOnceItIsCommitted(t *testing.T) {
	s := &Store{Dir: t.TempDir()}
	manifest := &Manifest{}
	must(t, s.Commit(manifest, func(batch *Batch) error {
		defer expectLive(t, s, 1)
		return runsOf("a", "b")(batch)
	}))
	table, err := s.ReadTable(expectLive(t, s, 1, manifest)[0], schema.RunsTable)
	if err != nil || !slices.Equal(table[0].Texts, []string{"a", "b"}) {
		t.Errorf("it reads back as %v (%v)", table, err)
	}
}

func TestACommitThatFailsOrIsAbortedLeavesNothing(t *testing.T) {
	for name, meanwhile := range map[string]func(*Store) error{
		"a failed write": func(*Store) error { return errors.New("disk full") },
		"a collection":   func(s *Store) error { return s.Collect(0, 0) },
	} {
		s := &Store{Dir: t.TempDir()}
		err := s.Commit(&Manifest{}, func(batch *Batch) error { return cmp.Or(runsOf("a")(batch), meanwhile(s)) })
		if left, _ := Names(s.manifests()); err == nil || len(left) > 0 {
			t.Errorf("%s gives %v and leaves %v", name, err, left)
		}
		expectLive(t, s, 0)
	}
}

func TestAReplacedBatchIsHiddenAtOnceAndDeletedLater(t *testing.T) {
	s := &Store{Dir: t.TempDir()}
	merged := commit(t, s, commit(t, s).ID)
	must(t, s.Collect(time.Hour, time.Hour))
	expectLive(t, s, 2, merged)
	must(t, s.Collect(0, time.Hour))
	expectLive(t, s, 1, merged)
}

func TestAMergeFailsIfAnInputIsDeletedOrMergesAreAborted(t *testing.T) {
	s := &Store{Dir: t.TempDir()}
	input := commit(t, s)
	permit, err := s.NewPermit()
	must(t, err)
	for _, meanwhile := range []func() error{s.AbortMerges, func() error { return s.Delete(input.ID, permit) }} {
		err := s.Merge(&Manifest{}, []*Manifest{input}, func(batch *Batch) error {
			must(t, runsOf("a")(batch), meanwhile())
			return nil
		})
		if !Vanished(err) {
			t.Errorf("the merge gives %v", err)
		}
	}
	expectLive(t, s, 0)
}

func TestARevokedPermitDeletesAndWritesNothing(t *testing.T) {
	s := &Store{Dir: t.TempDir()}
	batch := commit(t, s)
	permit, err := s.NewPermit()
	must(t, err, s.Revoke())
	for _, p := range []Permit{permit, {}} {
		if err := s.Delete(batch.ID, p); !errors.Is(err, ErrRevoked) {
			t.Errorf("deleting gives %v", err)
		}
	}
	if path := filepath.Join(s.Dir, "new"); !Vanished(permit.Write(path, nil)) || Exists(path) {
		t.Error("a file was written")
	}
	expectLive(t, s, 1, batch)
	if !Exists(s.WitnessPath(batch.ID)) {
		t.Error("the batch has lost its witness, so a loss of its manifest would go unnoticed")
	}
}

func TestABatchWithALostManifestIsListedAsDamagedAndKept(t *testing.T) {
	s := &Store{Dir: t.TempDir()}
	batch := commit(t, s)
	must(t, os.Remove(s.manifestPath(batch.ID, committedSuffix)), s.Collect(0, 0))
	found := expectLive(t, s, 1, batch)[0]
	if !IsDamage(found.Damage) || !found.MayHold(NewRunSet([]string{"a"})) || found.MayHold(NewRunSet([]string{"b"})) {
		t.Errorf("it is listed as %+v", found)
	}
}

func TestEveryChangedBitOfAJSONFileIsFound(t *testing.T) {
	data, err := EncodeJSON(map[string]int{"format": 3})
	var value struct{ Format int }
	must(t, err, DecodeJSON(data, &value))
	for bit := range 8 * len(data) {
		changed := slices.Clone(data)
		changed[bit/8] ^= 1 << (bit % 8)
		if DecodeJSON(changed, &value) == nil || DecodeJSON(data[:bit/8], &value) == nil {
			t.Errorf("a change at bit %d passes", bit)
		}
	}
}

func TestRunSetsAgreeWithListsOfIDs(t *testing.T) {
	asIDs := func(numbers []uint8) (ids []string) {
		for _, n := range numbers {
			ids = append(ids, fmt.Sprint("r", n))
		}
		return ids
	}
	agree := func(first, second []uint8) bool {
		a, b := asIDs(first), asIDs(second)
		only := slices.DeleteFunc(slices.Clone(a), func(id string) bool { return slices.Contains(b, id) })
		both := slices.DeleteFunc(slices.Clone(a), func(id string) bool { return !slices.Contains(b, id) })
		x, y := NewRunSet(a), NewRunSet(b)
		text, _ := x.MarshalText()
		var read RunSet
		return slices.Equal(x.Without(y), NewRunSet(only)) && slices.Equal(x.Within(y), NewRunSet(both)) &&
			slices.Equal(Union(x, y), NewRunSet(slices.Concat(a, b))) && x.Meets(y) == (len(both) > 0) &&
			read.UnmarshalText(text) == nil && slices.Equal(read, x)
	}
	must(t, quick.Check(agree, &quick.Config{Rand: rand.New(rand.NewSource(1))}))
}

// The bytes get a valid checksum, so that the decoder behind it is reached.
func FuzzAManifestIsReadOrRefused(f *testing.F) {
	f.Add([]byte(`"id": "a", "runs": {"0": "AAAAAAAAAAE="}, "tables": {"runs": {"rows": 1, "parts": [{"key": "m"}]}}}`))
	f.Fuzz(func(_ *testing.T, rest []byte) {
		var manifest Manifest
		if DecodeJSON(append(checksumLine(rest), rest...), &manifest) == nil {
			manifest.MayHold(manifest.RunSet())
			manifest.Tables[schema.RunsTable].rowGroups(3)
		}
	})
}
