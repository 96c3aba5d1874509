package keyenc

import (
	"errors"
	"fmt"
)

// noOrderError says why a type has no built-in order.
type noOrderError struct {
	why       string
	otherWays string // to order it, besides a codec; may be empty
}

func (e noOrderError) Error() string { return e.why }

const byNewFunc = "pass a comparison function to index.NewFunc, which takes no budget"

// ownOrderError refuses a part of a key, whose fields would not sort as its method does.
func ownOrderError(part, method, where string) error {
	return noOrderError{
		why:       fmt.Sprintf("%s has a %s method, which cannot give its order %s", part, method, where),
		otherWays: byNewFunc + "; or, to sort that struct by its fields, give one of them a tag such as `index:\"\"`",
	}
}

// SuggestCodec adds the ways out to an error of ForType, if a codec, which has this setting, is one.
func SuggestCodec(err error, setting string) error {
	var refusal noOrderError
	switch {
	case !errors.As(err, &refusal):
		return err
	case refusal.otherWays == "":
		return fmt.Errorf("%w, so %s is needed", err, setting)
	default:
		return fmt.Errorf("%w, so %s is needed; or %s", err, setting, refusal.otherWays)
	}
}
