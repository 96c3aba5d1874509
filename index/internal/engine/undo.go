package engine

import (
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// undoLog is what a transaction has changed in a map without a budget.
type undoLog struct {
	steps []undoStep
	// keys and values are arrays with the capacity of steps, and have each step's entry as it was.
	keys   *mem.Key
	values *mem.Value
	// encodings has the keys that leaves hold encoded, since the caller may change such a key.
	encodings []byte
}

type undoStep struct {
	wasPresent               bool
	encodingFrom, encodingTo int
}

// noteKey readies the step for a key that may be about to change. noteValue adds it.
func (u *undoLog) noteKey(e *Engine, k *mem.Key, key node.Key) {
	keys, t, next := &e.schema.keys, &e.entries.Tree, len(u.steps)
	if next == cap(u.steps) {
		u.grow(e.schema)
	}
	u.steps[:next+1][next].encodingFrom = len(u.encodings)
	if keys.isEncoded() {
		u.encodings = append(u.encodings, key.Bytes...)
		return
	}
	keys.Copy(keys.At(u.keys, next), k)
	if t.Order() != nil { // the stored key may differ from one that compares equal
		var p tree.Path
		if t.Seek(&p, key).Payload != nil {
			stored := t.At(&p)
			keys.load(stored.KeyAt(0), keys.At(u.keys, next))
		}
	}
}

func (u *undoLog) noteValue(s *Schema, wasPresent bool, old *mem.Value) {
	next := len(u.steps)
	u.steps = u.steps[:next+1]
	u.steps[next].wasPresent, u.steps[next].encodingTo = wasPresent, len(u.encodings)
	s.values.Copy(s.values.At(u.values, next), old)
}

func (u *undoLog) grow(s *Schema) {
	const firstSteps = 8
	used := len(u.steps)
	steps := make([]undoStep, used, max(2*used, firstSteps))
	keys, values := s.keys.Allocate(cap(steps)), s.values.Allocate(cap(steps))
	if copy(steps, u.steps) > 0 {
		s.keys.Move((*byte)(keys), (*byte)(u.keys), used)
		s.values.Move((*byte)(values), (*byte)(u.values), used)
	}
	u.steps, u.keys, u.values = steps, keys, values
}

// apply undoes the steps, the last first.
func (u *undoLog) apply(e *Engine, op *operation) {
	keys, values := &e.schema.keys, &e.schema.values
	for i := len(u.steps) - 1; i >= 0; i-- {
		step, k := u.steps[i], keys.At(u.keys, i)
		key := node.Key{Bytes: u.encodings[step.encodingFrom:step.encodingTo]}
		if !keys.isEncoded() {
			key = keys.encode(op, k)
		}
		if step.wasPresent {
			e.set(op, k, key, values.At(u.values, i), nil)
		} else {
			e.remove(op, key, nil)
		}
		e.entries.Trim()
	}
}

// reset empties the log, so that it keeps nothing alive.
func (u *undoLog) reset(s *Schema) {
	if cap(u.steps)*(s.keys.Size+s.values.Size+mem.Size[undoStep]())+cap(u.encodings) > maxPooledBytes {
		*u = undoLog{}
	}
	if noted := min(len(u.steps)+1, cap(u.steps)); noted > 0 {
		s.keys.Clear(u.keys, noted)
		s.values.Clear(u.values, noted)
	}
	u.steps, u.encodings = u.steps[:0], u.encodings[:0]
}
