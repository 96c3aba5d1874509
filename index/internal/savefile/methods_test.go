package savefile

import (
	"math/big"
	"net/netip"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Whether a struct declares its marshalling methods or only inherits them decides
// its bytes, and is read from what the compiler records. These kept files fail
// if a compiler records it in another way.

type label struct{ text string }

func (l label) MarshalBinary() ([]byte, error) { return []byte("<" + l.text), nil }
func (l *label) UnmarshalBinary(data []byte) error {
	l.text = string(data[1:])
	return nil
}

type (
	genericLabel[T any] struct{ label }

	inherits struct {
		label
		N int8
	}
	inheritsByPointer struct {
		*big.Int
		N int8
	}
	inheritsTime struct {
		time.Time
		N int8
	}
	inheritsOne struct {
		label
		N int8
	}
	genericInherits[T any] struct {
		genericLabel[T]
		N T
	}
	declares               struct{ label }
	genericDeclares[T any] struct{ label }
)

func (inheritsOne) MarshalBinary() ([]byte, error) { return nil, nil }

// The compiler inlines these calls, which leaves much the same code as in a promoted method.
func (d declares) MarshalBinary() ([]byte, error)            { return d.label.MarshalBinary() }
func (d *declares) UnmarshalBinary(b []byte) error           { return d.label.UnmarshalBinary(b) }
func (d genericLabel[T]) MarshalBinary() ([]byte, error)     { return d.label.MarshalBinary() }
func (d *genericLabel[T]) UnmarshalBinary(b []byte) error    { return d.label.UnmarshalBinary(b) }
func (d *genericDeclares[T]) MarshalBinary() ([]byte, error) { return d.label.MarshalBinary() }
func (d *genericDeclares[T]) UnmarshalBinary(b []byte) error { return d.label.UnmarshalBinary(b) }

func TestReleasedEmbeddingsLoad(t *testing.T) {
	type inheriting struct {
		Value    inherits
		Pointer  inheritsByPointer
		Time     inheritsTime
		One      inheritsOne
		Generic  genericInherits[int8]
		Shaped   *genericInherits[*string]
		Nameless struct{ declares }
	}
	type declaring struct {
		Value            declares
		Generic          genericLabel[int8]
		Shaped           genericLabel[*string]
		PointerReceivers genericDeclares[string]
	}
	a := label{"a"}
	checkKind(t, "inherited-methods", inheriting{
		inherits{a, 1}, inheritsByPointer{big.NewInt(7), 2}, inheritsTime{time.Unix(5, 6).UTC(), 3}, inheritsOne{a, 4},
		genericInherits[int8]{genericLabel[int8]{a}, 5}, &genericInherits[*string]{genericLabel[*string]{a}, new(string)},
		struct{ declares }{declares{a}},
	})
	checkKind(t, "declared-methods", declaring{declares{a}, genericLabel[int8]{a}, genericLabel[*string]{a}, genericDeclares[string]{a}})
}

type guarded struct {
	sync.Mutex
	Read, Written sync.RWMutex
	Tasks         sync.WaitGroup
	N             int8
}

// In version 1's file, every lock was held while it was saved.
func TestReleasedLocksLoadUnlocked(t *testing.T) {
	free := entries[int8, *guarded]{keys: []int8{1}, values: []*guarded{{N: 7}}}
	schema := schemaOf[int8, *guarded]()
	checkReleased(t, "locks", schema, free)

	busy := &guarded{N: 7}
	busy.Lock()
	busy.Read.RLock()
	busy.Written.Lock()
	busy.Tasks.Add(1)
	held := entries[int8, *guarded]{keys: []int8{1}, values: []*guarded{busy}}
	require.Equal(t, free.file(t, schema, 1), held.file(t, schema, 1))
}

func TestStandardTypesAreToldApart(t *testing.T) {
	type amount big.Int
	require.EqualError(t, loading(t, schemaOf[int, *big.Rat](), schemaOf[int, *big.Int]()),
		"wrong file format: the saved values are *gob(math/big.Rat), not *gob(math/big.Int)")
	require.ErrorIs(t, loading(t, schemaOf[netip.Prefix, int](), schemaOf[netip.Addr, int]()), ErrFormat)
	require.ErrorIs(t, loading(t, schemaOf[int, []netip.Addr](), schemaOf[int, []url.URL]()), ErrFormat)
	require.ErrorIs(t, loading(t, schemaOf[int, label](), schemaOf[int, url.URL]()), ErrFormat)
	require.NoError(t, loading(t, schemaOf[int, *big.Int](), schemaOf[int, *amount]()))
}
