package index_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"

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
