package cpu

import (
	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

// relations returns how one query is related to each key.
func (h *head) relations(term tensor.RelativeTerm, query int) []int32 {
	return term.Relations[h.firstPair+query*h.Keys:][:h.Keys]
}

// atRelations returns the head's part of a matrix shaped like a term's keys.
func (h *head) atRelations(v kernel.View) kernel.View {
	return v.From(0, h.index*h.width)
}

// addTerm adds a term to the scores of n queries. There are about as many
// relations as keys, so it multiplies by them all and then picks.
func (w *worker) addTerm(scores kernel.View, h *head, term tensor.RelativeTerm, first, n int) {
	count := term.Keys.Rows
	products := kernel.Rows(w.products.sized(n*count), count)
	queries, keys := h.atQueries(view(term.Queries)).From(first, 0), h.atRelations(view(term.Keys))
	w.multiply(products, queries, keys.T(), shape{n, count, h.width}, overwrite)
	for i := range n {
		line, picks := scores.Line(i, h.Keys), products.Line(i, count)
		for key, relation := range h.relations(term, first+i) {
			line[key] += picks[relation]
		}
	}
}

func (w *worker) termGrad(dScores kernel.View, h *head, term tensor.RelativeTerm) {
	count := term.Keys.Rows
	dProducts := kernel.Rows(w.products.sized(h.Queries*count), count)
	clear(dProducts.Data)
	for i := range h.Queries {
		line, sums := dScores.Line(i, h.Keys), dProducts.Line(i, count)
		for key, relation := range h.relations(term, i) {
			sums[relation] += line[key]
		}
	}
	if term.Queries.Grad != nil {
		w.multiply(h.atQueries(gradient(term.Queries)), dProducts, h.atRelations(view(term.Keys)), shape{h.Queries, h.width, count}, accumulate)
	}
	if term.Keys.Grad != nil {
		w.multiply(h.atRelations(gradient(term.Keys)), dProducts.T(), h.atQueries(view(term.Queries)), shape{count, h.width, h.Queries}, accumulate)
	}
}
