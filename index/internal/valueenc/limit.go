package valueenc

import (
	"errors"
	"fmt"
	"math"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// A value can be far larger encoded than in memory, since its parts may share
// their bytes. So a coder checks each part before it copies it, and once the
// encoding is no longer small, a loop measures the rest before it goes on.

// smallBytes is how much memory may be spent before it is known to be needed.
const smallBytes = 1 << 20

var errNoRoom = errors.New("no room") // result makes it an error for users

// A room is what an encoding may use.
type room struct {
	// end is the greatest length that dst may reach.
	end int
	// measured means that an outer loop has measured this part.
	measured bool
	// spilling means that the bytes are for a spill file, and not for a saved one.
	spilling bool
}

func (p *Plan) roomFor(dst []byte, most int) room {
	return room{end: len(dst) + min(most, math.MaxInt-len(dst)), spilling: p.spilling}
}

func (r room) left(dst []byte) int64          { return int64(r.end - len(dst)) }
func (r room) fits(dst []byte, n int) bool    { return n <= r.end-len(dst) }
func (r room) needsMeasuring(dst []byte) bool { return len(dst) > smallBytes && !r.measured }

// after returns the room of a separate buffer, whose bytes will follow n others.
func (r room) after(n int) room {
	r.end -= n
	return r
}

// result returns out, which a coder made from dst, or else dst and why not.
func (r room) result(dst, out []byte, err error) ([]byte, error) {
	if errors.Is(err, errNoRoom) || err == nil && len(out) > r.end {
		err = tooLarge(r.end - len(dst))
	}
	if err != nil {
		return dst, err
	}
	return out, nil
}

func tooLarge(most int) error {
	return fmt.Errorf("value %w: it encodes to more than %d bytes, which is the limit", fault.ErrTooLarge, most)
}

// appendWithin is e.Append, for an encoding that is part of a plan.
func appendWithin(e Encoding, dst []byte, v *byte, r room) ([]byte, error) {
	var err error
	if m, _ := e.(marshaled); m.nested {
		dst, err = m.appendNested(dst, v, r)
	} else {
		dst, err = e.Append(dst, v)
	}
	if err == nil && len(dst) > r.end {
		err = errNoRoom
	}
	return dst, err
}

// measure subtracts from left the least that the n values at first can take, and
// stops once the result is negative. It calls none of their methods.
func (p *Plan) measure(first *byte, n int, left int64) int64 {
	if p.minBytes > 0 && int64(n) > left/p.minBytes {
		return -1
	}
	return p.measureContents(first, n, left-int64(n)*p.minBytes)
}

// measureContents is measure of what the values point to, which minBytes leaves out.
func (p *Plan) measureContents(first *byte, n int, left int64) int64 {
	for i := 0; i < n && left >= 0 && !p.verbatim; i++ {
		left = measureContents(p.coder, mem.Add(first, i*p.size), left)
	}
	return left
}

func measureContents(c coder, v *byte, left int64) int64 {
	switch c := c.(type) {
	case stringCoder:
		return left - int64(len(*mem.Cast[string](v)))
	case structCoder:
		for _, field := range c {
			left = measureContents(field.coder, mem.Add(v, field.offset), left)
		}
	case *arrayCoder:
		return c.elem.measureContents(v, c.n, left)
	case *pointerCoder:
		if target := *mem.Cast[*byte](v); target != nil {
			return c.target.measure(target, 1, left)
		}
	case *sliceCoder:
		header := *mem.Cast[[]byte](v)
		return c.elem.measure(mem.First(header), len(header), left)
	case *mapCoder:
		return c.measure(v, left)
	}
	return left
}

func (c *mapCoder) measure(v *byte, left int64) int64 {
	key, value := c.newEntry()
	for entry := mem.ValueCopy(c.t, v).MapRange(); left >= 0 && entry.Next(); {
		key.SetIterKey(entry)
		value.SetIterValue(entry)
		left = c.value.measure(mem.AddressOf(value), 1, c.key.measure(mem.AddressOf(key), 1, left))
	}
	return left
}
