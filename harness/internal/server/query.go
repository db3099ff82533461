package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
)

const (
	maxRows        = 10_000
	maxAnswerBytes = 16 << 20
)

type answer struct {
	Columns []string `json:"columns"`
	// Rows is as sql --format json prints it.
	Rows      json.RawMessage `json:"rows"`
	Truncated bool            `json:"truncated"`

	// offset is how many rows to pass over.
	offset int
}

// A boundedBuffer refuses a write that would take it past maxAnswerBytes.
type boundedBuffer struct{ held bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.held.Len()+len(p) > maxAnswerBytes {
		return 0, invalid.Errorf("the answer has more than %d MiB; select less, or use gridsweep sql", maxAnswerBytes>>20)
	}
	return b.held.Write(p)
}

// query counts the wait for its turn as part of its time.
func (s *server) query(ctx context.Context, args arguments) (any, error) {
	ctx, cancel := context.WithTimeout(ctx, s.QueryTime)
	defer cancel()
	select {
	case s.queries <- struct{}{}:
	case <-ctx.Done():
		return nil, failure{http.StatusServiceUnavailable, "other queries are running; try again"}
	}
	result := answer{offset: args.offset}
	// DuckDB cannot be interrupted inside every function, and the client need not wait for one that is slow to stop.
	ended := make(chan error, 1)
	go func() {
		defer func() { <-s.queries }()
		ended <- s.warehouse.QueryConfined(ctx, results.Query{SQL: args.sql, Analyser: analysis.Analyser()}, result.read)
	}()
	select {
	case err := <-ended:
		if err == nil || ctx.Err() == nil {
			return result, err
		}
	case <-ctx.Done():
	}
	return nil, failure{http.StatusGatewayTimeout, fmt.Sprintf("the query took longer than the limit of %s", s.QueryTime)}
}

func (a *answer) read(rows *results.Rows) error {
	var buffer boundedBuffer
	out := table.NewWriter(&buffer, table.JSON, rows.Columns...)
	count := 0
	cells, more := rows.Next()
	for passed := 0; more && passed < a.offset; passed++ {
		cells, more = rows.Next()
	}
	for ; more && count < maxRows && out.Err() == nil; cells, more = rows.Next() {
		out.DataRow(cells)
		count++
	}
	err := out.Close()
	*a = answer{Columns: rows.Columns, Rows: buffer.held.Bytes(), Truncated: more}
	return err
}
