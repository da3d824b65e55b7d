package tensor

// Attention describes one use of multi-head attention over a batch.
type Attention struct {
	Heads     int
	Sequences []Sequence // in the order of their rows
	Scaled    bool       // divides the scores by the square root of a head's width

	// These are optional, and for self-attention only.
	Bias  *RelativeBias
	Terms []RelativeTerm
}

// Sequence is one sequence's share of an [Attention].
type Sequence struct {
	// Queries and Keys count its rows of q, and of k and v.
	Queries, Keys int

	// Cache, if set, holds Cached keys and values from earlier passes. This
	// pass's are stored after those, replacing any beyond them, and the queries
	// see both.
	Cache  Cache
	Cached int

	// Parents, if set, makes self-attention causal. It arranges all the keys,
	// cached and new, as a forest: Parents[i] < i is the token before token i,
	// or -1. A token sees itself and its ancestors, and its position is its
	// depth. Plain text is a chain; beams, and options that share a prefix,
	// branch.
	Parents []int32
}

// Chain returns the Parents of plain text.
func Chain(tokens int) []int32 {
	parents := make([]int32, tokens)
	for i := range parents {
		parents[i] = int32(i - 1)
	}
	return parents
}

// Cache is a device's storage for the keys and values of one sequence in one
// layer. It grows as needed.
type Cache interface {
	Free()
}

// RelativeBias adds a learned number to each attention score, chosen by the
// head and by where the key stands in relation to the query.
type RelativeBias struct {
	Table *Tensor // [buckets, heads]

	// Buckets gives the row of Table for each offset from -n to n, where its
	// length is 2n+1. Offsets further out share the bucket at that end.
	Buckets []int32
}

// Bucket returns the row of Table for a key's position minus its query's.
func (b *RelativeBias) Bucket(offset int) int {
	n := len(b.Buckets) / 2
	return int(b.Buckets[n+max(-n, min(offset, n))])
}

// RelativeTerm adds a second product to each attention score. Its key stands for
// how the two tokens are related, such as by their distance, and not for either.
type RelativeTerm struct {
	Queries *Tensor // shaped like q
	Keys    *Tensor // [relations, width]

	// Relations gives a row of Keys for each sequence, each of its queries, and
	// each of its keys, in that order.
	Relations []int32
}

// Attend returns softmax(q·kᵀ + bias + terms)·v for each head and sequence. The
// heads lie side by side in each row.
func (p *Pass) Attend(q, k, v *Tensor, a Attention) *Tensor {
	var queries, keys int
	for _, s := range a.Sequences {
		queries += s.Queries
		keys += s.Keys
		if p.recording && s.Cache != nil {
			panic("tensor: gradients do not flow through a cache")
		}
	}
	q.mustBe("attention's queries", queries, q.Cols)
	k.mustBe("attention's keys", keys, q.Cols)
	v.mustBe("attention's values", keys, q.Cols)

	y := p.alloc(q.Rows, q.Cols)
	p.device.Attend(y, q, k, v, a)
	inputs := []*Tensor{q, k, v}
	if a.Bias != nil {
		inputs = append(inputs, a.Bias.Table)
	}
	for _, term := range a.Terms {
		inputs = append(inputs, term.Queries, term.Keys)
	}
	p.record(y, func() { p.device.AttendGrad(y, q, k, v, a) }, inputs...)
	return y
}
