package method

import (
	"net/netip"
	"reflect"
	"slices"
	"sync"
	"time"
)

// orderLookups are the methods that can order a type, the preferred one first.
var orderLookups = []Lookup{
	func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("Compare") },
	func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("Cmp") },
	func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("Less") },
}

// builtIn are the structs whose encoding has the order of their method.
var builtIn = []reflect.Type{reflect.TypeFor[time.Time](), reflect.TypeFor[netip.Addr](), reflect.TypeFor[netip.AddrPort]()}

// OrderName returns the name of the method that orders keys of type t, or "".
func OrderName(t reflect.Type) string {
	method, _ := orderMethod(t)
	return method.Name
}

// orderMethod finds a struct's own Compare, Cmp or Less. Index tags ask for the
// order of the fields instead.
func orderMethod(t reflect.Type) (reflect.Method, bool) {
	if t.Kind() != reflect.Struct || slices.Contains(builtIn, t) || hasIndexTag(t) {
		return reflect.Method{}, false
	}
	for _, lookup := range orderLookups {
		method, ok := lookup.find(t)
		if !ok || !compares(method, t) {
			continue
		}
		// A method that names t was written for it. One that takes an interface may be a field's.
		if method.Type.In(1).Kind() != reflect.Interface || !InheritsAny(t, []Lookup{lookup}) {
			return method, true
		}
	}
	return reflect.Method{}, false
}

func hasIndexTag(t reflect.Type) bool {
	for i := range t.NumField() {
		if _, tagged := t.Field(i).Tag.Lookup("index"); tagged {
			return true
		}
	}
	return false
}

// compares reports whether a method takes one other t, and returns an order.
func compares(method reflect.Method, t reflect.Type) bool {
	f := method.Type // whose first parameter is the receiver
	if f.NumIn() != 2 || f.NumOut() != 1 || !t.AssignableTo(f.In(1)) && !reflect.PointerTo(t).AssignableTo(f.In(1)) {
		return false
	}
	if method.Name == "Less" {
		return f.Out(0).Kind() == reflect.Bool
	}
	return reflect.Zero(f.Out(0)).CanInt()
}

// Order returns the method that [OrderName] names as a comparison function, or nil.
func Order[K any]() func(a, b K) int {
	method, ok := orderMethod(reflect.TypeFor[K]())
	if !ok {
		return nil
	}
	if method.Name != "Less" {
		return byValue[K, int](method.Func)
	}
	less := byValue[K, bool](method.Func)
	return func(a, b K) int {
		switch {
		case less(a, b):
			return -1
		case less(b, a):
			return 1
		default:
			return 0
		}
	}
}

// byValue returns a method as a function of two values, however it takes them.
func byValue[K any, R int | bool](method reflect.Value) func(a, b K) R {
	var byPointer func(a, b *K) R
	switch f := method.Interface().(type) {
	case func(K, K) R:
		return f
	case func(*K, *K) R:
		byPointer = f
	case func(K, *K) R:
		byPointer = func(a, b *K) R { return f(*a, b) }
	case func(*K, K) R:
		byPointer = func(a, b *K) R { return f(a, *b) }
	default:
		byPointer = func(a, b *K) R {
			var result R
			call(method, reflect.ValueOf(a), reflect.ValueOf(b), &result)
			return result
		}
	}
	// The addresses of a and b themselves would move both to the heap at each call.
	pairs := sync.Pool{New: func() any { return new([2]K) }}
	return func(a, b K) R {
		pair := pairs.Get().(*[2]K)
		pair[0], pair[1] = a, b
		result := byPointer(&pair[0], &pair[1])
		clear(pair[:])
		pairs.Put(pair)
		return result
	}
}

// call serves a method whose signature names a type that is unknown here: a
// defined result, or an interface as in Less(than btree.Item). a and b are
// pointers, and result is an *int or a *bool.
func call(method, a, b reflect.Value, result any) {
	receiver, other := method.Type().In(0), method.Type().In(1)
	if receiver.Kind() != reflect.Pointer {
		a = a.Elem()
	}
	// An interface gets the receiver's type if it can, which the method will assert.
	if !b.Type().AssignableTo(other) || a.Type() != b.Type() && a.Type().AssignableTo(other) {
		b = b.Elem()
	}
	got := method.Call([]reflect.Value{a, b})[0]
	switch result := result.(type) {
	case *bool:
		*result = got.Bool()
	case *int:
		*result = int(max(-1, min(got.Int(), 1)))
	}
}
