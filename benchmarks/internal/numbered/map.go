package numbered

import (
	"errors"

	"github.com/fpbtree/fpbtree/index"
)

// Map is the subject as a Scanner.
type Map[K Key, V Value] struct{ Map *index.Map[K, V] }

// Load implements Store.
func (m Map[K, V]) Load(n int) error {
	return m.Map.SetAll(func(yield func(K, V) bool) {
		for i := range n {
			if !yield(KeyAt[K](i), valueAt[V](i, 0)) {
				return
			}
		}
	})
}

// Get implements Store.
func (m Map[K, V]) Get(i int) error {
	v, found, err := m.Map.TryGet(KeyAt[K](i))
	if err == nil && !found {
		return check[V](i, nil)
	}
	return errors.Join(err, check[V](i, bytesOf(&v)))
}

// Set implements Store.
func (m Map[K, V]) Set(i int, version uint64) error {
	_, _, err := m.Map.TrySet(KeyAt[K](i), valueAt[V](i, version))
	return err
}

// Read implements Scanner.
func (m Map[K, V]) Read(from, n int) (err error) {
	i := from
	panicked := index.Try(func() {
		for _, v := range m.Map.From(KeyAt[K](from)).All() {
			err = check[V](i, bytesOf(&v))
			i++
			if err != nil || i == from+n {
				return
			}
		}
		err = check[V](i, nil)
	})
	return errors.Join(panicked, err)
}

// Settle implements Store.
func (m Map[K, V]) Settle() error { return errors.Join(m.Map.Sync(), m.Map.SpillErr()) }

// FileBytes implements Scanner.
func (m Map[K, V]) FileBytes() int64 { return m.Map.Stats().SpillBytes }

// Close implements Store.
func (m Map[K, V]) Close() error { return m.Map.Close() }
