package index

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/spill"
)

// pointersIn collects the addresses that v leads to, by the name of their field.
// It does not enter the map itself, which owns its frames and mappings.
func pointersIn(v reflect.Value, name string, found map[uintptr]string) {
	switch v.Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Slice:
		_, seen := found[v.Pointer()]
		found[v.Pointer()] = name
		if v.Kind() == reflect.Pointer && !seen && !v.IsNil() {
			pointersIn(v.Elem(), name, found)
		}
	case reflect.Array:
		for i := range v.Len() {
			pointersIn(v.Index(i), name, found)
		}
	case reflect.Struct:
		for i := 0; i < v.NumField() && v.Type() != reflect.TypeFor[tree.Tree](); i++ {
			pointersIn(v.Field(i), name+"."+v.Type().Field(i).Name, found)
		}
	}
}

// A Go pointer into memory that has been unmapped is fatal once the heap grows over it.
func TestIdleCursorPointsIntoNoGroup(t *testing.T) {
	for name, c := range map[string]struct{ entries, writes int }{
		"hot":     {5000, 0},
		"cold":    {150_000, 0},
		"pending": {150_000, 3000},
	} {
		t.Run(name, func(t *testing.T) {
			m := loaded(t, Options[uint64, uint64]{MemoryBudget: mib}, c.entries, 2)
			for i := range uint32(c.writes) {
				m.Set(mix(i)%uint64(2*c.entries), 1)
			}
			cursor := m.Cursor()
			for step := range 600 {
				if step < 400 {
					require.True(t, cursor.Next())
				} else {
					require.True(t, cursor.Prev())
				}
				if step%100 > 0 {
					continue
				}
				pointers := map[uintptr]string{}
				pointersIn(reflect.ValueOf(&cursor.steps), fmt.Sprint("after step ", step, ": cursor"), pointers)
				table, stats := &m.e.Appender().Table, m.Stats()
				for g := range spill.Group(stats.HotGroups + stats.ColdGroups) {
					start := reflect.ValueOf(table.Address(g)).Pointer()
					for address, field := range pointers {
						if start != 0 && address-start < uintptr(stats.GroupBytes) {
							require.Fail(t, "a pointer into a group", field)
						}
					}
				}
			}
		})
	}
}
