package table

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

// An EntryName names a row of the table.
type EntryName string

const byteSliceEntry EntryName = "bytes"

// EntryNames lists the rows in order.
func EntryNames() []EntryName {
	names := make([]EntryName, len(kinds))
	for i, kind := range kinds {
		names[i] = kind.entryName()
	}
	return names
}

// A kind describes one kind of entry. Keys and values are made from a random
// number, their id, so a fresh copy of any of them can be had at any time.
type kind[K, V any] struct {
	name  EntryName
	key   func(id uint64) K
	less  func(a, b entry[K, V]) bool
	value valueKind[V]
	fold  func(K) uint64 // condenses a key, to compare answers
	// compare, if set, is given to OpenFunc. Such a row is measured only on request.
	compare func(a, b K) int
}

type anyKind interface {
	entryName() EntryName
	usual() bool
	measure(context.Context, measure.Runner, Plan) ([]Cell, error)
}

func (k kind[K, V]) entryName() EntryName { return k.name }

func (k kind[K, V]) usual() bool { return k.compare == nil }

type entry[K, V any] struct {
	key   K
	value V
}

type valueKind[V any] struct {
	make func(id uint64) V
	fold func(V) uint64
}

type (
	object struct{ id, _ uint64 }
	block  [8]uint64

	tenantRow struct {
		Tenant uint32
		Row    int64
	}
	reading struct {
		Series string
		At     time.Time
	}
	account struct {
		region string
		number uint64
	}
	standing struct {
		Score int `index:"desc"`
		Name  string
	}
)

var (
	numbers  = valueKind[int64]{func(id uint64) int64 { return int64(id) }, foldInt}
	pointers = valueKind[*object]{func(id uint64) *object { return &object{id: id} }, func(o *object) uint64 { return o.id }}
	blocks   = valueKind[block]{func(id uint64) block { return block{0: id, 7: ^id} }, func(b block) uint64 { return 3*b[0] + b[7] }}
	texts    = valueKind[string]{func(id uint64) string { return strconv.FormatUint(id, 36) }, foldText[string]}
)

