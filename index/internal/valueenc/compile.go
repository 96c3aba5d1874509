package valueenc

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/cpu"
)

// A position is where a type occurs in the type that is being compiled.
type position struct {
	field  string         // the path of fields that leads here; empty at the top
	within []reflect.Type // the enclosing types
	onHeap bool           // behind a pointer or in a slice
}

func (at position) compile(t reflect.Type) (*Plan, error) {
	if methods, receiver := marshalingOf(t); methods != nil {
		return PlanWith(t, newMarshaled(receiver, methods, at.onHeap)), nil
	}
	if slices.Contains(at.within, t) {
		return nil, at.refuse(t, "recursive")
	}
	at.within = append(slices.Clip(at.within), t)

	size := int(t.Size())
	switch kind := t.Kind(); {
	case isTime(t):
		return &Plan{coder: timeCoder{}, size: size, minBytes: minTimeBytes}, nil
	case kind == reflect.Bool:
		return &Plan{coder: boolCoder{}, size: size, minBytes: 1}, nil
	case kind == reflect.String:
		return &Plan{coder: stringCoder{}, size: size, minBytes: 1}, nil
	case kind == reflect.Complex64, kind == reflect.Complex128:
		return arrayPlan(numberPlan(size/2), 2), nil
	case kind == reflect.Int:
		return wordPlan[int](), nil
	case kind == reflect.Uint, kind == reflect.Uintptr:
		return wordPlan[uint](), nil
	case reflect.Int8 <= kind && kind <= reflect.Float64:
		return numberPlan(size), nil
	case isLock(t):
		return at.compileLock(t)
	case isHandle(t):
		return nil, at.refuse(t, "a unique.Handle, whose copy would not equal it")
	case kind == reflect.Struct:
		return at.compileStruct(t)
	case kind == reflect.Map:
		return at.compileMap(t)
	case kind == reflect.Array && t.Len() == 0:
		return verbatimPlan(0), nil
	case kind == reflect.Array, kind == reflect.Slice, kind == reflect.Pointer:
		return at.compileContainer(t)
	case kind == reflect.Interface:
		return nil, at.refuse(t, "an interface")
	default:
		return nil, at.refuse(t, "not plain data")
	}
}

// isHandle reports whether t is a unique.Handle or is defined from one.
func isHandle(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() > 0 && t.Field(0).PkgPath == "unique"
}

func (at position) refuse(t reflect.Type, what string) error {
	switch {
	case at.field != "":
		return fmt.Errorf("field %s holds %v, which is %s", at.field, t, what)
	case len(at.within) > 0 && at.within[0] != t:
		return fmt.Errorf("it holds %v, which is %s", t, what)
	default:
		return fmt.Errorf("it is %s", what)
	}
}

func (at position) compileStruct(t reflect.Type) (*Plan, error) {
	if t == reflect.TypeFor[time.Location]() {
		_ = time.Local.String() // its fields are empty until it is first used
	}
	var fields structCoder
	var minBytes int64
	for i := range t.NumField() {
		field, inner := t.Field(i), at
		inner.field = strings.TrimPrefix(at.field+"."+field.Name, ".")
		plan, err := inner.compile(field.Type)
		if err != nil {
			return nil, err
		}
		fields = fields.with(int(field.Offset), plan)
		minBytes += plan.minBytes
	}
	size := int(t.Size())
	if minBytes == 0 || len(fields) == 1 && fields[0].copies(size) {
		return verbatimPlan(size), nil
	}
	return &Plan{coder: fields, size: size, minBytes: minBytes}, nil
}

func (at position) compileMap(t reflect.Type) (*Plan, error) {
	at.onHeap = false // entries pass through variables that are reused
	key, err := at.compile(t.Key())
	if err != nil {
		return nil, err
	}
	value, err := at.compile(t.Elem())
	if err != nil {
		return nil, err
	}
	return &Plan{coder: &mapCoder{t, key, value}, size: int(t.Size()), minBytes: 1}, nil
}

// compileContainer compiles an array, a slice or a pointer.
func (at position) compileContainer(t reflect.Type) (*Plan, error) {
	at.onHeap = at.onHeap || t.Kind() != reflect.Array
	elem, err := at.compile(t.Elem())
	switch {
	case err != nil:
		return nil, err
	case t.Kind() == reflect.Array:
		return arrayPlan(elem, t.Len()), nil
	case t.Kind() == reflect.Slice:
		return &Plan{coder: &sliceCoder{t, elem}, size: int(t.Size()), minBytes: 1}, nil
	default:
		return &Plan{coder: &pointerCoder{t.Elem(), elem}, size: int(t.Size()), minBytes: 1}, nil
	}
}

func verbatimPlan(size int) *Plan {
	return &Plan{coder: verbatim(size), size: size, minBytes: int64(size), verbatim: true}
}

func arrayPlan(elem *Plan, n int) *Plan {
	if elem.verbatim {
		return verbatimPlan(n * elem.size)
	}
	return &Plan{coder: &arrayCoder{elem, n}, size: n * elem.size, minBytes: int64(n) * elem.minBytes}
}

func numberPlan(size int) *Plan {
	if cpu.IsBigEndian {
		return &Plan{coder: reversed(size), size: size, minBytes: int64(size)}
	}
	return verbatimPlan(size)
}
