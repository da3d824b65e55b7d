package eval

// A Comparison holds one run against another on the same items.
type Comparison struct {
	// Failed and Missing are the other run's, as in a [Report].
	Failed  int `json:"failed"`
	Missing int `json:"missing"`

	Metrics map[string]Difference `json:"metrics"`
}

// A Difference compares two runs on one metric.
type Difference struct {
	Other    float64    `json:"other"`      // the other run's score
	Lead     float64    `json:"difference"` // this run's, less that
	Interval [2]float64 `json:"interval"`   // 95%, of the lead

	// P is the probability of so large a lead, either way, between equal runs.
	P float64 `json:"p"`
}

// Compare tests, item by item, whether two runs differ by more than chance.
func (t *Task) Compare(run, other Predictions) *Comparison {
	c := &Comparison{Metrics: map[string]Difference{}}
	c.Failed, c.Missing = other.faults()
	others := t.columns(other, t.all())
	for name, leads := range t.columns(run, t.all()) {
		for at, score := range others[name].scores {
			leads.scores[at] -= score
		}
		sample := t.grouped(leads)
		c.Metrics[name] = Difference{
			Other:    percent(t.grouped(others[name]).Mean()),
			Lead:     percent(sample.Mean()),
			Interval: interval(sample, -1),
			P:        sample.PValue(),
		}
	}
	return c
}
