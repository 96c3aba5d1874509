// Package maptext gives a map's entries as text: for fmt, and to and from JSON.
package maptext

import (
	"fmt"
	"iter"
	"reflect"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// Types are a map's K and V.
type Types struct{ Key, Value reflect.Type }

// Entries yields the addresses of each key and its value, in key order. They
// may point into a stack, and need only be valid during the call.
type Entries = iter.Seq2[*byte, *byte]

// maxPrinted keeps a map that is printed by accident from flooding a log.
const maxPrinted = 100

// String prints a map of length entries as fmt prints a built-in one. After 100
// entries it says how many more there are. It gives up, and returns false, once
// the text of an entry is not sound.
func String(types Types, length int, entries Entries, sound func(entry []byte) bool) (string, bool) {
	text, printed := []byte("map["), 0
	for k, v := range entries {
		if printed > 0 {
			text = append(text, ' ')
		}
		start := len(text)
		text = append(appendElement(text, types.Key, k), ':')
		text = appendElement(text, types.Value, v)
		if !sound(text[start:]) {
			return "", false
		}
		printed++
		if printed == maxPrinted {
			break
		}
	}
	if printed == maxPrinted && length > printed {
		text = fmt.Appendf(text, " ... %d more", length-printed)
	}
	return string(append(text, ']')), true
}

// appendElement prints the t at p as a slice's element, because fmt follows a
// pointer at the top level but not inside a container.
func appendElement(dst []byte, t reflect.Type, p *byte) []byte {
	slice := reflect.MakeSlice(reflect.SliceOf(t), 1, 1)
	slice.Index(0).Set(mem.ValueAt(t, p))
	bracketed := fmt.Sprint(slice.Interface())
	return append(dst, bracketed[1:len(bracketed)-1]...)
}
