package store

import (
	"io"
	"maps"
	"os"
	"slices"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
)

// A Part is a stretch of a divided file, which can be verified and read without the rest. The parts follow
// one another from the file's first byte. Each is a Parquet row group, but for the last, which is the footer.
type Part struct {
	// Key is what all its rows have in the dividing column. The footer has none.
	Key string `json:"key,omitempty"`
	// Group numbers the table that the rows were written in.
	Group    int    `json:"group,omitempty"`
	Bytes    int64  `json:"bytes"`
	Checksum string `json:"crc32c"`
}

// worthDividing is the bins from which a file takes longer to read whole than its parts take to write.
const worthDividing = 1 << 15

// A divider writes each table as one row group for each value of a column, unless the first table is small.
type divider struct {
	column string
	write  func(columnar.Table) error
	groups int
	// parts lack their bytes and checksums, and stay nil for a file that is not divided.
	parts []Part
}

func (d *divider) add(table columnar.Table) error {
	if table.Len() == 0 {
		return nil
	}
	group := d.groups
	d.groups++
	isWhole := d.parts == nil && (group > 0 || d.column == "" || table.Bins(0) < worthDividing)
	if isWhole {
		return d.write(table)
	}
	rowsByKey := map[string][]int{}
	for row, key := range table.Column(d.column).Texts {
		rowsByKey[key] = append(rowsByKey[key], row)
	}
	part := columnar.NewTable(table.Fields())
	for _, key := range slices.Sorted(maps.Keys(rowsByKey)) {
		part.Clear()
		part.AppendRows(table, rowsByKey[key])
		if err := d.write(part); err != nil {
			return err
		}
		d.parts = append(d.parts, Part{Key: key, Group: group})
	}
	return nil
}

// measureParts gives the parts of a finished file their bytes and checksums, and adds the footer.
func measureParts(path string, parts []Part) ([]Part, error) {
	ends, err := columnar.GroupEnds(path)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	parts = append(parts, Part{})
	var start int64
	for i := range parts {
		parts[i].Bytes = ends[i] - start
		parts[i].Checksum, err = checksumOf(io.NewSectionReader(file, start, parts[i].Bytes))
		if err != nil {
			return nil, err
		}
		start = ends[i]
	}
	return parts, nil
}

// verifyParts reads the footer and the parts that have one of the keys.
func verifyParts(path string, parts []Part, keys []string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var start int64
	for i, part := range parts {
		section := io.NewSectionReader(file, start, part.Bytes)
		start += part.Bytes
		if i < len(parts)-1 && !slices.Contains(keys, part.Key) {
			continue
		}
		got, err := checksumOf(section)
		if err != nil {
			return err
		}
		if got != part.Checksum {
			return ErrChecksum
		}
	}
	return nil
}

// MayHave reports whether the file may have a row with one of the keys. Nil stands for every key.
func (t TableFile) MayHave(keys []string) bool {
	if keys == nil || t.Parts == nil {
		return t.Rows > 0
	}
	return slices.ContainsFunc(t.Parts, func(part Part) bool { return slices.Contains(keys, part.Key) })
}

// rowGroups lists, for each table that was written to a file with that many row groups, those that it became.
func (t TableFile) rowGroups(count int) (groups [][]int) {
	for i := range count {
		if i == 0 || i >= len(t.Parts) || t.Parts[i].Group != t.Parts[i-1].Group {
			groups = append(groups, nil)
		}
		last := len(groups) - 1
		groups[last] = append(groups[last], i)
	}
	return groups
}
