package bitmap

import (
	"encoding/json"
	"fmt"
)

// MarshalJSON returns the bytes of [Bitmap.MarshalBinary] as a base64 string.
// A list of numbers would be huge for a range, and JavaScript would round them.
//
// A struct that embeds a Bitmap inherits this method, and would be written
// without its other fields. Give the field a name.
func (b Bitmap) MarshalJSON() ([]byte, error) {
	data, err := b.MarshalBinary()
	if err != nil {
		return nil, err
	}
	return json.Marshal(data)
}

// UnmarshalJSON replaces the set with the one that [Bitmap.MarshalJSON] wrote.
// It leaves b as it was on an error, for null, and for {}, which is what the
// first release wrote for any set.
func (b *Bitmap) UnmarshalJSON(text []byte) error {
	var object map[string]json.RawMessage
	if len(text) > 0 && text[0] != '"' && json.Unmarshal(text, &object) == nil && len(object) == 0 {
		return nil
	}
	var data []byte
	if err := json.Unmarshal(text, &data); err != nil {
		return fmt.Errorf("bitmap: %w: the JSON is not a base64 string: %w", ErrCorrupt, err)
	}
	return b.UnmarshalBinary(data)
}
