package keyenc

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
)

const tagKey = "index"

// tagOptions is what a field's tag asks for.
type tagOptions struct {
	direction direction
	collation *collation
}

func parseTag(tag reflect.StructTag) (tagOptions, error) {
	var options tagOptions
	list, found := tag.Lookup(tagKey)
	if !found && strings.Contains(" "+string(tag), " "+tagKey+":") {
		// Ignoring it would silently give the wrong order.
		return options, errors.New(`malformed; the form is index:"desc,collate=en-US"`)
	}
	if list == "" {
		return options, nil
	}
	for option := range strings.SplitSeq(list, ",") {
		option = strings.TrimSpace(option)
		locale, collated := strings.CutPrefix(option, "collate=")
		switch {
		case option == "desc" && options.direction == ascending:
			options.direction = descending
		case collated && options.collation == nil:
			var err error
			if options.collation, err = newCollation(locale); err != nil {
				return options, err
			}
		default:
			return options, fmt.Errorf("option %.100q is unknown or repeated; the options are desc and collate=LANGUAGE", option)
		}
	}
	return options, nil
}
