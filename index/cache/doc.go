// Package cache is an ordered cache: its keys can be listed in order, a range
// or a prefix of them can be invalidated without a scan of the rest, and what
// does not fit in memory can overflow to a file.
//
// Memory keeps the most recent values, and those that ristretto finds most
// popular. An [index.Map] says which keys exist, in order.
//
// A Get that follows a successful Set sees that value, unless it has since been
// evicted or has expired. It never sees an older value, one that was deleted or
// cleared, or another key's.
package cache

// The parts, from the outside in:
//
//	Cache   the API, and the one lock that guards all that follows
//	loads, updates, restores, clearings
//	        the calls in progress that a write must overrule, or that hide entries
//	ledger  counts the values that leave, and queues them for OnRemove
//	disk    a spilling map with a log of encoded values; if there is one, it has every entry
//	memory  an in-memory map of decoded entries
//	front   answers hits without the lock, from ristretto, which keeps the popular
//	        entries, and from a window, which keeps the recent ones
//
// All of them work on encoded keys, whose byte order is the order of the keys.
// Whatever the front serves is in memory, and whatever is in memory is on the
// disk, so a change goes to the disk first and a lookup to the front first. No
// function of the caller's ever runs under the lock.
