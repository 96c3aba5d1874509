package keyenc

import (
	"bytes"
	"cmp"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"pgregory.net/rapid"
)

// The model works on keys by reflection and never sees an encoding.

var (
	timeType = reflect.TypeFor[time.Time]()
	addrType = reflect.TypeFor[netip.Addr]()
)

// A cell is one step in comparing keys: a scalar, a slice, or whether a pointer
// is set.
type cell struct {
	value  reflect.Value
	desc   bool
	locale string
	field  int  // which top-level field or array element it belongs to
	text   bool // a string or slice column, whether or not it is NULL

	elements [][]cell // of a list
}

// isList reports whether t is an array or slice, as kind says, and not of bytes.
func isList(t reflect.Type, kind reflect.Kind) bool {
	return t.Kind() == kind && t.Elem().Kind() != reflect.Uint8
}

// element returns v[i], or no value if there is none.
func element(v reflect.Value, i int) reflect.Value {
	if !v.IsValid() || i >= v.Len() {
		return reflect.Value{}
	}
	return v.Index(i)
}

// cellsOf flattens v. The cells under a nil pointer have no value.
func cellsOf(t reflect.Type, v reflect.Value, at cell, top bool) []cell {
	at.value = v
	switch {
	case t.Kind() == reflect.Pointer:
		if v.IsValid() {
			at.value, v = reflect.ValueOf(!v.IsNil()), v.Elem()
		}
		return append([]cell{at}, cellsOf(t.Elem(), v, at, false)...)
	case isList(t, reflect.Array):
		var cells []cell
		for i := range t.Len() {
			if top {
				at.field = i
			}
			cells = append(cells, cellsOf(t.Elem(), element(v, i), at, false)...)
		}
		return cells
	case isList(t, reflect.Slice):
		list := at
		list.text, list.locale, list.elements = true, "", [][]cell{}
		at.desc = false // the list is reversed as a whole
		for i := 0; element(v, i).IsValid(); i++ {
			list.elements = append(list.elements, cellsOf(t.Elem(), v.Index(i), at, false))
		}
		return []cell{list}
	case t.Kind() != reflect.Struct || t.ConvertibleTo(timeType) || t.ConvertibleTo(addrType):
		at.text = t.Kind() == reflect.String || t.Kind() == reflect.Slice
		return []cell{at}
	}
	var cells []cell
	for i := range t.NumField() {
		field, inner, value := t.Field(i), at, v
		tag := field.Tag.Get("index")
		inner.desc = at.desc != strings.Contains(tag, "desc")
		_, inner.locale, _ = strings.Cut(tag, "collate=")
		if top {
			inner.field = i
		}
		if v.IsValid() {
			value = v.Field(i)
		}
		if field.Name != "_" {
			cells = append(cells, cellsOf(field.Type, value, inner, false)...)
		}
	}
	return cells
}

func cells[K any](k K) []cell {
	return cellsOf(reflect.TypeFor[K](), reflect.ValueOf(&k).Elem(), cell{}, true)
}

func compareCells(a, b []cell) int {
	return slices.CompareFunc(a, b, func(a, b cell) int {
		if a.desc {
			a, b = b, a
		}
		if a.elements != nil {
			return slices.CompareFunc(a.elements, b.elements, compareCells)
		}
		return compareValues(a.value, b.value, a.locale)
	})
}

func compareValues(a, b reflect.Value, locale string) int {
	switch {
	case !a.IsValid(): // and so is b, or their pointers would have differed
		return 0
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case a.Kind() == reflect.Bool:
		return cmp.Compare(rank[a.Bool()], rank[b.Bool()])
	case a.CanConvert(timeType):
		return as[time.Time](a).Compare(as[time.Time](b))
	case a.CanConvert(addrType):
		return as[netip.Addr](a).Compare(as[netip.Addr](b))
	case locale != "":
		order := collate.New(language.MustParse(locale)).CompareString(a.String(), b.String())
		return cmp.Or(order, cmp.Compare(a.String(), b.String()))
	default:
		return bytes.Compare(bytesOf(a), bytesOf(b))
	}
}

var rank = map[bool]int{false: 0, true: 1}

func as[T any](v reflect.Value) T { return v.Convert(reflect.TypeFor[T]()).Interface().(T) }

func bytesOf(v reflect.Value) []byte {
	if v.Kind() == reflect.String {
		return []byte(v.String())
	}
	return v.Bytes()
}

// matchesPrefix is the meaning of Prefix(prefix), if it has one.
func matchesPrefix(key, prefix []cell) (matches, meaningful bool) {
	for i, last := range slices.Backward(prefix) {
		if last.text {
			matches = compareCells(key[:i], prefix[:i]) == 0 && (!last.value.IsValid() || begins(key[i], last))
			return matches, last.locale == ""
		}
	}
	return false, false
}

func begins(whole, start cell) bool {
	if start.elements == nil {
		return bytes.HasPrefix(bytesOf(whole.value), bytesOf(start.value))
	}
	n := min(len(whole.elements), len(start.elements))
	return slices.CompareFunc(whole.elements[:n], start.elements, compareCells) == 0
}

