package savefile

import "github.com/fpbtree/fpbtree/internal/wire"

// A map in a file describes its types as a saved one does.

// AppendDescription appends the description of the types, or says which needs a codec.
func (s Schema) AppendDescription(dst []byte) ([]byte, error) {
	l, err := s.compile()
	dst = wire.AppendCount(dst, int(l.flags))
	return wire.AppendBytes(wire.AppendBytes(dst, []byte(l.keys.description)), []byte(l.values.description)), err
}

// AcceptDescription reads a description, and says how it differs from that of these types, if it does.
func (s Schema) AcceptDescription(r *wire.Reader) error {
	l, err := s.compile()
	if err != nil {
		return err
	}
	return l.accept(flags(r.Count(int(knownFlags))), string(r.Bytes()), string(r.Bytes()))
}