var kinds = []anyKind{
	kind[int64, int64]{
		name: "int64", key: numbers.make, value: numbers, fold: foldInt,
		less: func(a, b entry[int64, int64]) bool { return a.key < b.key },
	},
	kind[int64, *object]{
		name: "int64-ptr", key: numbers.make, value: pointers, fold: foldInt,
		less: func(a, b entry[int64, *object]) bool { return a.key < b.key },
	},
	kind[float64, block]{
		name: "float64-64B", value: blocks, fold: math.Float64bits,
		key:  func(id uint64) float64 { return float64(id>>11) / (1 << 33) },
		less: func(a, b entry[float64, block]) bool { return a.key < b.key },
	},
	kind[time.Time, int64]{
		name: "time", key: instant, value: numbers, fold: foldTime,
		less: func(a, b entry[time.Time, int64]) bool { return a.key.Before(b.key) },
	},
	kind[[16]byte, int64]{
		name: "uuid", key: uuid, value: numbers,
		fold: func(k [16]byte) uint64 { return foldText(k[:]) },
		less: func(a, b entry[[16]byte, int64]) bool { // two words compare faster than bytes.Compare does
			if x, y := binary.BigEndian.Uint64(a.key[:8]), binary.BigEndian.Uint64(b.key[:8]); x != y {
				return x < y
			}
			return binary.BigEndian.Uint64(a.key[8:]) < binary.BigEndian.Uint64(b.key[8:])
		},
	},
	kind[netip.Addr, int64]{
		name: "addr", key: address, value: numbers,
		fold: func(k netip.Addr) uint64 { return foldText(k.AsSlice()) },
		less: func(a, b entry[netip.Addr, int64]) bool { return a.key.Less(b.key) },
	},
	kind[tenantRow, int64]{
		name: "uint32+int64", value: numbers,
		key:  func(id uint64) tenantRow { return tenantRow{uint32(id % 100), int64(id >> 24)} },
		fold: func(k tenantRow) uint64 { return uint64(k.Tenant) + keygen.Mix(uint64(k.Row)) },
		less: func(a, b entry[tenantRow, int64]) bool {
			if a.key.Tenant != b.key.Tenant {
				return a.key.Tenant < b.key.Tenant
			}
			return a.key.Row < b.key.Row
		},
	},
	kind[reading, int64]{
		name: "string+time", value: numbers,
		key:  func(id uint64) reading { return reading{fmt.Sprintf("sensor-%02d", id%streams), instant(id)} },
		fold: func(k reading) uint64 { return foldText(k.Series) + foldTime(k.At) },
		less: func(a, b entry[reading, int64]) bool {
			if a.key.Series != b.key.Series {
				return a.key.Series < b.key.Series
			}
			return a.key.At.Before(b.key.At)
		},
	},
	kind[standing, int64]{
		name: "desc+string", value: numbers,
		key:  func(id uint64) standing { return standing{int(id % 100_000), "player-" + texts.make(id>>32)} },
		fold: func(k standing) uint64 { return uint64(k.Score) + foldText(k.Name) },
		less: func(a, b entry[standing, int64]) bool {
			if a.key.Score != b.key.Score {
				return a.key.Score > b.key.Score
			}
			return a.key.Name < b.key.Name
		},
	},
	kind[string, *object]{
		name: "path-ptr", key: path, value: pointers, fold: foldText[string],
		less: func(a, b entry[string, *object]) bool { return a.key < b.key },
	},
	kind[[]byte, string]{
		name: byteSliceEntry, value: texts, fold: foldText[[]byte],
		key:  func(id uint64) []byte { return fmt.Appendf(nil, "user:%016x", id) },
		less: func(a, b entry[[]byte, string]) bool { return bytes.Compare(a.key, b.key) < 0 },
	},
	kind[string, int64]{
		name: "string300", key: longString, value: numbers, fold: foldText[string],
		less: func(a, b entry[string, int64]) bool { return a.key < b.key },
	},
	kind[*big.Int, int64]{
		name: "func-bigint", value: numbers, fold: (*big.Int).Uint64, compare: (*big.Int).Cmp,
		key: func(id uint64) *big.Int {
			bits := uuid(id)
			return new(big.Int).SetBytes(bits[:])
		},
		less: func(a, b entry[*big.Int, int64]) bool { return a.key.Cmp(b.key) < 0 },
	},
	kind[account, int64]{
		name: "func-struct", value: numbers, compare: compareAccounts,
		key:  func(id uint64) account { return account{fmt.Sprint("region-", id%5), id} },
		fold: func(k account) uint64 { return foldText(k.region) + k.number },
		less: func(a, b entry[account, int64]) bool { return compareAccounts(a.key, b.key) < 0 },
	},
}

func compareAccounts(a, b account) int {
	if order := strings.Compare(a.region, b.region); order != 0 {
		return order
	}
	return cmp.Compare(a.number, b.number)
}

// instant returns a time in the 417 days from the start of 2025.
func instant(id uint64) time.Time { return time.Unix(1_735_689_600, int64(id>>9)).UTC() }

func uuid(id uint64) (key [16]byte) {
	binary.BigEndian.PutUint64(key[:], id)
	binary.BigEndian.PutUint64(key[8:], keygen.Mix(id))
	return key
}

// address returns an IPv4 address.
func address(id uint64) netip.Addr {
	bits := uuid(id)
	return netip.AddrFrom4([4]byte(bits[:4]))
}

// path returns 40 bytes, whose directories many keys share.
func path(id uint64) string {
	return fmt.Sprintf("/srv/data/team-%02d/dir-%03d/%010x.log", id%20, id>>8%200, id>>24)
}

// longString returns 300 bytes: a path and a query.
func longString(id uint64) string {
	text := append(make([]byte, 0, 320), path(id)+"?q="...)
	for len(text) < 300 {
		id = keygen.Mix(id)
		text = strconv.AppendUint(text, id, 16)
	}
	return string(text[:300])
}

func foldInt(n int64) uint64      { return uint64(n) }
func foldTime(t time.Time) uint64 { return uint64(t.UnixNano()) }

// foldText samples the bytes of a long text, since the value shows which entry it is.
func foldText[T string | []byte](text T) uint64 {
	answer := measure.Answer(len(text))
	for i := len(text) - 1; i >= 0; i -= 1 + len(text)/32 {
		answer = answer.With(uint64(text[i]))
	}
	return uint64(answer)
}
