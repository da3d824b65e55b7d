package tokenizer

// Framed is a model's input: one text or two, among special tokens.
type Framed struct {
	IDs      []int32
	Segments []int32 // for each id, its token type

	// First and Second are where the texts start in IDs. Second is 0 without one.
	First, Second int
}

// A frame is the layout of an input.
type frame []slot

// A slot is a special token's id, firstText or secondText, and its token type.
type slot struct{ id, segment int32 }

const (
	firstText  = -1
	secondText = -2
)

// Frame puts the model's special tokens around a pair of texts, or around a
// single one if second is nil. An empty second that is not nil makes a pair.
func (t *Tokenizer) Frame(first, second []int32) Framed {
	layout := t.pair
	if second == nil {
		layout = t.single
	}
	size := len(first) + len(second) + len(layout)
	f := Framed{IDs: make([]int32, 0, size), Segments: make([]int32, 0, size)}
	for _, s := range layout {
		switch s.id {
		case firstText:
			f.First, f.IDs = len(f.IDs), append(f.IDs, first...)
		case secondText:
			f.Second, f.IDs = len(f.IDs), append(f.IDs, second...)
		default:
			f.IDs = append(f.IDs, s.id)
		}
		for len(f.Segments) < len(f.IDs) {
			f.Segments = append(f.Segments, s.segment)
		}
	}
	return f
}

// Mask returns the id of the token that a masked language model fills in, if
// the vocabulary has one.
func (t *Tokenizer) Mask() (int32, bool) { return t.mask, t.mask >= 0 }

// Window returns the most tokens to give a model that has so many positions. That
// is fewer if its model_max_length is, as it may not have been trained on the rest.
func (t *Tokenizer) Window(positions int) int {
	if t.maxLength >= 1 && t.maxLength < float64(positions) {
		return int(t.maxLength)
	}
	return positions
}

func t5Frames(_, sep int32) (single, pair frame) {
	return frame{{firstText, 0}, {sep, 0}},
		frame{{firstText, 0}, {sep, 0}, {secondText, 0}, {sep, 0}}
}

func bertFrames(cls, sep int32) (single, pair frame) {
	return frame{{cls, 0}, {firstText, 0}, {sep, 0}},
		frame{{cls, 0}, {firstText, 0}, {sep, 0}, {secondText, 1}, {sep, 1}}
}

func robertaFrames(cls, sep int32) (single, pair frame) {
	return frame{{cls, 0}, {firstText, 0}, {sep, 0}},
		frame{{cls, 0}, {firstText, 0}, {sep, 0}, {sep, 0}, {secondText, 0}, {sep, 0}}
}

func xlnetFrames(cls, sep int32) (single, pair frame) {
	return frame{{firstText, 0}, {sep, 0}, {cls, 2}},
		frame{{firstText, 0}, {sep, 0}, {secondText, 1}, {sep, 1}, {cls, 2}}
}
