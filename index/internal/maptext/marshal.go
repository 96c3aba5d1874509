package maptext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// MarshalJSON returns an object if encoding/json takes the keys as those of a
// map, and otherwise an array of [key, value].
func MarshalJSON(types Types, entries Entries) ([]byte, error) {
	var e encoder
	e.json = json.NewEncoder(&e.out)
	e.json.SetEscapeHTML(false) // the encoder that calls MarshalJSON decides that
	brackets, writeEntry := "[]", e.writePair
	if hasName(types.Key) {
		brackets, writeEntry = "{}", e.writeMember
	}
	e.out.WriteByte(brackets[0])
	for k, v := range entries {
		if e.out.Len() > 1 {
			e.out.WriteByte(',')
		}
		key := mem.ValueCopy(types.Key, k)
		if err := writeEntry(key, mem.ValueCopy(types.Value, v)); err != nil {
			return nil, fmt.Errorf("key %v: %w", key, err)
		}
	}
	e.out.WriteByte(brackets[1])
	return e.out.Bytes(), nil
}

// An encoder passes keys and values by pointer, so that a MarshalJSON with a
// pointer receiver is found, as its UnmarshalJSON will be.
type encoder struct {
	out  bytes.Buffer
	json *json.Encoder
}

func (e *encoder) writePair(key, value reflect.Value) error {
	return e.write([2]any{key.Addr().Interface(), value.Addr().Interface()})
}

func (e *encoder) writeMember(key, value reflect.Value) error {
	name, err := nameOf(key)
	if err != nil {
		return err
	}
	if err := e.write(name); err != nil {
		return err
	}
	e.out.WriteByte(':')
	return e.write(value.Addr().Interface())
}

func (e *encoder) write(v any) error {
	if err := e.json.Encode(v); err != nil {
		return err
	}
	e.out.Truncate(e.out.Len() - len("\n"))
	return nil
}
