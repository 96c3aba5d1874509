package engine

import (
	"bytes"
	"cmp"
	"fmt"
	"runtime"

	"github.com/fpbtree/fpbtree/index/internal/maptext"
	"github.com/fpbtree/fpbtree/index/internal/savefile"
	"github.com/fpbtree/fpbtree/internal/mem"
)

func (s *Schema) textTypes() maptext.Types {
	return maptext.Types{Key: s.keys.Reflect, Value: s.values.Reflect}
}

// textEntries returns the sequence of a map that does not change. A failure ends it, and goes to *err.
func (e *Engine) textEntries(name string, err *error) maptext.Entries {
	return func(yield func(k, v *byte) bool) {
		*err = e.eachBatch(name, func(b savefile.Batch) bool {
			for i := range b.Len {
				if !yield(e.schema.keys.Type.At(b.Keys, i), e.schema.values.Type.At(b.Values, i)) {
					return false
				}
			}
			return true
		})
	}
}

// String prints the map as fmt prints a built-in one, or says why it cannot be read.
func (e *Engine) String() (text string) {
	// fmt carries no errors, so a cycle that an inner call has found shows only in its text.
	cyclesBefore := cyclesFound.Load()
	acyclic := func(entry []byte) bool {
		return cyclesFound.Load() == cyclesBefore || !bytes.Contains(entry, []byte(errCycle.Error()))
	}
	err := e.withSnapshot("String", func(s *Engine) (err error) {
		var whole bool
		text, whole = maptext.String(s.schema.textTypes(), s.Len(), s.textEntries("String", &err), acyclic)
		if !whole {
			return errCycle
		}
		return err
	})
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return text
}

// MarshalJSON returns the entries as JSON.
func (e *Engine) MarshalJSON() (data []byte, err error) {
	const name = "MarshalJSON"
	err = e.withSnapshot(name, func(s *Engine) (err error) {
		var unreadable, unfindable error
		data, err = maptext.MarshalJSON(s.schema.textTypes(), s.textEntries(name, &unreadable), func(k *byte) (found bool) {
			unfindable = withDecodedKeys(func() (err error) {
				found = s.Get(name, (*mem.Key)(k), nil, &err)
				return err
			})
			return found
		})
		return cmp.Or(unreadable, unfindable, err)
	})
	if err != nil {
		return nil, err
	}
	return data, nil
}

// UnmarshalJSON adds all the entries of a JSON object or array of pairs, or none.
func (e *Engine) UnmarshalJSON(data []byte) error {
	const name = "UnmarshalJSON"
	if err := e.checkUsable(name); err != nil {
		return err
	}
	keys, values, count, err := maptext.UnmarshalJSON(e.schema.textTypes(), data)
	if err != nil || count == 0 {
		return failed(name, err)
	}
	return failed(name, withDecodedKeys(func() error {
		return e.add(name, savefile.Batch{Len: count, Keys: keys, Values: values})
	}))
}

// withDecodedKeys runs f, and returns a nil dereference or the like as an error. JSON
// can make keys that a comparison function or a codec never expected, such as nil.
func withDecodedKeys(f func() error) (err error) {
	defer func() {
		switch panicked := recover().(type) {
		case nil:
		case runtime.Error:
			err = fmt.Errorf("a key, as JSON decodes it, cannot be compared or encoded: %w", panicked)
		default:
			panic(panicked)
		}
	}()
	return f()
}
