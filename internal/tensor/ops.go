package tensor

// Embed returns the rows of table that ids name.
func (p *Pass) Embed(table *Tensor, ids []int32) *Tensor {
	y := p.alloc(len(ids), table.Cols)
	p.device.Embed(y, table, ids)
	p.record(y, func() { p.device.EmbedGrad(y, table, ids) }, table)
	return y
}

// Add returns x + y.
func (p *Pass) Add(x, y *Tensor) *Tensor {
	return p.End(x, Ending{Plus: y})
}

// Activation is an elementwise function.
type Activation int

// The activations.
const (
	Identity Activation = iota
	ReLU
	GELUTanh // GELU by its tanh approximation
	GELU
	Tanh
)

// Ending is the elementwise work that follows a matrix product, which a device
// can do while the product is still in its cache:
//
//	y = Activation(x + Bias) * Times + Plus
//
// The tensors are optional. Bias is one row, and the others have the shape of x.
type Ending struct {
	Bias        *Tensor
	Activation  Activation
	Times, Plus *Tensor
}

func (e Ending) mustFit(y *Tensor) {
	e.Bias.mustBe("an ending's bias", 1, y.Cols)
	e.Times.mustBe("an ending's factor", y.Rows, y.Cols)
	e.Plus.mustBe("an ending's addend", y.Rows, y.Cols)
}

// End applies an ending to x.
func (p *Pass) End(x *Tensor, end Ending) *Tensor {
	end.mustFit(x)
	y := p.alloc(x.Rows, x.Cols)
	p.device.End(y, x, end)
	p.record(y, func() { p.device.EndGrad(y, x, end) }, x, end.Bias, end.Times, end.Plus)
	return y
}

// Linear returns x·wᵀ with an ending applied. x is [tokens, in] and w is
// [out, in], as PyTorch stores it.
func (p *Pass) Linear(x, w *Tensor, end Ending) *Tensor {
	if p.recording && end != (Ending{}) {
		// The ending's gradient needs the bare product, which fusing would lose.
		return p.End(p.Linear(x, w, Ending{}), end)
	}
	x.mustBe("a linear layer's input", x.Rows, w.Cols)
	y := p.alloc(x.Rows, w.Rows)
	end.mustFit(y)
	p.device.Linear(y, x, w, end)
	p.record(y, func() { p.device.LinearGrad(y, x, w) }, x, w)
	return y
}

// Norm describes a normalisation. Its tensors are one row each.
type Norm struct {
	Gain *Tensor

	// Bias, if set, makes it layer normalisation: a row loses its mean first, and
	// gains the bias last.
	Bias *Tensor

	Epsilon float32 // added to the mean square
	Scale   float32 // multiplies the gain
}

// Normalize divides each row of x by its root mean square, and multiplies it by
// a gain.
func (p *Pass) Normalize(x *Tensor, norm Norm) *Tensor {
	norm.Gain.mustBe("a norm's gain", 1, x.Cols)
	norm.Bias.mustBe("a norm's bias", 1, x.Cols)
	y := p.alloc(x.Rows, x.Cols)
	p.device.Normalize(y, x, norm)
	p.record(y, func() { p.device.NormalizeGrad(y, x, norm) }, x, norm.Gain, norm.Bias)
	return y
}
