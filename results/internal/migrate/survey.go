package migrate

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// changes are what a warehouse needs to have the current format.
type changes struct {
	warehouse *warehouse.Warehouse
	// The Overlay shows the changes to a reader, and steps makes them in a safe order.
	store.Overlay
	steps []func(store.Permit) error

	// taken has the names of the experiments and tables, which a new name must avoid.
	taken map[string]bool
	// remarks has what the user is told, and checksums counts the Parquet files that gain one.
	remarks   map[string]bool
	checksums int
}

// survey finds the changes. It passes over a damaged JSON file, which is reported to whoever needs it, as in any format.
func survey(w *warehouse.Warehouse) (*changes, error) {
	c := &changes{warehouse: w, taken: map[string]bool{}, remarks: map[string]bool{}}
	c.Contents, c.Origins = map[string][]byte{}, map[string]string{}
	for _, path := range store.Glob(w.Path("manifests"), store.IDPattern+".json") {
		if err := c.surveyBatch(path); err != nil {
			return c, err
		}
	}
	experiments, err := w.Folders()
	for _, experiment := range experiments {
		c.taken[experiment] = true
	}
	for _, experiment := range experiments {
		err = errors.Join(err, c.surveyExperiment(experiment))
	}
	return c, err
}

// ignoringDamage returns an error in reading a JSON file, unless it means that the file is damaged.
func ignoringDamage(err error) error {
	if !store.Vanished(err) && store.IsDamage(store.Damaged("", err)) {
		return nil
	}
	return err
}

func (c *changes) surveyBatch(path string) error {
	manifest := &store.Manifest{}
	source, err := readJSON(path, manifest)
	hasChecksum := store.HasChecksum(source.content)
	// A manifest that lists its runs was written with a checksum, and is damaged if it has none.
	if err != nil || !hasChecksum && manifest.Runs != nil || filepath.Base(path) != manifest.ID+".json" {
		return ignoringDamage(err)
	}
	batches := c.warehouse.Store
	changed := !hasChecksum
	for name, table := range manifest.Tables {
		c.taken[name] = true
		if table.Checksum != "" {
			continue
		}
		if err := c.describe(source, batches.TablePath(manifest.ID, name), &table); err != nil {
			return err
		}
		manifest.Tables[name] = table
		changed = changed || table.Checksum != ""
	}
	if changed {
		batches.Recover(manifest)
	}
	for _, name := range newViews {
		if table, clashes := manifest.Tables[name]; clashes {
			delete(manifest.Tables, name)
			manifest.Tables[c.renameRecord(name)] = table
			changed = true
		}
	}
	if witness := batches.WitnessPath(manifest.ID); !hasChecksum && store.Exists(filepath.Dir(witness)) {
		c.steps = append(c.steps, func(permit store.Permit) error { return permit.Write(witness, nil) })
	}
	if changed {
		err = c.rewrite(path, manifest)
	}
	for _, name := range newViews {
		if file := batches.TablePath(manifest.ID, name); store.Exists(file) {
			c.rename(file, batches.TablePath(manifest.ID, c.renameRecord(name)))
		}
	}
	return err
}

// describe completes source's description of a Parquet file with the checksum and the count of bins, if every cell can
// be decoded. A file that fails is left with no checksum, and so counts as damaged.
func (c *changes) describe(source jsonFile, path string, table *store.TableFile) error {
	described := *table
	err := readThrough(path, &described)
	if err == nil {
		*table = described
		c.checksums++
	}
	if !store.IsDamage(err) {
		return err
	}
	// Another migration may have renamed the file. It would have replaced the source first.
	if now, _ := os.ReadFile(source.path); !bytes.Equal(now, source.content) {
		return fmt.Errorf("%s has been replaced: %w", source.path, fs.ErrNotExist)
	}
	c.remarks[err.Error()] = true
	return nil
}

