package maptext

import (
	"encoding"
	"fmt"
	"reflect"
	"strconv"
)

// This file converts between keys and the names in a JSON object, by the rules
// that encoding/json documents for a built-in map.

// hasName reports whether encoding/json takes t as the key of a map.
func hasName(t reflect.Type) bool {
	if t.Kind() == reflect.Interface || !t.Comparable() {
		return false
	}
	zero := reflect.Zero(t)
	return t.Kind() == reflect.String || zero.CanInt() || zero.CanUint() ||
		t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

func nameOf(key reflect.Value) (string, error) {
	marshaler, marshals := reflect.TypeAssert[encoding.TextMarshaler](key)
	switch {
	case key.Kind() == reflect.String:
		return key.String(), nil
	case key.Kind() == reflect.Pointer && key.IsNil():
		return "", nil
	case marshals:
		text, err := marshaler.MarshalText()
		return string(text), err
	case key.CanInt():
		return strconv.FormatInt(key.Int(), 10), nil
	default:
		return strconv.FormatUint(key.Uint(), 10), nil
	}
}

// parseName sets the zero variable key.
func parseName(name string, key reflect.Value) error {
	t := key.Type()
	unmarshaler, unmarshals := reflect.TypeAssert[encoding.TextUnmarshaler](key.Addr())
	switch {
	case unmarshals:
		return unmarshaler.UnmarshalText([]byte(name))
	case t.Kind() == reflect.String:
		key.SetString(name)
		return nil
	case key.CanInt():
		n, err := strconv.ParseInt(name, 10, t.Bits())
		key.SetInt(n)
		return err
	case key.CanUint():
		n, err := strconv.ParseUint(name, 10, t.Bits())
		key.SetUint(n)
		return err
	case t.Kind() == reflect.Pointer && t.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		if name == "" {
			return nil
		}
		key.Set(reflect.New(t.Elem()))
		return parseName(name, key.Elem())
	default:
		return fmt.Errorf("a %v cannot be a name in an object; use an array of [key, value]", t)
	}
}
