package engine

import (
	"cmp"

	"github.com/fpbtree/fpbtree/index/internal/maptext"
	"github.com/fpbtree/fpbtree/index/internal/savefile"
)

func (s *Schema) textTypes() maptext.Types {
	return maptext.Types{Key: s.keys.Reflect, Value: s.values.Reflect}
}

// textEntries returns the sequence of a map that does not change. A failure ends it, and goes to *err.
func (e *Engine) textEntries(name string, err *error) maptext.Entries {
	return func(yield func(k, v *byte) bool) {
		*err = e.eachBatch(name, func(b savefile.Batch) bool {
			for i := range b.Len {
				if !yield(e.schema.keys.At(b.Keys, i), e.schema.values.At(b.Values, i)) {
					return false
				}
			}
			return true
		})
	}
}

// String prints the map as fmt prints a built-in one, or says why it cannot be read.
func (e *Engine) String() (text string) {
	if err := e.withSnapshot("String", func(s *Engine) (err error) {
		text = maptext.String(s.schema.textTypes(), s.Len(), s.textEntries("String", &err))
		return err
	}); err != nil {
		return "<" + err.Error() + ">"
	}
	return text
}

// MarshalJSON returns the entries as JSON.
func (e *Engine) MarshalJSON() ([]byte, error) {
	var data []byte
	if err := e.withSnapshot("MarshalJSON", func(s *Engine) (err error) {
		var unreadable error
		data, err = maptext.MarshalJSON(s.schema.textTypes(), s.textEntries("MarshalJSON", &unreadable))
		return cmp.Or(unreadable, err)
	}); err != nil {
		return nil, err
	}
	return data, nil
}

// UnmarshalJSON adds the entries of a JSON object or array of pairs.
func (e *Engine) UnmarshalJSON(data []byte) error {
	const name = "UnmarshalJSON"
	if err := e.checkUsable(name); err != nil {
		return err
	}
	keys, values, count, err := maptext.UnmarshalJSON(e.schema.textTypes(), data)
	if err != nil {
		return failed(name, err)
	}
	return e.putAll(name, savefile.Batch{Len: count, Keys: keys, Values: values})
}
