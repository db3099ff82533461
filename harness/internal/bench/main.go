// Bench measures gridsweep against its goals and prints the table of docs/performance.md.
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

	"github.com/gridsweep/gridsweep/harness/internal/table"
)

type bench struct {
	gridsweep, peer, data, scratch string
	out                            *table.Writer
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() (err error) {
	b := &bench{}
	flag.StringVar(&b.gridsweep, "gridsweep", "bin/gridsweep", "the program to measure")
	flag.StringVar(&b.peer, "peer", os.Getenv("PEER"), "a shell command that replays the SWF file {swf} under EASY; it may write to {out} (default $PEER)")
	only := flag.String("only", "", "run only the groups that match this pattern: replay, queues, ems, kernel, workers, harness, scale, warehouse")
	flag.Parse()
	chosen, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	if b.data, err = filepath.Abs(cmp.Or(os.Getenv("GRIDSWEEP_DATA"), "../shared/data")); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "gridsweep-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	b.out = table.NewWriter(os.Stdout, table.Markdown, "what", "goal", "measured")
	for _, group := range []struct {
		name string
		run  func() error
	}{{"replay", b.replay}, {"queues", b.queues}, {"ems", b.ems}, {"kernel", b.kernel}, {"workers", b.workers}, {"harness", b.harness}, {"scale", b.scale}, {"warehouse", b.warehouseCosts}} {
		if !chosen.MatchString(group.name) {
			continue
		}
		log.Printf("measuring %s", group.name)
		if err := group.run(); err != nil {
			b.row(group.name, "", "not measured: %v", err)
		}
	}
	return b.out.Close()
}

func (b *bench) row(what, goal, format string, args ...any) {
	b.out.Row(what, goal, fmt.Sprintf(format, args...))
}
