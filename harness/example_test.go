package harness_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/gridsweep/gridsweep/harness"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore/studies"
)

func ExampleRunner() {
	dir, err := os.MkdirTemp("", "warehouse")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)

	ctx := context.Background()
	runner := &harness.Runner{
		Warehouse: dir, Studies: studies.Builtin(), Workers: 2,
		Progress: func(p harness.Progress) {
			if p.Ended == p.Runs {
				fmt.Printf("%s: %d runs ended, %d failed\n", p.Experiment, p.Ended, p.Failed)
			}
		},
		Note: func(line string) {
			if strings.HasPrefix(line, "warning") {
				log.Print(line)
			}
		},
	}
	experiments, err := runner.Load(ctx, "testdata/queue.toml", "customers=5000")
	if err != nil {
		log.Panic(err)
	}
	if err := runner.Run(ctx, experiments...); err != nil {
		log.Panic(err)
	}

	query := "select utilization, round(avg(mean_wait), 1) from " + experiments[0].Name() + " group by all order by all"
	err = runner.Query(ctx, query, func(rows *results.Rows) error {
		for cells, ok := rows.Next(); ok; cells, ok = rows.Next() {
			fmt.Println(cells...)
		}
		return nil
	})
	if err != nil {
		log.Panic(err)
	}
	// Output:
	// queue: 20 runs ended, 0 failed
	// 0.2 0.2
	// 0.5 1
}
