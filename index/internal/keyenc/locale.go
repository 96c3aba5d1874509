package keyenc

import (
	"cmp"
	"fmt"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// borrowedTables name the table of x/text that holds CLDR's order for a locale
// whose own is missing, empty or out of its matcher's reach. Without them these
// would silently get the root order. A key is a language, alone or with one
// script, region or collation type.
var borrowedTables = map[string]string{
	"no":       "nn",
	"bs":       "hr",
	"bs-Cyrl":  "bs-Cyrl",
	"sr-Latn":  "hr",
	"gl":       "es",
	"ceb":      "fil",
	"fy":       "lt",
	"fa-AF":    "ps",
	"prs":      "ps",
	"yue":      "zh-Hant",
	"yue-Hans": "zh",
	"yue-CN":   "zh",
	"bo":       "dz",
	"gom":      "kok",
	"fi-trad":  "fi-u-co-standard",
	"sv-trad":  "sv-u-co-standard",
}

// impliedKeywords are the options that CLDR turns on for a locale, and that the
// tables of x/text leave out.
var impliedKeywords = map[string]keywords{
	"fr-CA": {"kb": "true"},
	"th":    {"ka": "shifted"},
}

// valueAliases are other spellings of an option's value. An option without a
// value is on.
var valueAliases = map[string]string{
	"": "true", "yes": "true",
	"primary": "level1", "tertiary": "level3",
}

// keywords are the options that follow -u- in a language tag, such as kn: true.
type keywords map[string]string

// A locale is a language tag, put in terms that x/text honours.
type locale struct {
	table   language.Tag
	options collate.Option
	numeric bool // runs of digits sort by value
}

func parseLocale(name string) (locale, error) {
	tag, err := language.Parse(name)
	if err != nil {
		return locale{}, fmt.Errorf("collate=%s does not name a language: %w", name, err)
	}
	given := keywordsOf(tag)
	// Errors are ignored from here on. They only leave out a part of the tag
	// that x/text would not have used.
	tag, _ = language.All.Canonicalize(tag)
	table, _ := language.Raw.Compose(tag.Raw())
	var implied keywords
	for _, alias := range aliasesOf(tag, given["co"]) {
		if borrowed, ok := borrowedTables[alias]; ok {
			table = language.Raw.MustParse(borrowed)
		}
		if more, ok := impliedKeywords[alias]; ok {
			implied = more
		}
	}
	for _, key := range []string{"co", "va"} {
		table, _ = table.SetTypeForKey(key, cmp.Or(table.TypeForKey(key), given[key]))
	}
	options := language.Und
	for _, key := range []string{"ka", "kb", "kc", "ks"} {
		options, _ = options.SetTypeForKey(key, cmp.Or(given[key], implied[key]))
	}
	return locale{table, collate.OptionsFromTag(options), given["kn"] == "true"}, nil
}

// aliasesOf returns the names under which the maps above may hold a tag,
// the most general first.
func aliasesOf(tag language.Tag, collationType string) []string {
	base, confidence := tag.Base()
	if confidence < language.High {
		return nil // only a guess from the region or script
	}
	_, script, region := tag.Raw()
	name := base.String()
	return []string{name, name + "-" + region.String(), name + "-" + script.String(), name + "-" + collationType}
}

// keywordsOf returns the tag's options. Tag.TypeForKey cannot tell one that
// has no value from one that is absent.
func keywordsOf(tag language.Tag) keywords {
	const keyLength = 2 // values are longer
	extension, _ := tag.Extension('u')
	tokens, found := extension.Tokens(), keywords{}
	for i, key := range tokens {
		if len(key) != keyLength {
			continue
		}
		value := ""
		if i+1 < len(tokens) && len(tokens[i+1]) > keyLength {
			value = tokens[i+1]
		}
		found[key] = cmp.Or(valueAliases[value], value)
	}
	return found
}

func (l locale) newCollator() *collate.Collator { return collate.New(l.table, l.options) }
