package maptext

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// JSON drops unexported fields and alters invalid UTF-8, which can turn a key
// into another, or two keys into one. This file has the checks against that.

// mostQuoted is how many bytes of a key an error shows.
const mostQuoted = 80

// Quote returns the start of a key, for an error.
func Quote(t reflect.Type, k *byte) string {
	switch key := mem.ValueCopy(t, k); {
	case t.Kind() == reflect.String:
		return fmt.Sprintf("%q", fault.Start(key.String(), mostQuoted))
	case mem.PointerFree(t), t.Implements(reflect.TypeFor[fmt.Stringer]()):
		return fault.Start(fmt.Sprint(key), mostQuoted)
	default: // its text may be far longer than its bytes
		return "of type " + t.String()
	}
}

// A keyChecker refuses the keys that would not come back from their text.
type keyChecker struct {
	// parse is parseName or parseKey.
	parse func(text string, key reflect.Value) error
	// contains is the map's.
	contains func(k *byte) bool
	// basic types have no methods and no parts. oneWay ones are not meant to be decoded.
	basic, oneWay bool
	written       map[string]bool
}

func newKeyChecker(t reflect.Type, parse func(string, reflect.Value) error, contains func(k *byte) bool) *keyChecker {
	pointer := reflect.PointerTo(t)
	return &keyChecker{
		parse: parse, contains: contains, written: map[string]bool{},
		basic:  (t.Kind() <= reflect.Float64 || t.Kind() == reflect.String) && pointer.NumMethod() == 0,
		oneWay: t.Kind() == reflect.Interface || implements[json.Marshaler](t) && !implements[json.Unmarshaler](t),
	}
}

func implements[Interface any](t reflect.Type) bool {
	wanted := reflect.TypeFor[Interface]()
	return t.Implements(wanted) || reflect.PointerTo(t).Implements(wanted)
}

func (c *keyChecker) check(key reflect.Value, text string) error {
	switch {
	case c.basic:
		return nil
	case c.written[text]:
		return errLossyKey
	}
	c.written[text] = true
	if c.oneWay {
		return nil
	}
	// Text that does not parse gives its reader an error, and so no wrong key.
	if parsed := reflect.New(key.Type()).Elem(); c.parse(text, parsed) == nil && !c.contains(mem.AddressOf(parsed)) {
		return errLossyKey
	}
	return nil
}

var errLossyKey = errors.New("it would come back from JSON as another key: export its fields, or give it MarshalText and UnmarshalText")

// hidesFields reports whether t has a field that JSON leaves out.
func hidesFields(t reflect.Type, within ...reflect.Type) bool {
	if slices.Contains(within, t) || implements[json.Unmarshaler](t) || implements[encoding.TextUnmarshaler](t) {
		return false
	}
	within = append(slices.Clip(within), t)
	switch t.Kind() {
	case reflect.Array, reflect.Slice, reflect.Pointer, reflect.Map:
		return hidesFields(t.Elem(), within...)
	case reflect.Struct:
		for i := range t.NumField() {
			f := t.Field(i)
			shown := f.IsExported() || f.Anonymous && f.Type.Kind() == reflect.Struct
			if f.Type.Size() > 0 && (!shown || f.Tag.Get("json") == "-" || hidesFields(f.Type, within...)) {
				return true
			}
		}
	}
	return false
}

// wasMended reports whether text has the character that JSON puts in place of invalid UTF-8.
func wasMended(text string) bool {
	return strings.ContainsRune(text, utf8.RuneError) || strings.Contains(text, `\ufffd`)
}
