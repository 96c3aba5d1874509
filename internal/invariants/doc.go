// Package invariants switches on assertions that are too costly for a normal
// build. Build with the invariants tag to run them.
package invariants
