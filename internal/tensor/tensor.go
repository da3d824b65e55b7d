// Package tensor defines the operations that models are written in, their
// gradients, and the [Device] that carries them out.
//
// Every tensor is a matrix. A batch has no padding: the tokens of all its
// sequences are stacked as rows, and only attention is told where one sequence
// ends and the next begins.
//
// Operations are methods of a [Pass]. They run eagerly, never modify their
// inputs, and panic on mismatched shapes, which are bugs in the caller.
package tensor

import "fmt"

// Tensor is a matrix held by a device.
type Tensor struct {
	Rows, Cols int

	// Data is the device's own storage. No one else looks inside.
	Data any

	// Tracked asks for a gradient. Set it on the weights to train; a recording
	// pass sets it on everything computed from them.
	Tracked bool

	// Grad accumulates the gradient of a tracked tensor, over every use of it
	// and every backward pass, until it is cleared.
	Grad *Tensor
}

// mustBe panics unless t, if present, has the given shape.
func (t *Tensor) mustBe(what string, rows, cols int) {
	if t != nil && (t.Rows != rows || t.Cols != cols) {
		panic(fmt.Sprintf("tensor: %s is %dx%d, want %dx%d", what, t.Rows, t.Cols, rows, cols))
	}
}
