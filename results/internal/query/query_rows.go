package query

import (
	"cmp"
	"database/sql"
	"encoding/hex"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

// Rows is the result of a query, with no type of the driver's in it.
type Rows struct {
	Columns []string

	rows    *sql.Rows
	types   []string
	cells   []any
	targets []any
	err     error
	// page, if not nil, returns the pageRows rows from that one on, of a result that comes in pages.
	page func(first int) (*sql.Rows, error)
	// count is the rows that have been returned.
	count int
}

func newRows(found *sql.Rows) (*Rows, error) {
	columns, err := found.ColumnTypes()
	r := &Rows{rows: found, cells: make([]any, len(columns))}
	for i, column := range columns {
		r.Columns = append(r.Columns, column.Name())
		r.types = append(r.types, column.DatabaseTypeName())
		r.targets = append(r.targets, &r.cells[i])
	}
	return r, err
}

// Next returns the next row, which is valid until the call after. A cell is nil,
// a bool, an integer (*big.Int if very large), a float, a string, a time.Time,
// or a []any or map[string]any of those.
func (r *Rows) Next() (cells []any, ok bool) {
	if r.err != nil || !r.advance() {
		return nil, false
	}
	r.count++
	r.err = r.rows.Scan(r.targets...)
	if r.err != nil {
		return nil, false
	}
	for i, cell := range r.cells {
		r.cells[i] = plainCell(cell, r.types[i])
	}
	return r.cells, true
}

// advance moves to the next row, which may be on the next page.
func (r *Rows) advance() bool {
	if r.rows.Next() {
		return true
	}
	pageWasFull := r.page != nil && r.count > 0 && r.count%pageRows == 0
	if !pageWasFull || r.rows.Err() != nil {
		return false
	}
	r.close()
	next, err := r.page(r.count)
	if err != nil {
		r.err = err
		return false
	}
	r.rows = next
	return r.rows.Next()
}

// readBy passes the rows to read, and returns its error or else any that cut them short.
func (r *Rows) readBy(read func(*Rows) error) error {
	if err := read(r); err != nil {
		return err
	}
	return blameQuery(cmp.Or(r.err, r.rows.Err()))
}

func (r *Rows) close() { _ = r.rows.Close() } // Rows.Err has any error.

var timeLayouts = map[string]string{"DATE": time.DateOnly, "TIME": "15:04:05.999999"}

func plainCell(cell any, sqlType string) any {
	switch v := cell.(type) {
	case duckdb.Decimal:
		return v.Float64()
	case duckdb.Interval:
		text := fmt.Sprintf("%d months %d days %v", v.Months, v.Days, time.Duration(v.Micros)*time.Microsecond)
		return strings.TrimPrefix(strings.TrimPrefix(text, "0 months "), "0 days ")
	case duckdb.Union:
		return plainCell(v.Value, "")
	case duckdb.OrderedMap:
		object := map[string]any{}
		values := v.Values()
		for i, key := range v.Keys() {
			object[fmt.Sprint(plainCell(key, ""))] = plainCell(values[i], "")
		}
		return object
	case *big.Int:
		if v.IsInt64() {
			return v.Int64()
		}
	case time.Time:
		if layout, ok := timeLayouts[sqlType]; ok {
			return v.Format(layout)
		}
	case []byte:
		if sqlType == "UUID" && len(v) == 16 {
			return fmt.Sprintf("%x-%x-%x-%x-%x", v[:4], v[4:6], v[6:8], v[8:10], v[10:])
		}
		return hex.EncodeToString(v)
	case []any:
		for i := range v {
			v[i] = plainCell(v[i], strings.TrimSuffix(sqlType, "[]"))
		}
	case map[string]any:
		for key := range v {
			v[key] = plainCell(v[key], "")
		}
	}
	return cell
}
