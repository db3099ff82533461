// Bench prints the table of docs/performance.md. Each ratio is taken within one run of it.
// Run it from the top of the checkout, on a quiet machine, with `make bench`.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/table"
)

type bench struct {
	// gridsweep is the program to measure. The others that it is set beside may be empty.
	gridsweep, released, rust, peer string
	data, scratch                   string
	out                             *table.Writer
}

// A group is some rows that can be chosen together.
type group struct {
	name    string
	measure func() error
}

// slowGroup runs only if it is asked for.
const slowGroup = "papers"

func (b *bench) groups() []group {
	return []group{
		{"replay", b.replay}, {"cold", b.coldRun}, {"policies", b.policies}, {"deep", b.deepQueues}, {"formulas", b.formulas},
		{"queues", b.queues}, {"ems", b.ems}, {"kernel", b.kernel},
		{"workers", b.workers}, {"harness", b.harness}, {"scale", b.scale}, {"warehouse", b.warehouseCosts}, {slowGroup, b.papers},
	}
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() (err error) {
	b := &bench{}
	var names []string
	for _, g := range b.groups() {
		names = append(names, g.name)
	}
	flag.StringVar(&b.gridsweep, "gridsweep", "bin/gridsweep", "the program to measure")
	flag.StringVar(&b.released, "released", "", "a build of the release, as the baseline")
	flag.StringVar(&b.rust, "rust", "", "the program sim-runner of ErenAri/HPC-workload-optimizer")
	flag.StringVar(&b.peer, "peer", os.Getenv("PEER"),
		"a shell command that replays the SWF file {swf} under EASY; it may write to {out} (default $PEER)")
	only := flag.String("only", "", "run only the groups that match this pattern: "+strings.Join(names, ", "))
	flag.Parse()
	chosen, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	b.data, err = filepath.Abs(cmp.Or(os.Getenv("GRIDSWEEP_DATA"), "../shared/data"))
	if err != nil {
		return err
	}
	b.scratch, err = os.MkdirTemp("", "gridsweep-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	b.out = table.NewWriter(os.Stdout, table.Markdown, "what", "measured")
	for _, g := range b.groups() {
		if !chosen.MatchString(g.name) || g.name == slowGroup && *only == "" {
			continue
		}
		log.Printf("measuring %s", g.name)
		if err := g.measure(); err != nil {
			b.row(g.name, "not measured: %v", err)
		}
	}
	return b.out.Close()
}

func (b *bench) row(what, format string, args ...any) {
	b.out.Row(what, fmt.Sprintf(format, args...))
}
