package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/workloads/textfile"
)

func (a *app) sqlCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:   "sql QUERY",
		Short: "Query the warehouse with DuckDB's SQL",
		Long:  "Query the warehouse with DuckDB's SQL, also while a sweep runs. A QUERY of - is read from standard input.",
		Example: `  gridsweep sql "show tables"
  gridsweep sql "select policy, load, mean from replay_summary where metric = 'mean_wait'"
  gridsweep sql "from replay" --output runs.parquet`,
		Args: needs(1, 1, "one query, in quotes"), ValidArgsFunction: cobra.NoFileCompletions,
	}
	format := formatFlag(command)
	command.Flags().StringVarP(&output, "output", "o", "", "write a .csv, .json, .parquet or .arrow `file` instead")
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		text, err := a.queryText(args[0])
		if err != nil {
			return err
		}
		warehouse, err := a.openWarehouse()
		if err != nil {
			return err
		}
		if _, err := os.Stat(warehouse.Dir()); err != nil {
			a.warn("there is no warehouse at " + warehouse.Dir() + " yet, so its views are empty")
		}
		return a.query(ctx, warehouse, results.Query{SQL: text, Analyser: analysis.Analyser()}, output, *format)
	})
	return command
}

// queryText is the argument, or standard input for "-". An empty query is refused.
func (a *app) queryText(argument string) (string, error) {
	if argument == "-" {
		var err error
		argument, err = textfile.ReadAll("standard input", a.stdin, 1<<20)
		if err != nil {
			return "", badInput(err)
		}
	}
	if strings.Trim(argument, "; \t\r\n") == "" {
		return "", invalid.Errorf("the query is empty")
	}
	return argument, nil
}

// query prints a query's rows, or writes them to a file in the format that its name asks for.
func (a *app) query(ctx context.Context, warehouse *results.Warehouse, q results.Query, output string, format table.Format) error {
	extension := strings.ToLower(filepath.Ext(output))
	switch {
	case output == "":
	case extension == ".csv", extension == ".json":
		format = table.Format(extension[1:])
	case extension == ".parquet":
		return replace(output, func(path string) error { return warehouse.WriteParquet(ctx, q, path) })
	case extension == ".arrow":
		return replace(output, func(path string) error { return warehouse.WriteArrow(ctx, q, path) })
	default:
		return invalid.Errorf("--output %s: the name must end in .csv, .json, .parquet or .arrow", output)
	}
	q.Repeatable = format == table.CSV
	return a.writeTo(output, func(w io.Writer) error {
		return warehouse.Query(ctx, q, func(rows *results.Rows) error {
			out := table.NewWriter(w, format, rows.Columns...)
			for cells, ok := rows.Next(); ok && out.Err() == nil; cells, ok = rows.Next() {
				out.DataRow(cells)
			}
			return out.Close()
		})
	})
}