func leadingCells(key []cell, fields int) []cell {
	return slices.DeleteFunc(slices.Clone(key), func(c cell) bool { return c.field >= fields })
}

// edgy draws mostly from the given values, so that ties are common.
func edgy[T any](other *rapid.Generator[T], edges ...T) *rapid.Generator[T] {
	return rapid.OneOf(rapid.SampledFrom(edges), rapid.SampledFrom(edges), other)
}

var (
	anyBits  = edgy(rapid.Uint64(), 0, 1, 1<<7, 1<<7-1, 1<<15, 1<<31, 1<<63, 1<<63-1, math.MaxUint64)
	anyFloat = edgy(rapid.Map(rapid.Uint64(), math.Float64frombits), 0, math.Copysign(0, -1), 1, -1,
		math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat32, -math.SmallestNonzeroFloat32)
	anyByte    = edgy(rapid.Byte(), 0, 1, 2, 'a', 0x80, 0x81, 0xFD, 0xFE, 0xFF)
	anyText    = rapid.OneOf(rapid.SliceOfN(anyByte, 0, 3), rapid.SliceOfN(rapid.ByteRange('a', 'b'), 0, 20))
	anyWord    = rapid.StringOfN(rapid.SampledFrom([]rune("aAäåzZeé -1\x00\x01\u200b")), 0, 3, -1)
	anySeconds = edgy(rapid.Int64(), 0, -1, -secondsBeforeUnix, math.MinInt64, math.MaxInt64,
		math.MaxInt64-secondsBeforeUnix, math.MaxInt64-secondsBeforeUnix+1)
	anyAddr = rapid.Map(rapid.SampledFrom([]string{
		"", "0.0.0.0", "1.2.3.4", "255.255.255.255", "::", "::ffff:1.2.3.4", "::ffff:1.2.3.4%a",
		"fe80::1", "fe80::1%\x00", "fe80::1%eth", "fe80::1%eth0", "fe80::2", "ffff::",
	}), func(s string) netip.Addr {
		a, _ := netip.ParseAddr(s) // "" gives the zero Addr
		return a
	})
)

// drawLike sets v to a value that shares most of its parts with like, so that
// comparisons reach the later columns. With no like, all of it is new.
func drawLike(t *rapid.T, v, like reflect.Value, collated bool) {
	switch typ := v.Type(); {
	case typ.Kind() == reflect.Pointer:
		if rapid.IntRange(0, 3).Draw(t, "present") > 0 {
			v.Set(reflect.New(typ.Elem()))
			if like.IsValid() {
				like = like.Elem()
			}
			drawLike(t, v.Elem(), like, collated)
		}
	case typ.Kind() == reflect.Struct && !typ.ConvertibleTo(timeType) && !typ.ConvertibleTo(addrType):
		for i := range typ.NumField() {
			field, likeField := typ.Field(i), like
			if like.IsValid() {
				likeField = like.Field(i)
			}
			if field.IsExported() {
				drawLike(t, v.Field(i), likeField, strings.Contains(string(field.Tag), "collate"))
			}
		}
	case isList(typ, reflect.Array) || isList(typ, reflect.Slice):
		if n := rapid.IntRange(-1, 3).Draw(t, "length"); n >= 0 && typ.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(typ, n, n))
		}
		for i := range v.Len() {
			drawLike(t, v.Index(i), element(like, i), collated)
		}
	case like.IsValid() && rapid.Bool().Draw(t, "same"):
		v.Set(like)
	case collated:
		v.SetString(anyWord.Draw(t, "word"))
	case typ.Kind() == reflect.String || typ.Kind() == reflect.Slice:
		var start []byte
		if like.IsValid() {
			start = bytesOf(like)[:rapid.IntRange(0, like.Len()).Draw(t, "shared")]
		}
		v.Set(reflect.ValueOf(slices.Concat(start, anyText.Draw(t, "text"))).Convert(typ))
	default:
		drawScalar(t, v)
	}
}

func drawScalar(t *rapid.T, v reflect.Value) {
	switch {
	case v.CanInt():
		v.SetInt(int64(anyBits.Draw(t, "int")))
	case v.CanUint():
		v.SetUint(anyBits.Draw(t, "uint"))
	case v.CanFloat():
		v.SetFloat(anyFloat.Draw(t, "float"))
	case v.Kind() == reflect.Bool:
		v.SetBool(rapid.Bool().Draw(t, "bool"))
	case v.Kind() == reflect.Array:
		copy(v.Bytes(), rapid.SliceOfN(anyByte, v.Len(), v.Len()).Draw(t, "array"))
	case v.CanConvert(timeType):
		instant := time.Unix(anySeconds.Draw(t, "seconds"), rapid.Int64Range(0, 999_999_999).Draw(t, "nanoseconds"))
		zone := time.FixedZone("", 3600*rapid.IntRange(-12, 12).Draw(t, "zone"))
		v.Set(reflect.ValueOf(instant.In(zone)).Convert(v.Type()))
	default:
		v.Set(reflect.ValueOf(anyAddr.Draw(t, "addr")).Convert(v.Type()))
	}
}
