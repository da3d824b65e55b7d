package answer

import (
	"strings"

	"github.com/lory-qa/lory/qa"
)

// A streamer passes on each slot's text as it grows. A nil streamer does nothing.
type streamer struct {
	emit func(qa.Slot, string)
	sent map[qa.Slot]string
}

func newStreamer(emit func(qa.Slot, string)) *streamer {
	if emit == nil {
		return nil
	}
	return &streamer{emit: emit, sent: make(map[qa.Slot]string)}
}

// send emits what text, the slot's value so far, adds to the text last sent.
func (s *streamer) send(slot qa.Slot, text string) {
	if s == nil {
		return
	}
	if piece, ok := strings.CutPrefix(text, s.sent[slot]); ok && piece != "" {
		s.sent[slot] = text
		s.emit(slot, piece)
	}
}

// finish sends the rest of each slot that a step settled.
func (s *streamer) finish(before, after draft) {
	for _, slot := range before.angle.Want {
		if !after.wants(slot) {
			s.send(slot, after.Text(slot))
		}
	}
}
