package valueenc

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A Style says how much a description tells.
type Style struct {
	// Outline lists only the fields of the outermost struct. It suits a type with a
	// codec, whose inner parts may be private to other packages and change with them.
	Outline bool
	// Nameless leaves out the names of standardTypes, as version 1 of the format does.
	Nameless bool
}

// Describe returns what decides the encoding of t, written much as Go would
// write it: "struct{N int; At []time}". Tags and the names of types are left out.
func Describe(t reflect.Type, style Style) string { return describer{Style: style}.describe(t) }

// standardTypes marshal themselves, and may take each other's bytes without an
// error. Their names never change, so a description can tell them apart. The
// list is part of the file format.
var standardTypes = []string{
	"crypto/sha3.SHA3", "crypto/sha3.SHAKE", "crypto/x509.OID",
	"math/big.Float", "math/big.Int", "math/big.Rat", "math/rand/v2.ChaCha8", "math/rand/v2.PCG",
	"net/netip.Addr", "net/netip.AddrPort", "net/netip.Prefix", "net/url.URL",
}

type describer struct {
	Style
	inStruct bool
	within   []reflect.Type
}

func (d describer) describe(t reflect.Type) string {
	switch methods, receiver := marshalingOf(t); {
	case methods != nil:
		if name := receiver.PkgPath() + "." + receiver.Name(); !d.Nameless && slices.Contains(standardTypes, name) {
			return methods.name + "(" + name + ")"
		}
		return methods.name
	case isTime(t):
		return "time"
	case t.Kind() == reflect.Struct && d.Outline && d.inStruct:
		return "struct"
	case slices.Contains(d.within, t):
		return "recursive"
	}
	d.within = append(slices.Clip(d.within), t)
	switch t.Kind() {
	case reflect.Pointer:
		return "*" + d.describe(t.Elem())
	case reflect.Slice:
		return "[]" + d.describe(t.Elem())
	case reflect.Array:
		if t.Len() == 0 {
			return "[0]"
		}
		return fmt.Sprintf("[%d]%s", t.Len(), d.describe(t.Elem()))
	case reflect.Map:
		return "map[" + d.describe(t.Key()) + "]" + d.describe(t.Elem())
	case reflect.Struct:
		d.inStruct = true
		fields := make([]string, t.NumField())
		for i := range fields {
			fields[i] = t.Field(i).Name + " " + d.describe(t.Field(i).Type)
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	default:
		return t.Kind().String()
	}
}

// DifferingField returns the path of the field of description a in which it
// first differs from b, or "" if that is outside every field of a.
func DifferingField(a, b string) string {
	at := 0
	for at < len(a) && at < len(b) && a[at] == b[at] {
		at++
	}
	if strings.HasPrefix(a[at:], ";") && strings.HasPrefix(b[at:], "}") {
		at++ // a has a field more
	} else if strings.HasPrefix(a[at:], "}") && (strings.HasPrefix(b[at:], ";") || strings.HasSuffix(a[:at], "{")) {
		return "" // a has a field fewer
	}
	var path []string
	for i := range at {
		if (a[i] == ';' || a[i] == '}') && len(path) > 0 {
			path = path[:len(path)-1]
		}
		if a[i] == ';' || a[i] == '{' {
			name, _, _ := strings.Cut(strings.TrimPrefix(a[i+1:], " "), " ")
			path = append(path, name)
		}
	}
	return strings.Join(path, ".")
}
