package parquet

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/gridsweep/gridsweep/workloads/internal/table"
)

func rowsOf(content []byte) (rows string, _ error) {
	file, err := Open("log", content)
	if err != nil {
		return "", err
	}
	err = file.Rows(table.NewHeader(",", file.Names(), table.Choices{}))(func(r *table.Record) error {
		rows += fmt.Sprintln(r.Line, strings.Join(r.Cells, ","))
		return nil
	})
	return rows, err
}

func TestRowsAreTextAndNullsAreEmpty(t *testing.T) {
	content, err := os.ReadFile("../../testdata/jobs.parquet")
	if err != nil {
		t.Fatal(err)
	}
	const want = "1 2024-03-04T09:00:00,2024-03-04T09:01:00.5,1.25,4,ann\n2 2024-03-04T09:00:30,,600,2,bob\n"
	if got, err := rowsOf(content); got != want || err != nil {
		t.Errorf("got\n%swant\n%s%v", got, want, err)
	}
	if _, err := rowsOf(content[:len(content)-9]); !strings.Contains(fmt.Sprint(err), "log: this Parquet file cannot be read") {
		t.Errorf("a truncated file gives %v", err)
	}
}

func TestValuesAreReadByTheirTypes(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{integerText(schema.DateLogicalType{}, 0)(1), "1970-01-02T00:00:00"},
		{integerText(schema.NewDecimalLogicalType(9, 2), 0)(150), "1.5"},
		{integerText(schema.NoLogicalType{}, 0.001)(1500), "0:00:1.5"},
		{bytesText(schema.NewDecimalLogicalType(9, 1), []byte{0xff, 0xf1}), "-1.5"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}
