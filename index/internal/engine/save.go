package engine

import (
	"bytes"
	"errors"
	"io"

	"github.com/fpbtree/fpbtree/index/internal/atomicfile"
	"github.com/fpbtree/fpbtree/index/internal/savefile"
	"github.com/fpbtree/fpbtree/internal/fault"
)

// withSnapshot calls use with a map that has e's entries as they are now, and
// that does not change: e itself, unless writers may go on meanwhile.
func (e *Engine) withSnapshot(name string, use func(*Engine) error) (err error) {
	if !e.concurrent {
		if err = e.checkUsable(name); err != nil {
			return err
		}
		return failed(name, use(e))
	}
	snapshot, err := e.privateClone(name)
	if err != nil {
		return err
	}
	defer snapshot.discard()
	return failed(name, use(snapshot))
}

// eachBatch calls visit with arrays of the entries, in order, until it returns
// false. It verifies what it reads from the spill file.
func (e *Engine) eachBatch(name string, visit func(savefile.Batch) bool) (err error) {
	r := Reader{Scan: Scan{Name: name, Direction: Forward, Keys: true, Values: true}}
	r.scan.Main.Verifies = true
	defer r.release()
	keys := &e.schema.keys
	last := keys.Allocate(1)
	for r.copyBatch(e, last, &err) {
		if r.Flip != 0 {
			keys.unflip(r.Keys, r.Len)
		}
		keys.Copy(last, keys.At(r.Keys, r.Len-1))
		if r.Next = r.Len; !visit(savefile.Batch{Len: r.Len, Keys: r.Keys, Values: r.Values}) {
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
	err = e.withSnapshot(name, func(s *Engine) error {
		w, err := savefile.NewWriter(to, s.schema.fileSchema())
		if err != nil {
			return err
		}
		// The writer keeps its first error, for Close to return.
		if err = s.eachBatch(name, func(b savefile.Batch) bool { return w.Write(b) == nil }); err == nil {
			err = w.Close()
		}
		written = w.Written()
		return err
	})
	return written, err
}

// Save is Write a file, atomically.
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