func readThrough(path string, table *store.TableFile) (err error) {
	table.Checksum, err = store.Checksum(path)
	if err != nil {
		return store.Damaged(path, err)
	}
	file, err := store.OpenFile(path, *table)
	if err != nil {
		return err
	}
	defer file.Close()
	for group := range file.Groups() {
		rows, err := file.Group(group)
		if err != nil {
			return err
		}
		table.Bins += rows.Bins(0)
	}
	return nil
}

// newViews are the reserved names that the older formats let an experiment or a record have.
var newViews = []string{"files", "optima", "sensitivities"}

// renameRecord returns a record's new name. No name of a user's begins with an underscore, so it is free.
func (c *changes) renameRecord(name string) string {
	renamed := "_" + name + "_record"
	c.remarks[fmt.Sprintf("the record %s is now called %s, since a built-in view has its name", name, renamed)] = true
	return renamed
}

func (c *changes) surveyExperiment(experiment string) error {
	w := c.warehouse
	name := experiment
	for n := 1; slices.Contains(newViews, experiment) && c.taken[name]; n++ {
		name = fmt.Sprintf("%s_%d", experiment, n)
	}
	files, err := w.PlanFiles(experiment)
	for _, file := range files {
		err = errors.Join(err, c.surveyPlan(w.Path("plans", experiment, file), name))
	}
	if name == experiment {
		return err
	}
	const remark = "the experiment %s is now called %s, since a built-in view has its name; give its spec name = %[2]q"
	c.remarks[fmt.Sprintf(remark, experiment, name)] = true
	// The plans go last. Until they do, every survey picks the same new name.
	for _, folder := range []string{"figures", "derived", "sweeps", "memory", "plans"} {
		for _, path := range slices.Concat(store.Glob(w.Path(folder), experiment+"@*"), store.Glob(w.Path(folder), experiment)) {
			_, number, _ := strings.Cut(filepath.Base(path), experiment)
			if target := w.Path(folder, name+number); !store.Exists(target) {
				c.rename(path, target)
			}
		}
	}
	return err
}

// oldDirection matches the direction of a search, "lowest" or "highest", which is now "lower" or "higher".
var oldDirection = lazy.Regexp(`("direction": "(low|high))est"`)

// surveyPlan finds the changes to one plan of the experiment that will have that name.
func (c *changes) surveyPlan(path, name string) error {
	var version plans.Version
	source, err := readJSON(path, &version)
	hasChecksum := store.HasChecksum(source.content)
	// A plan that has the checksum of its runs was written with one of its own, and is damaged if it has none.
	if err != nil || !hasChecksum && version.Checksum != "" || version.Plan == nil {
		return ignoringDamage(err)
	}
	changed := !hasChecksum
	if version.Checksum == "" {
		slots := store.TableFile{Rows: version.Runs, Fields: plans.SlotFields(version.Plan)}
		if err := c.describe(source, filepath.Join(filepath.Dir(path), version.Digest+".parquet"), &slots); err != nil {
			return err
		}
		version.Checksum = slots.Checksum
		changed = changed || slots.Checksum != ""
	}
	if slices.Contains(newViews, version.Plan.Experiment) {
		version.Plan.Experiment = name
		changed = true
	}
	if analysis := version.Plan.Analysis; oldDirection().Match(analysis) {
		version.Plan.Analysis = oldDirection().ReplaceAll(analysis, []byte(`${1}er"`))
		changed = true
	}
	for i, record := range version.Plan.Records {
		if slices.Contains(newViews, record.Name) {
			version.Plan.Records[i].Name = c.renameRecord(record.Name)
			changed = true
		}
	}
	if !changed {
		return nil
	}
	return c.rewrite(path, version)
}

func (c *changes) rewrite(path string, value any) error {
	content, err := store.EncodeJSON(value)
	c.Contents[path] = content
	c.steps = append(c.steps, func(permit store.Permit) error { return permit.Write(path, content) })
	return err
}

// rename needs no permit: nothing can take a reserved name again, so a rename that comes late finds nothing to move.
func (c *changes) rename(from, to string) {
	c.Origins[to] = from
	c.steps = append(c.steps, func(store.Permit) error { return errors.Join(os.Rename(from, to), store.SyncDir(filepath.Dir(to))) })
}
