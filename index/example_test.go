package index_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fpbtree/fpbtree/index"
)

func Example() {
	m := index.New[string, int]()
	m.Set("fruit/pear", 3)
	m.Set("fruit/apple", 5)
	m.Set("veg/leek", 2)

	if n, ok := m.Get("veg/leek"); ok {
		fmt.Println(n, "leeks")
	}
	for name, n := range m.Prefix("fruit/").All() {
		fmt.Println(name, n)
	}
	// Output:
	// 2 leeks
	// fruit/apple 5
	// fruit/pear 3
}

func squares(n int) *index.Map[int, int] {
	m := index.New[int, int]()
	for i := range n {
		m.Set(i, i*i)
	}
	return m
}

func ExampleOpen() {
	m, err := index.Open(index.Options[uint64, string]{MemoryBudget: 1 << 20})
	if err != nil {
		log.Fatal(err)
	}
	for k := range uint64(100_000) {
		m.Set(k, fmt.Sprint("value ", k))
	}
	v, _ := m.Get(42)
	fmt.Println(v, m.Stats().ColdGroups > 0, m.Close())
	// Output: value 42 true <nil>
}

func ExampleNewFunc() {
	ages := index.NewFunc[string, int](func(a, b string) int {
		return strings.Compare(strings.ToLower(a), strings.ToLower(b))
	})
	ages.Set("Bob", 30)
	ages.Set("alice", 41)
	ages.Set("BOB", 31) // the same key as "Bob"
	fmt.Println(ages)
	// Output: map[alice:41 BOB:31]
}

func ExampleMap_Prefix() {
	type File struct{ Dir, Name string }
	var sizes index.Map[File, int]
	sizes.Set(File{"src", "main.go"}, 1)
	sizes.Set(File{"src", "util.go"}, 2)
	sizes.Set(File{"src2", "main.go"}, 3)
	fmt.Println(sizes.Prefix(File{"src", "ma"}).Len()) // 1
	fmt.Println(sizes.Prefix(File{Dir: "sr"}).Len())   // 0: Dir must match exactly

	// Output:
	// 1
	// 0
}

func ExampleMap_Save() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	path := filepath.Join(dir, "squares.fpb")
	m := squares(4)

	if err := m.Save(path); err != nil {
		log.Fatal(err)
	}
	var loaded index.Map[int, int]
	if err := loaded.Load(path); err != nil {
		log.Fatal(err)
	}
	fmt.Println(&loaded, os.RemoveAll(dir))
	// Output: map[0:0 1:1 2:4 3:9] <nil>
}

func ExampleMap_MarshalJSON() {
	type Shop struct {
		Name  string
		Stock index.Map[string, int] // named, not embedded
	}
	shop := Shop{Name: "corner"}
	shop.Stock.Set("pear", 3)
	shop.Stock.Set("apple", 5)
	text, err := json.Marshal(shop)
	fmt.Println(string(text), err)
	// Output: {"Name":"corner","Stock":{"apple":5,"pear":3}} <nil>
}

func ExampleMap_Update() {
	var counts index.Map[string, int]
	for _, word := range []string{"to", "be", "or", "not", "to", "be"} {
		counts.Update(word, func(n int, _ bool) (int, bool) { return n + 1, true })
	}
	fmt.Println(maps.Collect(counts.All()))
	// Output: map[be:2 not:1 or:1 to:2]
}

func ExampleMap_SetAll() {
	var m index.Map[int, string]
	err := m.SetAll(slices.All([]string{"zero", "one", "two"}))
	fmt.Println(m.Len(), err)
	// Output: 3 <nil>
}

func ExampleMap_GetMany() {
	values, found := make([]int, 3), make([]bool, 3)
	n := squares(10).GetMany([]int{9, 99, 4}, values, found)
	fmt.Println(n, values, found)
	// Output: 2 [81 0 16] [true false true]
}

func ExampleMap_Clone() {
	m := squares(5)
	snapshot := m.Clone()
	m.From(2).Clear()
	fmt.Println(m.Len(), snapshot.Len())
	// Output: 2 5
}

