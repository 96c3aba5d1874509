package engine

import (
	"github.com/fpbtree/fpbtree/index/internal/pending"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// Get reports whether the key is present, and stores its value at v unless that is nil.
func (e *Engine) Get(name string, k *mem.Key, v *mem.Value, err *error) bool {
	if !e.HasShortcuts() {
		return e.GetInOperation(name, k, v, err)
	}
	before := e.BeginReading()
	value, ok := e.Find(k)
	if !ok {
		return e.GetInOperation(name, k, v, err)
	}
	if value != nil && v != nil {
		e.schema.values.Copy(v, value)
	}
	e.EndReading(before)
	return value != nil
}

// GetInOperation is Get for any map.
func (e *Engine) GetInOperation(name string, k *mem.Key, v *mem.Value, err *error) bool {
	op := operation{name: name}
	defer e.end(&op, err)
	e.read(&op)
	return e.get(&op, k, v)
}

func (e *Engine) get(op *operation, k *mem.Key, v *mem.Value) bool {
	key := e.schema.keys.encode(op, k)
	e.awaitKey(op, key, v != nil)
	entry := e.entries.Find(key)
	if entry.Payload != nil && v != nil {
		e.schema.values.load(op, &e.entries.Tree, entry, v)
	}
	return entry.Payload != nil
}

// GetMany looks up an array of count keys, and returns how many are present.
// values, an array as long, and found may be nil.
func (e *Engine) GetMany(keys *mem.Key, count int, values *mem.Value, found []bool) (present int) {
	for from := 0; from == 0 || from < count; from += tree.BatchKeys {
		present += e.getBatch(keys, values, found, from, min(count-from, tree.BatchKeys))
	}
	return present
}

func (e *Engine) getBatch(keys *mem.Key, values *mem.Value, found []bool, from, count int) (present int) {
	op := operation{name: "GetMany"}
	defer e.end(&op, nil)
	e.read(&op)
	var (
		encoded [tree.BatchKeys]node.Key
		entries [tree.BatchKeys]tree.Entry
	)
	kc, vc := &e.schema.keys, &e.schema.values
	for i := range count {
		switch k := kc.At(keys, from+i); {
		case kc.isNumber():
			encoded[i].Word = kc.word(mem.Signed(k, kc.Size)) // which saves a call
		case kc.form == largeKey: // an operation has room for only one
			encoded[i] = kc.keep(kc.encode(&op, k))
		default:
			encoded[i] = kc.encode(&op, k)
		}
	}
	e.awaitKeys(&op, encoded[:count], values != nil)
	e.entries.FindBatch(encoded[:count], entries[:count])
	for i, entry := range entries[:count] {
		if entry.Payload != nil {
			present++
		}
		if found != nil {
			found[from+i] = entry.Payload != nil
		}
		if values == nil {
			continue
		}
		if v := vc.At(values, from+i); entry.Payload != nil && vc.kind == tree.Inline {
			vc.Copy(v, entry.Payload.Value())
		} else {
			vc.Clear(v, 1)
			if entry.Payload != nil {
				vc.load(&op, &e.entries.Tree, entry, v)
			}
		}
	}
	return present
}

func (e *Engine) nearestInOperation(name string, from *mem.Key, d Direction, k *mem.Key, v *mem.Value) bool {
	e.checkBound(name, from, nil)
	op := operation{name: name}
	defer e.end(&op, nil)
	e.read(&op)
	start := tree.Gap{Key: e.schema.keys.encode(&op, from), After: d == Backward, Set: true}
	return e.firstBetween(&op, &start, &tree.Gap{}, d, k, v)
}

// firstBetween finds the first entry of a scan from one gap to another.
func (e *Engine) firstBetween(op *operation, from, end *tree.Gap, d Direction, k *mem.Key, v *mem.Value) bool {
	var (
		scan  pending.MergedScan
		first tree.Slice
	)
	e.awaitFirst(op, from, end, d)
	e.entries.Start(&scan, from, d)
	found := e.entries.Next(&scan, end, 1, &first) && e.loadFirst(op, &first, k, v)
	scan.Release()
	return found
}

// loadFirst copies out the first entry of a slice, and returns true.
func (e *Engine) loadFirst(op *operation, s *tree.Slice, k *mem.Key, v *mem.Value) bool {
	e.schema.keys.loadFirst(op, s, k)
	e.schema.values.load(op, &e.entries.Tree, s.First(), v)
	return true
}

// Rank returns the number of keys less than the key, and whether it is present.
func (e *Engine) Rank(k *mem.Key) (n int, found bool) {
	e.checkBound("Rank", k, nil)
	op := operation{name: "Rank"}
	defer e.end(&op, nil)
	e.read(&op)
	key := e.schema.keys.encode(&op, k)
	e.awaitKey(&op, key, false)
	return e.entries.Rank(key)
}

// Len returns the number of entries.
func (e *Engine) Len() int {
	if e.route >= viaWordsIfHot { // a clone's writes leave the count alone
		return e.entries.Len()
	}
	return e.Count(&Bounds{})
}
