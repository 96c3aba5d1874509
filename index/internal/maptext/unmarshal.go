package maptext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// UnmarshalJSON decodes an object, an array of [key, value], or null. It returns
// the addresses of a new [n]K and [n]V, in the order of the text. A key that the
// text repeats comes once, with its last value, so any keys that are equal were
// meant to differ. With an error, and for null, n is 0.
func UnmarshalJSON(types Types, data []byte) (keys, values *byte, n int, err error) {
	// A Decoder alone would overlook what follows the first value.
	if !json.Valid(data) {
		return nil, nil, 0, json.Unmarshal(data, new(json.RawMessage))
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	opening, err := decoder.Token()
	if err != nil || opening == nil {
		return nil, nil, 0, err
	}
	d := entryDecoder{json: decoder, hidden: hidesFields(types.Key)}
	var readEntry func(key, value reflect.Value) (keyText string, err error)
	switch opening {
	case json.Delim('{'):
		readEntry = d.readMember
	case json.Delim('['):
		readEntry = d.readPair
	default:
		return nil, nil, 0, fmt.Errorf("a map in JSON is an object or an array of [key, value], not %.40s", data)
	}
	keySlice, valueSlice := newSlice(types.Key), newSlice(types.Value)
	places := map[string]int{} // by the key's text
	for entry := 0; decoder.More(); entry++ {
		key, value := reflect.New(types.Key).Elem(), reflect.New(types.Value).Elem()
		text, err := readEntry(key, value)
		if err != nil {
			return nil, nil, 0, fmt.Errorf("entry %d: %w", entry, fault.Brief(err))
		}
		if place, repeated := places[text]; repeated && !d.hidden && !wasMended(text) {
			valueSlice.Index(place).Set(value)
			continue
		}
		places[text] = keySlice.Len()
		push(keySlice, key)
		push(valueSlice, value)
	}
	return mem.Elements(keySlice), mem.Elements(valueSlice), keySlice.Len(), nil
}

func newSlice(elem reflect.Type) reflect.Value { return reflect.New(reflect.SliceOf(elem)).Elem() }

// push appends to the variable slice.
func push(slice, elem reflect.Value) {
	slice.Grow(1)
	slice.SetLen(slice.Len() + 1)
	slice.Index(slice.Len() - 1).Set(elem)
}

type entryDecoder struct {
	json *json.Decoder
	// hidden means that the keys have fields that JSON cannot set.
	hidden bool
}

func (d entryDecoder) readMember(key, value reflect.Value) (string, error) {
	token, err := d.json.Token()
	if err != nil {
		return "", err
	}
	name := token.(string)
	if err = parseName(name, key); err == nil {
		err = d.json.Decode(value.Addr().Interface())
	}
	if err != nil {
		return "", fmt.Errorf("key %q: %w", fault.Start(name, mostQuoted), err)
	}
	return name, nil
}

func (d entryDecoder) readPair(key, value reflect.Value) (string, error) {
	var pair []json.RawMessage
	if err := d.json.Decode(&pair); err != nil {
		return "", fmt.Errorf("not a [key, value]: %w", err)
	}
	if len(pair) != 2 {
		return "", fmt.Errorf("not a [key, value]: it has %d elements", len(pair))
	}
	text, parse := string(pair[0]), parseKey
	if d.hidden {
		parse = parseWholeKey
	}
	if text == "null" && !takesNull(key.Type()) {
		return "", fmt.Errorf("a %v key cannot be null", key.Type())
	}
	if err := parse(text, key); err != nil {
		return "", err
	}
	return text, json.Unmarshal(pair[1], value.Addr().Interface())
}

// takesNull reports whether null means something for a t. encoding/json would just leave another zero.
func takesNull(t reflect.Type) bool {
	return slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface}, t.Kind()) ||
		implements[json.Unmarshaler](t)
}

// parseKey sets the zero variable key from the first element of a pair.
func parseKey(text string, key reflect.Value) error {
	return json.Unmarshal([]byte(text), key.Addr().Interface())
}

// parseWholeKey is parseKey, but refuses a field that it cannot set.
func parseWholeKey(text string, key reflect.Value) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(key.Addr().Interface())
}
