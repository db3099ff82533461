package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"
)

// A decoder returns the next rows of a column as text, in which a null is empty.
type decoder func(rows int) ([]string, error)

// newDecoder makes the decoder of a column. tickSeconds is the unit of one that holds durations, and otherwise 0.
func newDecoder(chunk file.ColumnChunkReader, tickSeconds float64) decoder {
	logical := chunk.Descriptor().LogicalType()
	level := chunk.Descriptor().MaxDefinitionLevel()
	integer := integerText(logical, tickSeconds)
	switch reader := chunk.(type) {
	case *file.BooleanColumnChunkReader:
		return decode(reader.ReadBatch, level, strconv.FormatBool)
	case *file.Int32ColumnChunkReader:
		return decode(reader.ReadBatch, level, func(n int32) string { return integer(int64(n)) })
	case *file.Int64ColumnChunkReader:
		return decode(reader.ReadBatch, level, integer)
	case *file.Int96ColumnChunkReader:
		return decode(reader.ReadBatch, level, func(n parquet.Int96) string { return dateText(n.ToTime()) })
	case *file.Float32ColumnChunkReader:
		return decode(reader.ReadBatch, level, func(x float32) string { return realText(float64(x), 32) })
	case *file.Float64ColumnChunkReader:
		return decode(reader.ReadBatch, level, func(x float64) string { return realText(x, 64) })
	case *file.ByteArrayColumnChunkReader:
		return decode(reader.ReadBatch, level, func(b parquet.ByteArray) string { return bytesText(logical, b) })
	case *file.FixedLenByteArrayColumnChunkReader:
		return decode(reader.ReadBatch, level, func(b parquet.FixedLenByteArray) string { return bytesText(logical, b) })
	}
	return func(int) ([]string, error) {
		return nil, fmt.Errorf("the column %s has an unknown type", chunk.Descriptor().Name())
	}
}

// A batchReader fills values with those that are not null, and definitions with a level for each row.
type batchReader[T any] func(rows int64, values []T, definitions, repetitions []int16) (read int64, filled int, err error)

// decode makes a decoder for a column in which a row has a value if its definition is at that level.
func decode[T any](read batchReader[T], level int16, text func(T) string) decoder {
	values, definitions, texts := make([]T, batchRows), make([]int16, batchRows), make([]string, batchRows)
	return func(rows int) ([]string, error) {
		rowsRead, _, err := read(int64(rows), values, definitions, nil)
		if err != nil {
			return nil, err
		}
		if int(rowsRead) != rows {
			return nil, errors.New("a column ends early")
		}
		next := 0
		for row := range rows {
			texts[row] = ""
			if definitions[row] == level {
				texts[row] = text(values[next])
				next++
			}
		}
		return texts, nil
	}
}

func integerText(logical schema.LogicalType, tickSeconds float64) func(int64) string {
	ticks := map[schema.TimeUnitType]time.Duration{
		schema.TimeUnitMillis: time.Millisecond, schema.TimeUnitMicros: time.Microsecond, schema.TimeUnitNanos: time.Nanosecond,
	}
	switch t := logical.(type) {
	case *schema.TimestampLogicalType:
		tick := int64(max(1, ticks[t.TimeUnit()]))
		perSecond := int64(time.Second) / tick
		return func(n int64) string { return dateText(time.Unix(n/perSecond, n%perSecond*tick)) }
	case schema.DateLogicalType:
		return func(days int64) string { return dateText(time.Unix(days*86400, 0)) }
	case *schema.DecimalLogicalType:
		return func(n int64) string { return realText(float64(n)/math.Pow10(int(t.Scale())), 64) }
	case *schema.TimeLogicalType:
		tickSeconds = ticks[t.TimeUnit()].Seconds()
	}
	if tickSeconds > 0 {
		return func(n int64) string { return clockText(float64(n) / math.Round(1/tickSeconds)) }
	}
	return func(n int64) string { return strconv.FormatInt(n, 10) }
}

func bytesText(logical schema.LogicalType, value []byte) string {
	switch t := logical.(type) {
	case *schema.DecimalLogicalType:
		whole := new(big.Int).SetBytes(value)
		if len(value) > 0 && value[0] >= 0x80 {
			whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
		}
		x, _ := whole.Float64()
		return realText(x/math.Pow10(int(t.Scale())), 64)
	case schema.IntervalLogicalType:
		part := func(i int) float64 { return float64(binary.LittleEndian.Uint32(value[4*i:])) }
		months, days, milliseconds := part(0), part(1), part(2)
		return clockText((30*months+days)*86400 + milliseconds/1000)
	}
	return strings.TrimSpace(string(value))
}

func dateText(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.999999999") }

func realText(x float64, bits int) string {
	if math.IsNaN(x) {
		return ""
	}
	return strconv.FormatFloat(x, 'f', -1, bits)
}

// clockText writes a duration so that no unit in its column's name applies to it.
func clockText(seconds float64) string {
	if seconds < 0 {
		return ""
	}
	return "0:00:" + realText(seconds, 64)
}
