package tokenizer

// A span is a range of bytes in the original text.
type span struct{ start, end int }

// aligned is rewritten text in which each byte remembers where it came from.
type aligned struct {
	bytes []byte
	spans []span // one for each byte
}

func newAligned(capacity int) aligned {
	return aligned{make([]byte, 0, capacity), make([]span, 0, capacity)}
}

// write appends s, all of which came from origin.
func (a *aligned) write(s string, origin span) {
	for i := range len(s) {
		a.bytes = append(a.bytes, s[i])
		a.spans = append(a.spans, origin)
	}
}

// extend appends b.
func (a *aligned) extend(b aligned) {
	a.bytes = append(a.bytes, b.bytes...)
	a.spans = append(a.spans, b.spans...)
}

// shift moves every origin offset bytes to the right.
func (a *aligned) shift(offset int) {
	for i := range a.spans {
		a.spans[i].start += offset
		a.spans[i].end += offset
	}
}

func (a *aligned) slice(start, end int) aligned {
	return aligned{a.bytes[start:end], a.spans[start:end]}
}

// absorb gives a dropped character to the one just before it, if that was kept.
func (a *aligned) absorb(dropped span) {
	for i := len(a.spans) - 1; i >= 0 && a.spans[i].end == dropped.start; i-- {
		a.spans[i].end = dropped.end
	}
}

// origin returns where the bytes from start to end came from.
func (a *aligned) origin(start, end int) span { return span{a.spans[start].start, a.spans[end-1].end} }

// locate turns a token that points into a into one that points into the original.
func (a *aligned) locate(token Token) Token {
	origin := a.origin(token.Start, token.End)
	return Token{token.ID, origin.start, origin.end}
}
