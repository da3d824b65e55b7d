package tensor

// Query says what to read from one row of logits. Rows are as wide as the
// vocabulary, so they stay on the device and only the answers come back.
type Query struct {
	Top    int     // how many of the most likely tokens
	Tokens []int32 // and which others
}

// Prediction answers a [Query].
type Prediction struct {
	Top    []Logit // best first; of equals, the lowest token first
	Tokens []Logit // in the query's order

	// LogSum is the log of the softmax's denominator: a token's log-probability
	// is its logit minus this.
	LogSum float32
}

// Logit is a token and its unnormalised score.
type Logit struct {
	Token int32
	Value float32
}

// Predict answers one query for each row of logits.
func (p *Pass) Predict(logits *Tensor, queries []Query) []Prediction {
	logits.mustBe("logits", len(queries), logits.Cols)
	return p.device.Predict(logits, queries)
}

// LogProbs returns the log-probability of one target for each row of logits.
func (p *Pass) LogProbs(logits *Tensor, targets []int32) []float32 {
	queries := make([]Query, len(targets))
	for i := range targets {
		queries[i].Tokens = targets[i : i+1]
	}
	logProbs := make([]float32, len(targets))
	for i, row := range p.Predict(logits, queries) {
		logProbs[i] = row.Tokens[0].Value - row.LogSum
	}
	return logProbs
}

// CrossEntropy returns weight times the summed negative log-probability of one
// target for each row of logits, and makes it a loss for [Pass.Backward]. For a
// mean, weight is one over the targets in all the passes that accumulate.
func (p *Pass) CrossEntropy(logits *Tensor, targets []int32, weight float64) float64 {
	var sum float64
	for _, logProb := range p.LogProbs(logits, targets) {
		sum -= float64(logProb)
	}
	p.record(nil, func() { p.device.CrossEntropyGrad(logits, targets, float32(weight)) }, logits)
	return weight * sum
}
