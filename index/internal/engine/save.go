package engine

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/fpbtree/fpbtree/index/internal/atomicfile"
	"github.com/fpbtree/fpbtree/index/internal/savefile"
	"github.com/fpbtree/fpbtree/index/internal/valueenc"
	"github.com/fpbtree/fpbtree/internal/fault"
)

// withSnapshot calls use with a map that has e's entries as they are now, and
// that does not change: e itself, unless writers may go on meanwhile.
func (e *Engine) withSnapshot(name string, use func(*Engine) error) error {
	traversal, err := e.beginTraversal()
	if err != nil {
		return failed(name, err)
	}
	defer traversal.end()
	snapshot := e
	if e.concurrent {
		snapshot, err = e.privateClone(name)
		if err != nil {
			return err
		}
		defer snapshot.discard()
	} else if err := e.checkUsable(name); err != nil {
		return err
	}
	err = use(snapshot)
	if errors.Is(err, errCycle) {
		err = errCycle // without a word from each lap
	}
	return failed(name, err)
}

// eachBatch calls visit with arrays of the entries, in order, until it returns
// false.
func (e *Engine) eachBatch(name string, visit func(savefile.Batch) bool) (err error) {
	r := Reader{Request: Request{Name: name, Direction: Forward, Keys: true, Values: true, Whole: true}}
	defer r.release()
	keys := &e.schema.keys
	last := keys.Allocate(1)
	for r.copyBatch(e, last, &err) {
		if r.Flip|r.Magnitude != 0 {
			keys.fromWords(r.Keys, r.Len)
		}
		keys.Copy(last, keys.At(r.Keys, r.Len-1))
		r.Next = r.Len
		if !visit(savefile.Batch{Len: r.Len, Keys: (*byte)(r.Keys), Values: (*byte)(r.Values)}) {
			break
		}
	}
	return err
}

func (s *Schema) fileSchema() savefile.Schema {
	return savefile.Schema{Key: s.keys.Reflect, Value: s.values.Reflect, KeyCodec: s.keys.codec, ValueCodec: s.values.codec}
}

// failed returns cause, unless it is nil or already is one, as the error of an operation.
func failed(name string, cause error) error {
	if _, named := cause.(*fault.Error); named || cause == nil { //nolint:errorlint // a wrapped one is the cause of this one
		return cause
	}
	return &fault.Error{Op: name, Err: cause}
}

// Write writes the entries in the saved-map format.
func (e *Engine) Write(name string, to io.Writer) (written int64, err error) {
	return e.writeFile(name, to, e.schema.fileSchema())
}

func (e *Engine) writeFile(name string, to io.Writer, schema savefile.Schema) (written int64, err error) {
	err = e.withSnapshot(name, func(s *Engine) error {
		w, err := savefile.NewWriter(to, schema)
		if err != nil {
			return err
		}
		// The writer keeps its first error, for Close to return.
		err = s.eachBatch(name, func(b savefile.Batch) bool { return w.Write(b) == nil })
		if err == nil {
			err = w.Close()
		}
		written = w.Written()
		return err
	})
	return written, err
}

var _ valueenc.NestedMap = (*Engine)(nil)

// WriteNested is Write, for a map in another's key or value. It will be decoded
// into a zero Map, so it must need none of its options to hold its entries.
func (e *Engine) WriteNested(to io.Writer, spilling bool) error {
	var lost string
	switch s := e.schema; {
	case e.entries.Tree.Order() != nil && s.ownOrder == nil:
		lost = "comparison function"
	case s.keys.codec != nil || s.values.codec != nil:
		lost = "codec"
	case spilling && e.member != nil: // it may also share the lock that the caller holds
		lost = "MemoryBudget"
	default:
		schema := s.fileSchema()
		schema.Spilling = spilling
		_, err := e.writeFile("MarshalBinary", to, schema)
		return errors.Unwrap(err)
	}
	return fmt.Errorf("a map inside a key or value would come back without its %s: "+
		"store it by a codec, or in a type whose UnmarshalBinary makes the map", lost)
}

// Save is Write a file, atomically. It takes its snapshot only once it is its turn.
func (e *Engine) Save(path string) error {
	return failed("Save", atomicfile.Save(path, func(w io.Writer) error {
		_, err := e.Write("Save", w)
		return errors.Unwrap(err) // or "Save" would be said twice
	}))
}

// MarshalBinary returns what Write writes.
func (e *Engine) MarshalBinary() ([]byte, error) {
	var data bytes.Buffer
	if _, err := e.Write("MarshalBinary", &data); err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}
