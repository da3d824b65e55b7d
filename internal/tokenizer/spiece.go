package tokenizer

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers and enumerations of SentencePiece's sentencepiece_model.proto.
const (
	fieldPieces         = 1 // of ModelProto
	fieldTrainerSpec    = 2
	fieldNormalizerSpec = 3

	fieldPieceText  = 1 // of SentencePiece
	fieldPieceScore = 2

	fieldModelType    = 3 // of TrainerSpec
	fieldByteFallback = 35

	fieldCharsmap = 2 // of NormalizerSpec

	modelUnigram = 1
)

var modelTypeNames = map[uint64]string{2: "BPE", 3: "word", 4: "char"}

// parseSpiece reads a SentencePiece model.
func parseSpiece(data []byte) (*source, error) {
	const typicalPieceBytes = 16
	capacity := len(data) / typicalPieceBytes
	s := &source{pieces: make([]string, 0, capacity), scores: make([]float64, 0, capacity)}
	text := asString(data) // pieces are slices of this
	complete := false
	root := message{data: data, end: len(data)}
	for root.next() {
		var err error
		switch root.number {
		case fieldPieces:
			err = s.readPiece(root.child(), text)
		case fieldTrainerSpec:
			err = checkTrainerSpec(root.child())
		case fieldNormalizerSpec:
			s.charsmap, err = readCharsmap(root.child())
			complete = true // it follows the pieces, so a file cut between fields lacks it
		}
		if err != nil {
			return nil, err
		}
	}
	if root.err == nil && (!complete || len(s.pieces) == 0) {
		return nil, errors.New("the file is cut short: it lacks pieces or a normalizer_spec")
	}
	return s, root.err
}

func (s *source) readPiece(m message, text string) error {
	piece, score := "", float32(0)
	for m.next() {
		switch m.number {
		case fieldPieceText:
			piece = text[m.start:m.pos]
		case fieldPieceScore:
			score = math.Float32frombits(uint32(m.scalar))
		}
	}
	if m.err != nil || piece == "" || !utf8.ValidString(piece) || math.IsNaN(float64(score)) {
		return fmt.Errorf("piece %d is damaged", len(s.pieces))
	}
	s.pieces = append(s.pieces, piece)
	s.scores = append(s.scores, float64(score))
	return nil
}

func checkTrainerSpec(m message) error {
	for m.next() {
		switch {
		case m.number == fieldModelType && m.scalar != modelUnigram:
			return fmt.Errorf("model_type %d (%s) is not supported", m.scalar, modelTypeNames[m.scalar])
		case m.number == fieldByteFallback && m.scalar != 0:
			return errByteFallback
		}
	}
	return m.err
}

func readCharsmap(m message) (charsmap []byte, err error) {
	for m.next() {
		if m.number == fieldCharsmap {
			charsmap = m.data[m.start:m.pos]
		}
	}
	return charsmap, m.err
}

// A message steps through the protocol buffer fields in data[pos:end].
type message struct {
	data     []byte
	pos, end int
	err      error

	// The current field is a scalar, or the bytes data[start:pos].
	number protowire.Number
	scalar uint64
	start  int
}

// next moves to the next field. It is false at the end, or after setting err.
func (m *message) next() bool {
	if m.pos == m.end {
		return false
	}
	rest := m.data[m.pos:m.end]
	number, kind, tagSize := protowire.ConsumeTag(rest)
	if tagSize < 0 {
		return m.fail()
	}
	rest = rest[tagSize:]
	var (
		size    int
		payload []byte
	)
	m.number, m.scalar = number, 0
	switch kind {
	case protowire.BytesType:
		payload, size = protowire.ConsumeBytes(rest)
	case protowire.VarintType:
		m.scalar, size = protowire.ConsumeVarint(rest)
	case protowire.Fixed32Type:
		value, n := protowire.ConsumeFixed32(rest)
		m.scalar, size = uint64(value), n
	default:
		size = protowire.ConsumeFieldValue(number, kind, rest)
	}
	if size < 0 {
		return m.fail()
	}
	m.pos += tagSize + size
	m.start = m.pos - len(payload)
	return true
}

func (m *message) fail() bool {
	m.err = fmt.Errorf("the field at byte %d is damaged or cut short", m.pos)
	return false
}

// child returns the message inside the current field.
func (m *message) child() message { return message{data: m.data, pos: m.start, end: m.pos} }
