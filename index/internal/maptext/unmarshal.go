package maptext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// UnmarshalJSON decodes an object, an array of [key, value], or null. It returns
// the addresses of a new [n]K and [n]V, in the order of the text; of equal keys
// the last should win. With an error, and for null, n is 0.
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
	var readEntry func(decoder *json.Decoder, key, value reflect.Value) error
	switch opening {
	case json.Delim('{'):
		readEntry = readMember
	case json.Delim('['):
		readEntry = readPair
	default:
		return nil, nil, 0, fmt.Errorf("a map in JSON is an object or an array of [key, value], not %.40s", data)
	}
	keySlice, valueSlice := newSlice(types.Key), newSlice(types.Value)
	for ; decoder.More(); n++ {
		if err := readEntry(decoder, appendZero(keySlice), appendZero(valueSlice)); err != nil {
			return nil, nil, 0, fmt.Errorf("entry %d: %w", n, err)
		}
	}
	return mem.Elements(keySlice), mem.Elements(valueSlice), n, nil
}

func newSlice(elem reflect.Type) reflect.Value { return reflect.New(reflect.SliceOf(elem)).Elem() }

// appendZero lengthens the variable slice, and returns its new element.
func appendZero(slice reflect.Value) reflect.Value {
	slice.Grow(1)
	slice.SetLen(slice.Len() + 1)
	return slice.Index(slice.Len() - 1)
}

func readMember(decoder *json.Decoder, key, value reflect.Value) error {
	name, err := decoder.Token()
	if err != nil {
		return err
	}
	if err = parseName(name.(string), key); err == nil {
		err = decoder.Decode(value.Addr().Interface())
	}
	if err != nil {
		return fmt.Errorf("key %q: %w", name, err)
	}
	return nil
}

func readPair(decoder *json.Decoder, key, value reflect.Value) error {
	var pair []json.RawMessage
	if err := decoder.Decode(&pair); err != nil {
		return fmt.Errorf("not a [key, value]: %w", err)
	}
	if len(pair) != 2 {
		return fmt.Errorf("not a [key, value]: it has %d elements", len(pair))
	}
	if err := json.Unmarshal(pair[0], key.Addr().Interface()); err != nil {
		return err
	}
	return json.Unmarshal(pair[1], value.Addr().Interface())
}
