package qa

import (
	"slices"
	"unicode/utf8"
)

// Span is a stretch of the context, end exclusive. It counts bytes in Go, so
// Context[Start:End] is the answer, and code points in JSON.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// spans returns the fields of r that hold a span.
func (r *Record) spans() []**Span {
	fields := []**Span{&r.Span}
	for i := range r.Alternatives {
		fields = append(fields, &r.Alternatives[i].Span)
	}
	return slices.DeleteFunc(fields, func(field **Span) bool { return *field == nil })
}

// inCodePoints converts a span of text from bytes. It is nil outside text.
func (s Span) inCodePoints(text string) *Span {
	if !s.within(len(text)) {
		return nil
	}
	return &Span{utf8.RuneCountInString(text[:s.Start]), utf8.RuneCountInString(text[:s.End])}
}

// inBytes converts a span of text from code points. It is nil outside text.
func (s Span) inBytes(text string) *Span {
	runes := []rune(text)
	if !s.within(len(runes)) {
		return nil
	}
	return &Span{len(string(runes[:s.Start])), len(string(runes[:s.End]))}
}

func (s Span) within(length int) bool {
	return 0 <= s.Start && s.Start <= s.End && s.End <= length
}
