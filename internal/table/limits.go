package table

import "fmt"

// The limits of a table that is held in memory. A streamed one has only
// MaxLineBytes.
const (
	MaxBytes   = 1 << 30 // of the file once decompressed, and of its rows as JSON
	MaxRows    = 2_000_000
	MaxColumns = 2000
	MaxCells   = 50_000_000 // blank ones included

	// MaxLineBytes leaves room for a text of 8 MiB with every character escaped.
	MaxLineBytes = 64 << 20
)

var (
	errTooLarge     = overLimit(MaxBytes, "bytes")
	errTooManyRows  = overLimit(MaxRows, "rows")
	errTooWide      = overLimit(MaxColumns, "columns")
	errTooManyCells = overLimit(MaxCells, "cells")
	errLongLine     = fmt.Errorf("the line is over the limit of %d bytes", MaxLineBytes)
)

func overLimit(limit int, unit string) error {
	return fmt.Errorf("the table is over the limit of %d %s; split it", limit, unit)
}

// checkShape refuses a table of so many rows and columns.
func checkShape(rows, columns int64) error {
	switch {
	case rows > MaxRows:
		return errTooManyRows
	case columns > MaxColumns:
		return errTooWide
	case rows*columns > MaxCells:
		return errTooManyCells
	}
	return nil
}

// A Budget counts rows held in memory against [MaxRows] and [MaxBytes].
type Budget struct{ rows, bytes int }

// Spend counts one more row, and fails if that is too much.
func (b *Budget) Spend(row Row) error {
	b.rows++
	b.bytes += len(row.Object) + len(row.Text)
	if b.bytes > MaxBytes {
		return errTooLarge
	}
	return checkShape(int64(b.rows), 1)
}
