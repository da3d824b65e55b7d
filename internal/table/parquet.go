package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
)

// readParquet makes JSON lists and objects of Parquet's lists, maps and structs.
func (t *Table) readParquet(data []byte, _ Options) error {
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("this Parquet file is damaged or cut short: %w", err)
	}
	if err := checkParquetSize(file); err != nil {
		return err
	}
	for _, field := range file.Schema().Fields() {
		t.Columns = append(t.Columns, field.Name())
	}
	t.Classes = classNames(file)

	reader := parquet.NewGenericReader[any](file)
	defer reader.Close()
	for line := 1; ; line++ {
		values := make([]any, 1)
		n, err := reader.Read(values)
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("line %d: %w", line, err)
		}
		if n == 0 {
			return nil
		}
		if err := t.add(parquetRow(line, values[0])); err != nil {
			return err
		}
	}
}

// checkParquetSize refuses a file by what its footer declares, before any of it
// is decompressed.
func checkParquetSize(file *parquet.File) error {
	var size, values int64
	for _, group := range file.Metadata().RowGroups {
		for _, column := range group.Columns {
			size += column.MetaData.TotalUncompressedSize
			values += column.MetaData.NumValues
		}
	}
	switch {
	case size > MaxBytes:
		return errTooLarge
	case values > MaxCells:
		return errTooManyCells
	}
	return checkShape(file.NumRows(), int64(len(file.Schema().Fields())))
}

// classNames reads the ClassLabel features that Hugging Face's datasets library
// leaves in a file's metadata.
func classNames(file *parquet.File) map[string][]string {
	var metadata struct {
		Info struct {
			Features map[string]struct{ Names []string }
		}
	}
	text, _ := file.Lookup("huggingface")
	_ = json.Unmarshal([]byte(text), &metadata) // features of other shapes are skipped
	classes := make(map[string][]string)
	for column, feature := range metadata.Info.Features {
		if len(feature.Names) > 0 {
			classes[column] = feature.Names
		}
	}
	return classes
}

func parquetRow(line int, value any) Row {
	valid := true
	object, err := marshal(forJSON(value, &valid))
	if !valid {
		return Row{Line: line, Err: errors.New("a text is not valid UTF-8")}
	}
	return Row{Line: line, Object: object, Err: err}
}

// forJSON replaces the numbers that JSON lacks by null, and clears valid if it
// meets a text that JSON would alter.
func forJSON(value any, valid *bool) any {
	switch v := value.(type) {
	case map[string]any:
		for name, member := range v {
			v[name] = forJSON(member, valid)
		}
	case []any:
		for i, item := range v {
			v[i] = forJSON(item, valid)
		}
	case string:
		*valid = *valid && utf8.ValidString(v)
	case []byte:
		if utf8.Valid(v) {
			return string(v) // older writers do not mark their strings
		}
	case float32:
		if forJSON(float64(v), valid) == nil {
			return nil
		}
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil
		}
	}
	return value
}
