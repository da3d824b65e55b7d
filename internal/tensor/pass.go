package tensor

import "slices"

// Pass is one forward computation. It owns the tensors that its operations
// return, until Close.
type Pass struct {
	device    Device
	live      []*Tensor
	recording bool
	tape      []step
}

// step is an operation whose gradient has yet to be taken.
type step struct {
	output   *Tensor // nil for a loss
	inputs   []*Tensor
	backward func()
}

// NewPass starts a pass for inference.
func NewPass(d Device) *Pass {
	return &Pass{device: d}
}

// NewRecordingPass starts a pass that keeps a tape for [Pass.Backward].
func NewRecordingPass(d Device) *Pass {
	return &Pass{device: d, recording: true}
}

// Upload returns a tensor of row-major values, for use within the pass.
func (p *Pass) Upload(values []float32, rows, cols int) *Tensor {
	return p.device.Upload(values, rows, cols)
}

// Mark is a point in a pass, for [Pass.Sweep].
type Mark int

// Mark returns the present point.
func (p *Pass) Mark() Mark {
	return Mark(len(p.live))
}

// Sweep frees every tensor made since the mark, except keep. Sweeping after
// each layer lets the next one reuse memory that is still in the CPU's cache.
// A recording pass needs them all, and frees nothing.
func (p *Pass) Sweep(since Mark, keep *Tensor) {
	if !p.recording {
		p.free(since, keep)
	}
}

// Backward adds the gradient of the pass's losses to the Grad of every tracked
// weight that they depend on.
func (p *Pass) Backward() {
	for _, s := range slices.Backward(p.tape) {
		if s.output != nil && s.output.Grad == nil {
			continue // no loss depends on it
		}
		for _, x := range s.inputs {
			if tracked(x) && x.Grad == nil {
				x.Grad = p.device.Alloc(x.Rows, x.Cols)
				p.device.Zero(x.Grad)
			}
		}
		s.backward()
		if s.output != nil {
			p.device.Free(s.output.Grad)
			s.output.Grad = nil
		}
	}
	p.tape = nil
}

// Close frees the pass's tensors.
func (p *Pass) Close() {
	p.free(0, nil)
}

func (p *Pass) free(since Mark, keep *Tensor) {
	made := p.live[since:]
	p.live = p.live[:since]
	for _, t := range made {
		if t == keep {
			p.live = append(p.live, t)
		} else {
			p.device.Free(t)
		}
	}
}

func (p *Pass) alloc(rows, cols int) *Tensor {
	t := p.device.Alloc(rows, cols)
	p.live = append(p.live, t)
	return t
}

// record puts an operation on the tape, if a gradient flows through it.
func (p *Pass) record(output *Tensor, backward func(), inputs ...*Tensor) {
	if !p.recording || !slices.ContainsFunc(inputs, tracked) {
		return
	}
	if output != nil {
		output.Tracked = true
	}
	p.tape = append(p.tape, step{output, slices.Clone(inputs), backward})
}

func tracked(t *Tensor) bool {
	return t != nil && t.Tracked
}
