package mem

import "unsafe"

// Key and Value stand for a map's key and value, whose Go types are unknown here.
// They are used only by address, so that passing one for the other does not compile.
type (
	// Key is the first byte of a key.
	Key byte
	// Value is the first byte of a value.
	Value byte
)

// Lend is [Lend] of a key.
func (k *Key) Lend() *Key { return (*Key)(Lend((*byte)(k))) }

// Typed is a Type whose methods take only the addresses of a T, such as a Key or a Value.
type Typed[T ~byte] struct{ *Type }

// Allocate is [Type.Allocate].
func (t Typed[T]) Allocate(count int) *T { return (*T)(unsafe.Pointer(t.Type.Allocate(count))) }

// At is [Type.At].
func (t Typed[T]) At(array *T, i int) *T { return (*T)(unsafe.Add(unsafe.Pointer(array), i*t.Size)) }

// Copy is [Type.Copy].
func (t Typed[T]) Copy(dst, src *T) {
	t.Type.Copy((*byte)(unsafe.Pointer(dst)), (*byte)(unsafe.Pointer(src)))
}

// Gather is [Type.Gather].
func (t Typed[T]) Gather(dst, src *T, stride, count int) {
	t.Type.Gather((*byte)(unsafe.Pointer(dst)), (*byte)(unsafe.Pointer(src)), stride, count)
}

// Clear is [Type.Clear].
func (t Typed[T]) Clear(p *T, count int) { t.Type.Clear((*byte)(unsafe.Pointer(p)), count) }

// Clone is [Type.Clone].
func (t Typed[T]) Clone(p *T) *T {
	return (*T)(unsafe.Pointer(t.Type.Clone((*byte)(unsafe.Pointer(p)))))
}
