package keyenc

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

// The lists here, and those in docs/collation.md, come from comparing x/text
// (Unicode 6.2, CLDR 23) with ICU 78 (CLDR 48), through Node.js's Intl.Collator,
// for each language that ICU collates. A language's sample is CLDR's names of
// languages, regions, months and days in it, and their letters: singly in both
// cases and, for alphabets of under 90 letters, in pairs. A language is refused
// if a word is out of order. Rarer letters may still differ.

// misorderedLocales have a table that misplaces some words, or have none although
// CLDR gives them an order: the first line and the second. A name is a language,
// alone or with its script.
var misorderedLocales = strings.Fields(`
	ar bo dz et haw hy ja km lv my or pa ta te uk wae zh-Hans yue-Hans
	blo br chr dsb ff-Adlm hsb kk-Arab ku lkt smn tk ug uz wo yi`)

// honouredTypes are the orders, by language and value of the option co, that come out right.
var honouredTypes = strings.Fields("ar-compat de-phonebk fi-trad ko-unihan ln-phonetic sv-trad sv-reformed yue-stroke zh-stroke")

// honouredValues are the values that work, for each option but co.
var honouredValues = map[string][]string{
	"ka": {"noignore", "shifted"},
	"kb": {"false", "true"},
	"kc": {"false"},
	"kf": {"false", "lower"},
	"kn": {"false", "true"},
	"ks": {"level1", "level2", "level3", "level4", "identic"},
	"va": {"posix"},
}

// unrelatedOptions choose a calendar, a currency and the like, and have no bearing on order.
var unrelatedOptions = strings.Fields("ca cf cu dx em fw hc lb lw ms mu nu rg sd ss tz")

// checkHonoured says why a canonical tag, with these options, would give a wrong order.
func checkHonoured(tag language.Tag, given []keyword) error {
	collationType := ""
	for _, option := range given {
		values, known := honouredValues[option.key]
		switch {
		case option.key == "co":
			collationType = option.value
		case slices.Contains(unrelatedOptions, option.key):
		case !known:
			return fmt.Errorf("the option %s is not supported", option.key)
		case !slices.Contains(values, option.value):
			return fmt.Errorf("the option %s can be %s, but not %s", option.key, strings.Join(values, " or "), option.value)
		case option.key == "va" && !slices.Contains(aliasesOf(tag, ""), "en-US"):
			return fmt.Errorf("only en-US has the variant %s", option.value)
		}
	}
	return checkTable(tag, collationType)
}

func checkTable(tag language.Tag, collationType string) error {
	aliases := aliasesOf(tag, collationType)
	among := func(names ...string) bool {
		return slices.ContainsFunc(aliases, func(alias string) bool { return slices.Contains(names, alias) })
	}
	// "standard" names the default order, except in Chinese.
	if collationType != "" && (collationType != standardType || among("zh", "yue")) {
		if !among(honouredTypes...) || among("de-AT") {
			return fmt.Errorf("the tables lack the order %s for this language", collationType)
		}
	} else if among(misorderedLocales...) {
		return fmt.Errorf("the tables lack the right order for %s", aliases[0])
	}
	return nil
}

// misorderedError refuses a tag that checkHonoured has found fault with.
func misorderedError(name string, fault error) error {
	return noOrderError{
		why: fmt.Sprintf("collate=%.100s would give a wrong order: %v", name, fault),
		otherWays: byNewFunc + "; or use a tag that docs/collation.md lists, such as collate=und for no language's rules; " +
			"or put another library's sort key in a []byte column before the string",
	}
}
