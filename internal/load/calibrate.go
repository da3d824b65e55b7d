package load

import (
	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tokenizer"
)

// An encoder's activations are large in the same few places whatever it reads,
// so a little ordinary text is enough to find them.
var sample = [][2]string{
	{"Owls hunt at night, when the mice come out.", ""},
	{"Who went first?", "In 1969, two astronauts landed on the Moon."},
	{"The committee had met twice, but could not agree on a price.", ""},
	{"I didn't enjoy it, and I won't go back!", "This review is about a restaurant."},
	{"Water expands as it freezes, which is why pipes burst in winter.", ""},
	{"Where would you keep a spare key?", "under the mat"},
	{"She lent him her bicycle because his had a flat tyre.", ""},
	{"How long is the river?", "It runs 240 km from the hills to the sea (see the map)."},
	{"Prices rose by 3% last year, the bank said on Monday.", ""},
	{"The children were asleep before the film ended.", "Nobody saw the ending."},
	{"Le train pour Genève part à huit heures.", ""},
	{"To mend a torn page, use thin paper and a little glue.", ""},
}

// calibration finds out what an encoder's matrices multiply, for packing them.
type calibration struct {
	model     nn.Encoder
	weights   []weight
	device    tensor.Device
	tokenizer func() (*tokenizer.Tokenizer, error)
	window    int
}

// powers has the model read the sample in float32, and returns the sum of the
// squares of each input of each matrix.
func (c calibration) powers() (map[*nn.Param][]float32, error) {
	t, err := c.tokenizer()
	if err != nil {
		return nil, err
	}
	defer func() {
		for _, w := range c.weights {
			w.Value = nil
		}
	}()
	if err := upload(c.weights, c.device); err != nil {
		return nil, err
	}
	meter := powerMeter{c.device, make(map[*tensor.Tensor][]float32)}
	pass := tensor.NewPass(meter)
	defer pass.Close()
	c.model.Forward(pass, sampleTexts(t, c.window))

	powers := make(map[*nn.Param][]float32)
	for _, w := range c.weights {
		powers[w.Param] = meter.sums[w.Value]
	}
	return powers, nil
}

func sampleTexts(t *tokenizer.Tokenizer, window int) (texts []nn.Text) {
	for i, pair := range sample {
		var second []int32
		if pair[1] != "" {
			second = tokenizer.IDs(t.Encode(pair[1]))
		}
		in := t.Frame(tokenizer.IDs(t.Encode(pair[0])), second)
		n := min(len(in.IDs), window)
		text := nn.Text{Tokens: in.IDs[:n], Segments: in.Segments[:n], Masked: (i + 1) % n}
		if mask, ok := t.Mask(); ok {
			text.Tokens[text.Masked] = mask
		}
		texts = append(texts, text)
	}
	return texts
}

// powerMeter is a device that sums the squares of what each matrix multiplies.
type powerMeter struct {
	tensor.Device
	sums map[*tensor.Tensor][]float32
}

func (m powerMeter) Linear(y, x, w *tensor.Tensor, end tensor.Ending) {
	if m.sums[w] == nil {
		m.sums[w] = make([]float32, x.Cols)
	}
	sums := m.sums[w]
	for i, value := range m.Download(x) {
		sums[i%x.Cols] += value * value
	}
	m.Device.Linear(y, x, w, end)
}
