package frame

import (
	"encoding"
	"fmt"
	"reflect"
	"strconv"
)

// IDWriter returns a function that adds an ID to the body of w, as sized text.
// The text is what encoding/json makes of a map key: a string as it is, what
// MarshalText returns, or an integer in decimal. For any other type, w fails.
func IDWriter[K comparable](w *Writer) func(K) {
	t, err := textOf[K]()
	if err != nil {
		w.Fail(err)
		return func(K) {}
	}
	var text []byte
	return func(id K) {
		t.id = id
		if text, err = t.format(text[:0]); err != nil {
			w.Fail(fmt.Errorf("the ID %v: %w", id, err))
		}
		w.Sized(text)
	}
}

// IDReader returns a function that reads the next ID that an [IDWriter] wrote.
// After a failure of r, the ID means nothing.
func IDReader[K comparable](r *Reader) func() K {
	var zero K
	t, err := textOf[K]()
	if err != nil {
		r.Fail(err)
		return func() K { return zero }
	}
	var text []byte
	return func() K {
		t.id = zero
		if text = r.AppendSized(text[:0]); r.Err() == nil {
			if err := t.parse(text); err != nil {
				r.Corruptf("the ID %.40q is not a %T", text, zero)
			}
		}
		return t.id
	}
}

// An idText turns its id into text and back.
type idText[K comparable] struct {
	id     K
	format func(dst []byte) ([]byte, error)
	parse  func(text []byte) error
}

type textValue interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

func textOf[K comparable]() (*idText[K], error) {
	t := new(idText[K])
	v := reflect.ValueOf(&t.id).Elem()
	asText, hasText := reflect.TypeAssert[textValue](v.Addr())
	switch {
	case v.Kind() == reflect.String:
		t.format = func(dst []byte) ([]byte, error) { return append(dst, v.String()...), nil }
		t.parse = func(text []byte) error { v.SetString(string(text)); return nil }
	case hasText:
		t.format = func([]byte) ([]byte, error) { return asText.MarshalText() }
		t.parse = asText.UnmarshalText
	case v.CanInt():
		t.format = func(dst []byte) ([]byte, error) { return strconv.AppendInt(dst, v.Int(), 10), nil }
		t.parse = func(text []byte) error {
			n, err := strconv.ParseInt(string(text), 10, v.Type().Bits())
			v.SetInt(n)
			return err
		}
	case v.CanUint():
		t.format = func(dst []byte) ([]byte, error) { return strconv.AppendUint(dst, v.Uint(), 10), nil }
		t.parse = func(text []byte) error {
			n, err := strconv.ParseUint(string(text), 10, v.Type().Bits())
			v.SetUint(n)
			return err
		}
	default:
		return nil, fmt.Errorf("an ID of type %v cannot be saved: use a string, an integer, or a type with MarshalText and UnmarshalText", v.Type())
	}
	return t, nil
}
