package main

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/fpbtree/fpbtree/index"
)

// A tuning is a flag that sets fields of index.Tuning by name, as in "NodeLines=16,NoPrefetch".
type tuning index.Tuning

func (t tuning) String() string {
	var fields []string
	value := reflect.ValueOf(t)
	for i, name := range tuningFields() {
		if field := value.Field(i); !field.IsZero() {
			fields = append(fields, fmt.Sprintf("%s=%v", name, field))
		}
	}
	return strings.Join(fields, ",")
}

func (t *tuning) Set(list string) error {
	for item := range strings.SplitSeq(list, ",") {
		name, text, hasValue := strings.Cut(strings.TrimSpace(item), "=")
		field := reflect.ValueOf(t).Elem().FieldByNameFunc(func(s string) bool { return strings.EqualFold(s, name) })
		switch field.Kind() {
		case reflect.Bool:
			on, err := strconv.ParseBool(text)
			if hasValue && err != nil {
				return fmt.Errorf("%s must be true or false", name)
			}
			field.SetBool(on || !hasValue)
		case reflect.Int:
			var n byteSize
			if err := n.Set(text); err != nil || field.OverflowInt(int64(n)) {
				return fmt.Errorf("%s needs a whole number, as in %[1]s=16", name)
			}
			field.SetInt(int64(n))
		case reflect.Float64:
			x, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return fmt.Errorf("%s needs a number, as in %[1]s=0.7", name)
			}
			field.SetFloat(x)
		default:
			return fmt.Errorf("unknown field %q: want some of %v", name, tuningFields())
		}
	}
	return nil
}

func tuningFields() []string {
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[tuning]()) {
		names = append(names, field.Name)
	}
	return names
}
