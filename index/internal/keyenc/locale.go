package keyenc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// borrowedTables name the table of x/text that holds CLDR's order for a locale
// whose own is missing, empty or out of its matcher's reach. Without them these
// would silently get the root order. A key is a language, alone or with one
// script, region or collation type. The table of lt also sets č, š and ž apart,
// which fy does not.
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
	"gom":      "kok",
	"fi-trad":  "fi-u-co-standard",
	"sv-trad":  "sv-u-co-standard",
}

// impliedKeywords are the options that CLDR turns on for a locale, and that the
// tables of x/text leave out.
var impliedKeywords = map[string]keyword{
	"da":    {"kf", "upper"},
	"mt":    {"kf", "upper"},
	"fr-CA": {"kb", "true"},
	"th":    {"ka", "shifted"},
}

// valueAliases are other spellings of an option's value. An option without a
// value is on.
var valueAliases = map[string]string{
	"": "true", "yes": "true",
	"primary": "level1", "tertiary": "level3",
}

// standardType is the value of the option co that names a language's default order.
const standardType = "standard"

// A keyword is one of the options that follow -u- in a language tag, such as kn: true.
type keyword struct{ key, value string }

// valueOf returns the value of the first keyword with that key, or "".
func valueOf(keywords []keyword, key string) string {
	if i := slices.IndexFunc(keywords, func(k keyword) bool { return k.key == key }); i >= 0 {
		return keywords[i].value
	}
	return ""
}

// A locale is a language tag, put in terms that x/text honours.
type locale struct {
	table      language.Tag
	options    collate.Option
	numeric    bool // runs of digits sort by value
	backwards  bool // the last accent counts first
	upperFirst bool
}

func parseLocale(name string) (locale, error) {
	tag, err := language.Parse(name)
	if err != nil {
		return locale{}, fmt.Errorf("collate=%.100s does not name a language: %w", name, err)
	}
	// x/text's errors are ignored from here on. They only leave out a part of the
	// tag that it would not have used.
	tag, _ = language.All.Canonicalize(tag)
	keywords, err := keywordsOf(name)
	if err == nil {
		if variant := tag.TypeForKey("va"); variant != "" { // which en-US-posix spells without -u-
			keywords = append(keywords, keyword{"va", variant})
		}
		err = checkHonoured(tag, keywords)
	}
	if err != nil {
		return locale{}, misorderedError(name, err)
	}
	table, _ := language.Raw.Compose(tag.Raw())
	for _, alias := range aliasesOf(tag, valueOf(keywords, "co")) {
		if borrowed, ok := borrowedTables[alias]; ok {
			table = language.Raw.MustParse(borrowed)
		}
		if implied, ok := impliedKeywords[alias]; ok {
			keywords = append(keywords, implied)
		}
	}
	for _, key := range []string{"co", "va"} {
		// The tables that x/text calls standard are older orders, which are borrowed above.
		if value := valueOf(keywords, key); table.TypeForKey(key) == "" && value != standardType {
			table, _ = table.SetTypeForKey(key, value)
		}
	}
	options := language.Und
	for _, key := range []string{"ka", "kb", "ks"} {
		options, _ = options.SetTypeForKey(key, valueOf(keywords, key))
	}
	return locale{
		table: table, options: collate.OptionsFromTag(options),
		numeric:    valueOf(keywords, "kn") == "true",
		backwards:  valueOf(keywords, "kb") == "true",
		upperFirst: valueOf(keywords, "kf") == "upper",
	}, nil
}

// aliasesOf returns the names under which a list of locales may hold a tag,
// the most general first.
func aliasesOf(tag language.Tag, collationType string) []string {
	base, confidence := tag.Base()
	if confidence < language.High {
		return nil // only a guess from the region or script
	}
	_, _, region := tag.Raw()
	script, _ := tag.Script() // the usual one, if the tag names none
	name := base.String()
	return []string{name, name + "-" + region.String(), name + "-" + script.String(), name + "-" + collationType}
}

// keywordsOf returns the options of a tag that parses. It reads the name, since a
// Tag drops a repeated option and cannot tell one without a value from an absent one.
func keywordsOf(name string) (found []keyword, err error) {
	const keyLength = 2 // an extension's name is shorter, and a value longer
	extension := ""
	for token := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' }) {
		switch {
		case len(token) < keyLength && extension != "x": // all that follows x is private
			extension = token
		case extension != "u":
		case len(token) > keyLength && len(found) == 0:
			return nil, fmt.Errorf("%s is not an option", token)
		case len(token) > keyLength:
			last := &found[len(found)-1]
			last.value = strings.TrimPrefix(last.value+"-"+token, "-")
		case slices.ContainsFunc(found, func(k keyword) bool { return k.key == token }):
			return nil, fmt.Errorf("the option %s is repeated", token)
		default:
			found = append(found, keyword{key: token})
		}
	}
	for i, k := range found {
		found[i].value = cmp.Or(valueAliases[k.value], k.value)
	}
	return found, nil
}
