package store

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"maps"
	"slices"
)

// A RunSet is a set of run ids, as their sorted 64-bit FNV-1a hashes. It only chooses the batches to read,
// so two ids with one hash cost a needless read and change no result.
type RunSet []uint64

// NewRunSet returns the set of these ids.
func NewRunSet(ids []string) RunSet {
	set := make(RunSet, len(ids))
	for i, id := range ids {
		set[i] = hashID(id)
	}
	return Union(set)
}

// Union returns the runs that are in any of the sets.
func Union(sets ...RunSet) RunSet {
	all := slices.Concat(sets...)
	slices.Sort(all)
	return slices.Compact(all)
}

// Without returns the runs of s that are not in other.
func (s RunSet) Without(other RunSet) RunSet {
	return slices.DeleteFunc(slices.Clone(s), other.hasHash)
}

// Within returns the runs of s that are also in other.
func (s RunSet) Within(other RunSet) RunSet { return s.Without(s.Without(other)) }

func hashID(id string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(id)) // A hash never fails.
	return hash.Sum64()
}

// Has reports whether the set has a run.
func (s RunSet) Has(id string) bool { return s.hasHash(hashID(id)) }

func (s RunSet) hasHash(hash uint64) bool {
	_, found := slices.BinarySearch(s, hash)
	return found
}

// Meets reports whether two sets have a run in common.
func (s RunSet) Meets(other RunSet) bool {
	if len(s) > len(other) {
		s, other = other, s
	}
	return slices.ContainsFunc(s, other.hasHash)
}

// MarshalText gives the hashes in base 64, each as eight bytes with the highest first.
func (s RunSet) MarshalText() ([]byte, error) {
	raw := make([]byte, 0, 8*len(s))
	for _, hash := range s {
		raw = binary.BigEndian.AppendUint64(raw, hash)
	}
	return base64.StdEncoding.AppendEncode(nil, raw), nil
}

// UnmarshalText is the inverse of MarshalText.
func (s *RunSet) UnmarshalText(text []byte) error {
	raw, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil || len(raw)%8 != 0 {
		return errors.New("the list of runs cannot be read")
	}
	*s = make(RunSet, len(raw)/8)
	for i := range *s {
		(*s)[i] = binary.BigEndian.Uint64(raw[8*i:])
	}
	return nil
}

// SetRuns gives a manifest the ids of its runs, by generation.
func (m *Manifest) SetRuns(generations map[int][]string) {
	m.Runs = map[int]RunSet{}
	for generation, ids := range generations {
		m.Runs[generation] = NewRunSet(ids)
	}
}

// MayHold reports whether the batch has any of these runs. If damage hides what it has, it may.
func (m *Manifest) MayHold(runs RunSet) bool {
	return m.Runs == nil || slices.ContainsFunc(slices.Collect(maps.Values(m.Runs)), runs.Meets)
}

// RunSet returns the batch's runs of every generation.
func (m *Manifest) RunSet() RunSet { return Union(slices.Collect(maps.Values(m.Runs))...) }
