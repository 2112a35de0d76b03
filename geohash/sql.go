package geohash

import (
	"bytes"
	"database/sql/driver"
	"errors"
	"fmt"
)

// Value returns what String returns, so that database/sql can store h in a text
// column. For an integer column, pass [Hash.Int64].
func (h Hash) Value() (driver.Value, error) { return h.String(), nil }

// Scan reads a text column for database/sql, as UnmarshalText does. It drops the
// spaces that pad a CHAR column. It refuses NULL, for which there is sql.Null, and
// an integer, which does not say how long the hash is: see [FromInt64].
func (h *Hash) Scan(src any) error {
	var text []byte
	switch src := src.(type) {
	case string:
		text = []byte(src)
	case []byte:
		text = src
	case nil:
		return errors.New("geohash: cannot scan NULL: use sql.Null[geohash.Hash]")
	default:
		return fmt.Errorf("geohash: cannot scan %T: the column must be text, and an integer needs FromInt64", src)
	}
	return h.UnmarshalText(bytes.TrimRight(text, " "))
}
