package keyfile

import (
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

const (
	monthPattern = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`
	datePattern  = `\d\d?[- ]` + monthPattern + `[- ]\d{2,4}|` + monthPattern + ` \d\d?,? \d{4}|` +
		`\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d`
	timePattern = `\d\d?:\d\d[\d:.,]*( ?([AP]M|Z|UTC|GMT|[A-Z]{1,3}T|[-+][\d:]+))*`
	uuidPattern = `[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}`
)

var fixedForms = regexp.MustCompile(`(?i)^((` + datePattern + `)([T ]` + timePattern + `)?|` +
	timePattern + `|\d{8}T\d{6}Z?|` + uuidPattern + `)$`)

// hasFixedForm reports whether cell is a date, a time, a UUID or an IP address.
// Such a cell is a string, but like a number it is never a column's name.
func hasFixedForm(cell string) bool {
	_, err := netip.ParseAddr(cell)
	return err == nil || isDottedQuad(cell) || fixedForms.MatchString(cell)
}

// isDottedQuad reports whether cell is an IPv4 address, which may also read as
// a number with grouped thousands. Its parts may be padded with zeros, as in
// 192.168.001.010, but not so that it is a round number.
func isDottedQuad(cell string) bool {
	cell = strings.TrimSpace(cell)
	if strings.Count(cell, ".") != 3 || strings.HasSuffix(cell, ".000") {
		return false
	}
	for part := range strings.SplitSeq(cell, ".") {
		if _, err := strconv.ParseUint(part, 10, 8); err != nil {
			return false
		}
	}
	return true
}
