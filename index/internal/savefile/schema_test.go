package savefile

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// loading returns the error of loading an empty file of one schema as another.
func loading(t *testing.T, saved, wanted Schema) error {
	return Unmarshal((&entries[int, int]{}).file(t, saved, 1), wanted, discard)
}

func TestNamesOfTypesAndTagsDoNotCount(t *testing.T) {
	type id int32
	type row struct {
		ID id `json:"id"`
	}
	assert.NoError(t, loading(t, schemaOf[id, row](), schemaOf[int32, struct{ ID int32 }]()))
}

func TestOtherFilesAreErrFormat(t *testing.T) {
	type row struct{ A, B int }
	plain := schemaOf[int, row]()
	cache, keyCodec, valueCodec, otherType := plain, plain, plain, schemaOf[int, []any]()
	cache.Expiries = true
	keyCodec.KeyCodec = jsonEncoding[int]()
	valueCodec.ValueCodec = jsonEncoding[row]()
	otherType.ValueCodec = jsonEncoding[[]any]()
	header := headerFor(t, plain)
	const notRow = ", not savefile.row (struct{A int; B int}); they first differ in field "
	for want, err := range map[string]error{
		"the saved keys are int64, not int": loading(t, schemaOf[int64, row](), plain),
		"the saved values are struct{A int; B uint}" + notRow + "B": loading(t, schemaOf[int, struct {
			A int
			B uint
		}](), plain),
		"the saved values are struct{B int; A int}" + notRow + "A, where the file has B": loading(t, schemaOf[int, struct{ B, A int }](), plain),
		"the saved values are struct{A int}" + notRow + "B":                              loading(t, schemaOf[int, struct{ A int }](), plain),
		"the saved values are struct{A int; B int; C int}" + notRow + "C":                loading(t, schemaOf[int, struct{ A, B, C int }](), plain),
		"the saved values are struct{A int; B int}, not []interface":                     loading(t, valueCodec, otherType),
		"it is a saved cache, not a saved map":                                           loading(t, cache, plain),
		"it is a saved map, not a saved cache":                                           loading(t, plain, cache),
		"the keys were saved with a KeyCodec, and none is set":                           loading(t, keyCodec, plain),
		"the values were saved without a ValueCodec, and one is set":                     loading(t, plain, valueCodec),
		"it has version 3, and this program reads versions 1 to 2":                       Unmarshal(sealed(append([]byte(Magic), numbers(3)...)), plain, discard),
		"flags 0x8 are from a newer version":                                             Unmarshal(sealed(header[0], numbers(8, 0, 0), nil), plain, discard),
		`it starts with "{}", not with the magic number of a saved map`:                  Unmarshal([]byte("{}"), plain, discard),
	} {
		assert.ErrorIs(t, err, ErrFormat)
		assert.EqualError(t, err, "wrong file format: "+want)
	}
}

func TestOtherTypesAskForACodec(t *testing.T) {
	assert.EqualError(t, schemaOf[error, int]().Check(), "key type error: it is an interface, so Options.KeyCodec is needed")
	cache := schemaOf[int, struct{ F func() }]()
	cache.Expiries = true
	assert.ErrorContains(t, cache.Check(), "field F holds func(), which is not plain data, so Config.ValueCodec is needed")
}