func ExampleMap_Leading() {
	type Post struct {
		Author string
		Day    int `index:"desc"`
	}
	var titles index.Map[Post, string]
	titles.Set(Post{"a", 1}, "first")
	titles.Set(Post{"a", 9}, "latest")
	titles.Set(Post{"b", 5}, "other")
	fmt.Println(slices.Collect(titles.Leading(Post{Author: "a"}, 1).Values()))
	// Output: [latest first]
}

func ExampleSpan() {
	span := squares(100).Above(10).To(15)
	middle, _, _ := span.Nth(span.Len() / 2)
	fmt.Println(slices.Collect(span.Keys()), middle)
	// Output: [11 12 13 14 15] 13
}

func ExampleCursor() {
	c := squares(100).Cursor()
	for ok := c.Seek(97); ok; ok = c.Next() {
		fmt.Println(c.Key(), c.Value())
	}
	fmt.Println(c.Prev(), c.Key(), c.Err())
	// Output:
	// 97 9409
	// 98 9604
	// 99 9801
	// true 99 <nil>
}

func ExampleTry() {
	m := index.New[string, int]()
	err := index.Try(func() { m.Set(string(make([]byte, 40_000)), 1) })
	fmt.Println(errors.Is(err, index.ErrTooLarge))
	fmt.Println(err)
	// Output:
	// true
	// index: Set: key too large: 40000 bytes, and the limit is 32768 (32 KiB)
}

type jsonCodec[T any] struct{}

func (jsonCodec[T]) Append(dst []byte, v T) ([]byte, error) {
	encoded, err := json.Marshal(v)
	return append(dst, encoded...), err
}

func (jsonCodec[T]) Decode(src []byte) (v T, err error) {
	err = json.Unmarshal(src, &v)
	return v, err
}

// naturalCodec orders numbers that are not negative: by length, and then by digits.
type naturalCodec struct{}

func (naturalCodec) Append(dst []byte, n *big.Int) ([]byte, error) {
	if n.Sign() < 0 {
		return nil, fmt.Errorf("%v is negative", n)
	}
	digits := n.Bytes()
	return append(binary.BigEndian.AppendUint32(dst, uint32(len(digits))), digits...), nil
}

func (naturalCodec) Decode(src []byte) (*big.Int, error) {
	if len(src) < 4 {
		return nil, errors.New("the length is missing")
	}
	return new(big.Int).SetBytes(src[4:]), nil
}

// A KeyCodec gives keys the order of their encodings. Unlike a comparison
// function, it works under a budget.
func ExampleCodec_keys() {
	m, err := index.Open(index.Options[*big.Int, string]{MemoryBudget: 1 << 20, KeyCodec: naturalCodec{}})
	if err != nil {
		log.Fatal(err)
	}
	m.Set(new(big.Int).Lsh(big.NewInt(1), 70), "huge")
	m.Set(big.NewInt(256), "medium")
	m.Set(big.NewInt(9), "small")
	fmt.Println(slices.Collect(m.Keys()), m.Close())
	// Output: [9 256 1180591620717411303424] <nil>
}

func ExampleCodec() {
	m, err := index.Open(index.Options[int, []string]{MemoryBudget: 1 << 20, ValueCodec: jsonCodec[[]string]{}})
	if err != nil {
		log.Fatal(err)
	}
	m.Set(1, []string{"red", "green"})
	tags, _ := m.Get(1)
	fmt.Println(tags, m.Close())
	// Output: [red green] <nil>
}

func ExampleOpenFile() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	path := filepath.Join(dir, "stock.fpb")

	stock, err := index.OpenFile(path, index.Options[string, int]{})
	if err != nil {
		log.Fatal(err)
	}
	stock.Set("pears", 3) // on the disk once it returns

	fmt.Println(stock)
	fmt.Println(stock.Close(), os.RemoveAll(dir))
	// Output:
	// map[pears:3]
	// <nil> <nil>
}

func ExampleMap_Transact() {
	stock := index.New[string, int]()
	stock.Set("shelf", 5)

	err := stock.Transact(func(tx *index.Tx[string, int]) error {
		onShelf, _ := tx.Get("shelf")
		if onShelf < 2 {
			return errors.New("sold out")
		}
		tx.Set("shelf", onShelf-2)
		tx.Set("basket", 2)
		return nil
	})

	fmt.Println(stock, err)
	// Output: map[basket:2 shelf:3] <nil>
}
