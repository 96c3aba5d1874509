package savefile

import (
	"fmt"
	"reflect"

	"github.com/fpbtree/fpbtree/index/internal/keyenc"
	"github.com/fpbtree/fpbtree/index/internal/valueenc"
)

// A Schema says what the entries of a file are.
type Schema struct {
	Key, Value reflect.Type
	// A codec is the user's, and is nil for plain data.
	KeyCodec, ValueCodec valueenc.Encoding
	// Expiries marks a cache's file, which has an expiry for each entry.
	Expiries bool
	// Spilling marks the file of a map that is part of a value in a spill file.
	Spilling bool
}

// A column is the keys or the values of a file.
type column struct {
	noun, codecName string
	codecFlag       flags

	t           reflect.Type
	plan        *valueenc.Plan
	description string
}

// A layout is a compiled Schema.
type layout struct {
	keys, values column
	flags        flags
}

// Check reports a type that cannot be saved, as NewWriter and Read would.
func (s Schema) Check() error {
	_, err := s.compile()
	return err
}

func (s Schema) compile() (layout, error) {
	l := layout{
		keys:   column{noun: "key", codecName: "KeyCodec", codecFlag: keyCodecFlag, t: s.Key},
		values: column{noun: "value", codecName: "ValueCodec", codecFlag: valueCodecFlag, t: s.Value},
	}
	if s.Expiries {
		l.flags = expiriesFlag
	}
	if err := l.compileColumn(&l.keys, s.KeyCodec); err != nil {
		return l, err
	}
	err := l.compileColumn(&l.values, s.ValueCodec)
	return l, err
}

func (l *layout) compileColumn(c *column, codec valueenc.Encoding) (err error) {
	if codec != nil {
		l.flags |= c.codecFlag
		c.plan = valueenc.PlanWith(c.t, codec)
	} else if c.plan, err = valueenc.PlanFor(c.t); err != nil {
		settings := "Options"
		if l.hasExpiries() {
			settings = "Config"
		}
		return fmt.Errorf("%s type %v: %w, so %s.%s is needed", c.noun, c.t, err, settings, c.codecName)
	}
	c.describe(l.flags, version)
	if len(c.description) > maxDescriptionBytes {
		return fmt.Errorf("%s type %v takes %d bytes to describe, and the limit is 1 MiB", c.noun, c.t, len(c.description))
	}
	return nil
}

// describe sets the descriptions that the types have in that version of the format.
func (l *layout) describe(version uint32) {
	l.keys.describe(l.flags, version)
	l.values.describe(l.flags, version)
}

func (c *column) describe(f flags, version uint32) {
	c.description = valueenc.Describe(c.t, valueenc.Style{Outline: f&c.codecFlag != 0, Nameless: version == namelessVersion})
}

func (l *layout) hasExpiries() bool { return l.flags&expiriesFlag != 0 }

// accept says why a file with this header cannot be loaded, if it cannot.
func (l *layout) accept(saved flags, keyDescription, valueDescription string) error {
	switch differing := saved ^ l.flags; {
	case saved&^knownFlags != 0:
		return fmt.Errorf("%w: flags %#x are from a newer version", ErrFormat, saved&^knownFlags)
	case differing&l.flags&expiriesFlag != 0:
		return fmt.Errorf("%w: it is a saved map, not a saved cache", ErrFormat)
	case differing&expiriesFlag != 0:
		return fmt.Errorf("%w: it is a saved cache, not a saved map", ErrFormat)
	}
	if err := l.keys.accept(saved, l.flags, keyDescription); err != nil {
		return err
	}
	return l.values.accept(saved, l.flags, valueDescription)
}

// dropKeyCodec prepares to read keys that were saved without a codec, if the map
// may have one only to order them. Such keys need none to be saved.
func (l *layout) dropKeyCodec() {
	if _, err := keyenc.ForType(l.keys.t); err != nil && l.compileColumn(&l.keys, nil) == nil {
		l.flags &^= keyCodecFlag
	}
}

func (c *column) accept(saved, wanted flags, description string) error {
	switch {
	case saved&^wanted&c.codecFlag != 0:
		return fmt.Errorf("%w: the %ss were saved with a %s, and none is set", ErrFormat, c.noun, c.codecName)
	case wanted&^saved&c.codecFlag != 0:
		return fmt.Errorf("%w: the %ss were saved without a %s, and one is set", ErrFormat, c.noun, c.codecName)
	case description == c.description:
		return nil
	}
	wantedType := c.description
	if name := c.t.String(); c.t.Name() != "" && name != wantedType {
		wantedType = name + " (" + wantedType + ")"
	}
	return fmt.Errorf("%w: the saved %ss are %.1000s, not %.1000s%s",
		ErrFormat, c.noun, description, wantedType, firstDifference(description, c.description))
}

func firstDifference(saved, wanted string) string {
	savedField, wantedField := valueenc.DifferingField(saved, wanted), valueenc.DifferingField(wanted, saved)
	switch {
	case savedField == "" && wantedField == "":
		return ""
	case savedField == "" || savedField == wantedField:
		return "; they first differ in field " + wantedField
	case wantedField == "":
		return fmt.Sprintf("; they first differ in field %.1000s", savedField)
	default:
		return fmt.Sprintf("; they first differ in field %s, where the file has %.1000s", wantedField, savedField)
	}
}
