package maptext

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"unicode/utf8"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// MarshalJSON returns an object if encoding/json takes the keys as those of a
// map, and otherwise an array of [key, value]. It refuses a key whose text
// decodes to one that the map does not contain, or is that of another key.
func MarshalJSON(types Types, entries Entries, contains func(k *byte) bool) ([]byte, error) {
	var e encoder
	e.json = json.NewEncoder(&e.out)
	e.json.SetEscapeHTML(false) // the encoder that calls MarshalJSON decides that
	brackets, writeEntry, parse := "[]", e.writePair, parseKey
	if hasName(types.Key) {
		brackets, writeEntry, parse = "{}", e.writeMember, parseName
	}
	e.keys = newKeyChecker(types.Key, parse, contains)
	e.out.WriteByte(brackets[0])
	for k, v := range entries {
		if e.out.Len() > 1 {
			e.out.WriteByte(',')
		}
		if err := writeEntry(mem.ValueCopy(types.Key, k), mem.ValueCopy(types.Value, v)); err != nil {
			return nil, fmt.Errorf("key %s: %w", Quote(types.Key, k), fault.Brief(err))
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
	keys *keyChecker
}

func (e *encoder) writePair(key, value reflect.Value) error {
	e.out.WriteByte('[')
	start := e.out.Len()
	if err := e.write(key.Addr().Interface()); err != nil {
		return err
	}
	if err := e.keys.check(key, string(e.out.Bytes()[start:])); err != nil {
		return err
	}
	e.out.WriteByte(',')
	err := e.write(value.Addr().Interface())
	e.out.WriteByte(']')
	return err
}

func (e *encoder) writeMember(key, value reflect.Value) error {
	name, err := nameOf(key)
	if err != nil {
		return err
	}
	if !utf8.ValidString(name) {
		return errors.New("JSON cannot hold it, since it is not UTF-8")
	}
	if err := e.keys.check(key, name); err != nil {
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
