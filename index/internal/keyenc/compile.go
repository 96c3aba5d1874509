package keyenc

import (
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/fpbtree/fpbtree/index/internal/method"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// A place is where a value sits in a key, with what the tags above it ask for.
type place struct {
	name       string // the path of fields from the key; empty for the key itself
	offset     int
	direction  direction
	collation  *collation
	within     []reflect.Type // the enclosing structs, arrays and slices
	unexported bool           // the nearest field is not exported
}

// compile returns the columns of the key type t and, if it is a struct of
// columns, how many of them each number of leading fields covers.
func compile(t reflect.Type) (columns []column, leading []int, err error) {
	if name := method.OrderName(t); name != "" {
		return nil, nil, ownOrderError("it", name, "under a MemoryBudget or in a cache")
	}
	k, ok := kindOf(t)
	switch {
	case !ok && t.Kind() == reflect.Struct:
		return place{}.structColumns(t)
	case !ok || k == kindBool || k == kindPointer:
		return nil, nil, noOrderError{why: "it has no built-in order"}
	case k == kindTuple || k == kindList:
		columns, err = place{}.columns(t)
		return columns, nil, err
	case k == kindString:
		k = kindWholeString
	case k == kindBytes:
		k = kindWholeBytes
	case k == kindIP:
		k = kindWholeIP
	}
	return []column{{kind: k, size: int(t.Size())}}, nil, nil
}

// kindOf returns the kind of a type that is a single column.
func kindOf(t reflect.Type) (kind, bool) {
	switch t.Kind() {
	case reflect.String:
		return kindString, true
	case reflect.Slice:
		if isIP(t) {
			return kindIP, true
		}
		if t.Elem().Kind() == reflect.Uint8 {
			return kindBytes, true
		}
		return kindList, true
	case reflect.Array:
		if t.Elem().Kind() == reflect.Uint8 {
			return kindArray, true
		}
		return kindTuple, true
	case reflect.Bool:
		return kindBool, true
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		return kindUint, true
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return kindInt, true
	case reflect.Float32, reflect.Float64:
		return kindFloat, true
	case reflect.Pointer:
		return kindPointer, t.Elem().Kind() != reflect.Pointer
	case reflect.Struct:
		// Their fields are unexported, so only types defined from them convert.
		if t.ConvertibleTo(reflect.TypeFor[time.Time]()) {
			return kindTime, true
		}
		return kindAddr, t.ConvertibleTo(reflect.TypeFor[netip.Addr]())
	default:
		return 0, false
	}
}

// columns returns the columns of a t that sits at this place.
func (at place) columns(t reflect.Type) ([]column, error) {
	if name := method.OrderName(t); name != "" {
		return nil, ownOrderError(at.describe(t), name, "as a column")
	}
	k, ok := kindOf(t)
	if !ok && t.Kind() != reflect.Struct {
		return nil, at.needsCodec(t, "has no built-in order")
	}
	if at.collation != nil && (!ok || k != kindString && k != kindPointer && k != kindTuple && k != kindList) {
		return nil, fmt.Errorf("field %s: tag option collate needs a string, not %v", at.name, t)
	}
	if !ok {
		columns, _, err := at.structColumns(t)
		return columns, err
	}

	c := column{kind: k, direction: at.direction, offset: at.offset, size: int(t.Size()), name: at.name}
	switch {
	case k == kindTuple || k == kindList:
		return at.listColumns(t, c)
	case k == kindPointer && at.unexported:
		// Its owner may rely on the address, as unique.Handle does, and
		// decoding can only give back a copy of the target.
		return nil, at.needsCodec(t, "is an unexported pointer")
	case k == kindPointer:
		at.offset = 0
		var err error
		if c.target, err = at.columns(t.Elem()); err != nil {
			return nil, err
		}
		c.newTarget = allocator(t.Elem())
	case at.collation != nil:
		c.kind, c.collation = kindCollated, at.collation
	case c.size == 0:
		return nil, nil
	}
	return []column{c}, nil
}

// inside returns the place of the parts of a t that sits at this place.
func (at place) inside(t reflect.Type) (place, error) {
	if slices.Contains(at.within, t) {
		return at, at.needsCodec(t, "is recursive")
	}
	at.within = append(slices.Clip(at.within), t)
	return at, nil
}

// listColumns completes c, the column of the array or slice type t.
func (at place) listColumns(t reflect.Type, c column) ([]column, error) {
	if t.PkgPath() == "math/big" {
		// Its numbers keep their lowest digit first.
		return nil, at.needsCodec(t, "would not sort by value")
	}
	element, err := at.inside(t)
	if err != nil {
		return nil, err
	}
	element.offset = 0
	if c.target, err = element.columns(t.Elem()); err != nil {
		return nil, err
	}
	c.stride = int(t.Elem().Size())
	if c.kind == kindList {
		c.newElements = elementAllocator(t)
	} else if c.length = t.Len(); c.size == 0 {
		return nil, nil
	}
	return []column{c}, nil
}

func (at place) structColumns(t reflect.Type) (columns []column, leading []int, err error) {
	if at, err = at.inside(t); err != nil {
		return nil, nil, err
	}
	leading = make([]int, t.NumField()+1)
	for i := range t.NumField() {
		more, err := at.fieldColumns(t.Field(i))
		if err != nil {
			return nil, nil, err
		}
		columns = append(columns, more...)
		leading[i+1] = len(columns)
	}
	return columns, leading, nil
}

// fieldColumns returns the columns of one field of the struct at this place.
func (at place) fieldColumns(f reflect.StructField) ([]column, error) {
	at.name = strings.TrimPrefix(at.name+"."+f.Name, ".")
	at.offset += int(f.Offset)
	options, err := parseTag(f.Tag)
	if err != nil {
		return nil, fmt.Errorf("field %s: tag `%.200s`: %w", at.name, f.Tag, err)
	}
	at.direction ^= options.direction
	at.collation = options.collation
	at.unexported = !f.IsExported()
	if f.Name == "_" {
		return nil, nil // as == ignores it
	}
	return at.columns(f.Type)
}

func (at place) needsCodec(t reflect.Type, why string) error {
	return noOrderError{why: at.describe(t) + " " + why}
}

// describe names the t at this place, for an error.
func (at place) describe(t reflect.Type) string {
	if at.name == "" {
		return fmt.Sprintf("its element (%v)", t)
	}
	return fmt.Sprintf("field %s (%v)", at.name, t)
}

// allocator returns a function that allocates a zero t. The commonest targets
// avoid reflect: the collector only needs to know where the pointers are.
func allocator(t reflect.Type) func() *byte {
	if k, ok := kindOf(t); ok {
		switch k {
		case kindString:
			return allocate[string]
		case kindBool, kindUint, kindInt, kindFloat:
			return allocate[uint64]
		case kindTime:
			return allocate[time.Time]
		}
	}
	return func() *byte { return mem.New(t) }
}

func allocate[T any]() *byte { return mem.Cast[byte](new(T)) }
