package tensor

// Attention describes one use of multi-head attention over a batch.
type Attention struct {
	Heads     int
	Sequences []Sequence    // in the order of their rows
	Bias      *RelativeBias // optional; for self-attention only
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

// Attend returns softmax(q·kᵀ + bias)·v for each head and sequence. Scores are
// not scaled. The heads lie side by side in each row.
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
	var table *Tensor
	if a.Bias != nil {
		table = a.Bias.Table
	}
	p.record(y, func() { p.device.AttendGrad(y, q, k, v, a) }, q, k, v, table)
	return y
}
