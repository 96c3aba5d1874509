package engine

import (
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// A map of numbers and values that lie in the leaves can mostly do without an
// operation. These methods inline, so a Map's call goes straight to the tree.

// AppendsWords reports whether the map has word entries and needs no lock, so
// that Appender may be used between BeginWriting and EndWriting.
func (e *Engine) AppendsWords() bool {
	return e.route == viaWords || e.route == viaWordsIfHot && e.member.family.members.Load() == 1
}

// ReadsWords reports whether FindWord may be called.
func (e *Engine) ReadsWords() bool {
	return e.route == viaWords || e.route == viaWordsIfHot && e.aloneAndHot()
}

// Word returns the word of a numeric key, given its bits as mem.Signed reads them.
func (e *Engine) Word(bits int64) int64 { return e.schema.keys.word(bits) }

// FindWord is Get without an operation, where ReadsWords allows it. It returns
// the address of the value, or nil. Keep e alive until that has been read.
func (e *Engine) FindWord(word int64) *mem.Value { return (*mem.Value)(e.entries.Tree.FindHot(word)) }

//go:noinline
func (e *Engine) aloneAndHot() bool { return e.AppendsWords() && e.entries.AllHot() }

// WritesWords reports whether PutWord and SeekWord may be called, between
// BeginWriting and EndWriting.
func (e *Engine) WritesWords() bool { return e.route == viaWords }

// PutWord returns a word's payload, which is its value, and whether the word was present.
func (e *Engine) PutWord(word int64) (payload *node.Payload, found bool) {
	return e.entries.Tree.PutWord(word)
}

// SeekWord finds a word's entry, for Remove.
func (e *Engine) SeekWord(word int64) tree.Found { return e.entries.Tree.SeekWord(word) }

// Remove removes the entry that SeekWord or SeekKey has just found.
func (e *Engine) Remove(f tree.Found) { e.entries.Tree.Remove(f) }

// Appender returns the tree, for a bulk load to append to where AppendsWords allows it.
func (e *Engine) Appender() *tree.Tree { return &e.entries.Tree }
