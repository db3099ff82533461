package experiment

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gridsweep/gridsweep/simcore"
)

// An identity is all that decides a scenario's results but the seed.
type identity struct {
	digest [sha256.Size]byte
	// params and inputHashes are JSON objects, for the runs view.
	params, inputHashes string
}

// encode is version 1 of the canonical form of a scenario. Stored runs are found
// by it, so a change would make them all stale. Each field is written as length:text:
//
//	gridsweep scenario 1
//	study 6:replay
//	version 3:1.1
//	param load 10:number 0.5
//
// A further version line follows for each user's extension, and an input line for each file that a command reads. Parameters
// are sorted by name, and equal values are written alike. Those that are ignored or at their default are left out, so a study
// can gain a parameter and keep its runs.
//
// A run's id is the first 16 bytes of SHA-256(SHA-256(encoding), seed). Where the replications are a fixed list, such as
// consecutive windows, the replication's number follows the seed as eight bytes.
func encode(study simcore.Description, params simcore.Params, model simcore.Model) (string, error) {
	lines := []string{"gridsweep scenario 1"}
	add := func(kind string, fields ...string) {
		for _, field := range fields {
			kind += " " + strconv.Itoa(len(field)) + ":" + field
		}
		lines = append(lines, kind)
	}
	add("study", study.Name)
	for _, declared := range append([]string{study.Version}, model.Extensions...) {
		version, err := versionOf(declared)
		if err != nil {
			return "", err
		}
		add("version", version)
	}
	for _, input := range model.Inputs {
		add("input", input.SHA256)
	}
	header := len(lines)
	for _, param := range study.Params {
		value, respelt := model.Canonical[param.Name]
		if !respelt {
			value = params[param.Name]
		}
		if reads(model, param.Name) && canonical(value) != canonical(param.Default) {
			add("param "+param.Name, canonical(value))
		}
	}
	slices.Sort(lines[header:])
	return strings.Join(lines, "\n"), nil
}

func reads(model simcore.Model, param string) bool {
	return !slices.ContainsFunc(model.Ignored, func(ignored simcore.Ignored) bool { return ignored.Param == param })
}

// canonical writes 1 and 1.0 alike, and a file by its content.
func canonical(value simcore.Value) string {
	switch value.Kind() {
	case simcore.KindInt, simcore.KindFloat:
		return "number " + value.String()
	case simcore.KindFile:
		file, _ := value.File()
		return "file " + file.SHA256
	default:
		return string(value.Kind()) + " " + value.String()
	}
}

// identify takes the spec's folder, from which the runs view names files.
func identify(study simcore.Description, params simcore.Params, model simcore.Model, dir string) (identity, error) {
	encoded, err := encode(study, params, model)
	if err != nil {
		return identity{}, err
	}
	values, hashes := map[string]any{}, map[string]string{}
	for _, param := range study.Params {
		// Scenarios that differ in a parameter which they do not read share a run, so the run has no value of it.
		if !reads(model, param.Name) {
			values[param.Name] = nil
			continue
		}
		values[param.Name] = jsonValue(param.Kind, params[param.Name])
		if file, ok := params[param.Name].File(); ok {
			hashes[param.Name] = file.SHA256
		}
	}
	for _, input := range model.Inputs {
		name := fromSpec(dir, input.Path)
		if filepath.IsLocal(name) {
			name = "./" + name // A parameter may have the file's name.
		}
		hashes[name] = input.SHA256
	}
	return identity{sha256.Sum256([]byte(encoded)), simcore.Data(values).String(), simcore.Data(hashes).String()}, nil
}

func jsonValue(kind simcore.Kind, value simcore.Value) any {
	switch {
	case !value.IsSet():
		return nil
	case kind == simcore.KindText || kind == simcore.KindFile:
		return value.String()
	}
	return json.RawMessage(value.String())
}

// runIDLength is in hexadecimal digits.
const runIDLength = 32

// runID takes the replication's number only where the model goes by it, and otherwise 0.
func (i *identity) runID(seed uint64, number int) string {
	var room [sha256.Size + 16]byte
	text := append(room[:0], i.digest[:]...)
	text = binary.BigEndian.AppendUint64(text, seed)
	if number > 0 {
		text = binary.BigEndian.AppendUint64(text, uint64(number))
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:runIDLength/2])
}

// replicationSeed depends on nothing else, so all scenarios share their random numbers. It is
// from 1 to 2^31 - 2, which C, Java, R and NumPy all take. Raising to the fifth power
// permutes those numbers, so no two replications of a spec have the same seed.
func replicationSeed(specSeed int64, replication int) uint64 {
	const prime = 1<<31 - 1
	sum := sha256.Sum256(binary.BigEndian.AppendUint64(nil, uint64(specSeed)))
	x := 1 + (binary.BigEndian.Uint64(sum[:8])%(prime-1)+uint64(replication))%(prime-1)
	square := x * x % prime
	return square * square % prime * x % prime
}

// versionOf lets the executable's hash stand in for a version that is not declared.
func versionOf(declared string) (string, error) {
	if declared != "" {
		return declared, nil
	}
	return executableVersion()
}

var executableVersion = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := simcore.HashFile(path)
	if err != nil {
		return "", fmt.Errorf("hash the executable: %w", err)
	}
	return "executable " + file.SHA256[:32], nil
})
