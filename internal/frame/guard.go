package frame

import "errors"

// encoding/json writes a struct that has no exported field as {}, with no
// error. A type embeds one of the two empty structs here, under an unexported
// alias, so that its data is never dropped in that way. Each goes first in the
// struct, where it takes no space.

// NoJSON makes a type that has no saved form an error in JSON.
type NoJSON struct{}

var errNoJSON = errors.New("this type has no JSON form: save what it holds, and build it again from that")

// MarshalJSON returns an error, because the type has no JSON form.
func (NoJSON) MarshalJSON() ([]byte, error) { return nil, errNoJSON }

// UnmarshalJSON returns an error, unless text is null or {}, which hold nothing.
func (NoJSON) UnmarshalJSON(text []byte) error {
	if holdsNothing(text) {
		return nil
	}
	return errNoJSON
}

// ByPointer is for a type whose MarshalJSON needs a pointer. When encoding/json
// is given such a type by value, it skips the method and writes the exported
// fields. This gives it one field, which fails. The field has the name of the
// method, so that the method hides it from users.
type ByPointer struct{ MarshalJSON needsPointer }

type needsPointer struct{}

func (needsPointer) MarshalJSON() ([]byte, error) {
	return nil, errors.New("this type is saved only through a pointer: pass a pointer to it, or to the struct that holds it")
}
