package fault

import "strings"

// Start returns text, or its first most bytes and an ellipsis, for an error to quote.
func Start(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "..."
}

// Brief shortens the message of another package's error, which may quote a whole input.
func Brief(err error) error {
	const mostBytes = 400
	if err == nil || len(err.Error()) <= mostBytes {
		return err
	}
	// The end is kept too, since that is where a chain of errors has its cause.
	text := err.Error()
	return brief{Start(text, mostBytes/2) + strings.ToValidUTF8(text[len(text)-mostBytes/2:], ""), err}
}

type brief struct {
	text  string
	cause error
}

func (b brief) Error() string { return b.text }
func (b brief) Unwrap() error { return b.cause }
