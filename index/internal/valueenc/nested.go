package valueenc

import (
	"fmt"
	"io"
	"reflect"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// A NestedMap is the engine of an index.Map that is part of a key or a value.
type NestedMap interface {
	// WriteNested writes what MarshalBinary returns, or says why a zero Map could
	// not take the map's place by decoding that.
	WriteNested(to io.Writer, spilling bool) error
}

// IsNestedMap reports whether t is an index.Map, whose one field points to its engine.
func IsNestedMap(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 1 &&
		t.Field(0).Type.Kind() == reflect.Pointer && t.Field(0).Type.Implements(reflect.TypeFor[NestedMap]())
}

func (e marshaled) appendNested(dst []byte, v *byte, r room) ([]byte, error) {
	engine := mem.ValueCopy(e.t.Field(0).Type, v)
	if engine.IsNil() {
		return e.Append(dst, v)
	}
	to := boundedBuffer{dst, r}
	if err := engine.Interface().(NestedMap).WriteNested(&to, r.spilling); err != nil {
		return dst, fmt.Errorf("%v: %w", e.t, err)
	}
	return to.bytes, nil
}

type boundedBuffer struct {
	bytes []byte
	room  room
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if !b.room.fits(b.bytes, len(p)) {
		return 0, errNoRoom
	}
	b.bytes = append(b.bytes, p...)
	return len(p), nil
}
