package tensor

// Device stores tensors and computes on them. Like a stream on a GPU it serves
// one goroutine at a time.
//
// Each operation writes all of y and is documented on the [Pass] method of the
// same name. Its Grad twin takes the same arguments, reads y.Grad, and adds to
// the Grad of each input that has one.
type Device interface {
	// Alloc returns a tensor with undefined contents, and Free takes it back.
	Alloc(rows, cols int) *Tensor
	Free(t *Tensor)
	Zero(t *Tensor)

	// Upload makes a tensor of row-major values, which it may share rather than
	// copy: those of a weight in training must be writable. Download returns a copy.
	Upload(values []float32, rows, cols int) *Tensor
	Download(t *Tensor) []float32

	// NewCache returns an empty cache for one attention layer.
	NewCache() Cache

	// FreeRows is how many rows a Linear takes in about the time of one, which
	// goes on reading the weights.
	FreeRows() int

	Embed(y, table *Tensor, ids []int32)
	EmbedGrad(y, table *Tensor, ids []int32)

	// LinearGrad is only asked about a Linear with no ending.
	Linear(y, x, w *Tensor, end Ending)
	LinearGrad(y, x, w *Tensor)

	End(y, x *Tensor, end Ending)
	EndGrad(y, x *Tensor, end Ending)

	Normalize(y, x *Tensor, norm Norm)
	NormalizeGrad(y, x *Tensor, norm Norm)

	Attend(y, q, k, v *Tensor, a Attention)
	AttendGrad(y, q, k, v *Tensor, a Attention)

	Predict(logits *Tensor, queries []Query) []Prediction

	// CrossEntropyGrad adds weight times the gradient of the targets' negative
	// log-probabilities to logits.Grad.
	CrossEntropyGrad(logits *Tensor, targets []int32, weight float32)
}
