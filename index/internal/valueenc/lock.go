package valueenc

import (
	"reflect"
	"slices"
	"sync"
)

// locks are types whose state belongs to the goroutines that use the original.
// Nobody would ever release a copy that was taken while one was held.
var locks = []reflect.Type{reflect.TypeFor[sync.Mutex](), reflect.TypeFor[sync.RWMutex](), reflect.TypeFor[sync.WaitGroup]()}

func isLock(t reflect.Type) bool {
	return slices.ContainsFunc(locks, func(lock reflect.Type) bool { return definedFrom(t, lock) })
}

func (at position) compileLock(t reflect.Type) (*Plan, error) {
	fields, err := at.compileStruct(t)
	if err != nil {
		return nil, err
	}
	return &Plan{coder: blank(fields.minBytes), size: fields.size, minBytes: fields.minBytes}, nil
}

// blank writes that many zeros, and skips whatever is there when it decodes.
type blank int

func (n blank) append(dst []byte, _ *byte, _ room) ([]byte, error) {
	return append(dst, make([]byte, n)...), nil
}

func (n blank) cut(src []byte, _ *byte) ([]byte, error) {
	if len(src) < int(n) {
		return nil, errShort
	}
	return src[n:], nil
}
