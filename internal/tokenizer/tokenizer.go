// Package tokenizer turns text into a model's token ids and back, giving the
// same ids as Hugging Face Transformers.
//
// Encoding is a pipeline: added tokens are cut out, the rest is normalised and
// split into words, and a model segments each word. A family of tokenizers is
// a choice of those stages: WordPiece for BERT and DistilBERT, byte-level BPE for
// RoBERTa and BART, and Unigram for T5, ALBERT, XLM-RoBERTa and XLNet.
//
// Every byte carries its origin through the stages, so each token knows its
// span in the caller's text. Spans are those of Transformers, except where
// these misplace text: ours include an accent that normalisation dropped or
// merged into its letter and both halves of a doubled quote, and do not shift
// when the first character is deleted. Characters are classified by Go's Unicode
// tables, which know marks and punctuation that the older ones there do not.
package tokenizer

import "iter"

// A Token is a vocabulary id and the bytes text[Start:End] that it stands for.
// Neighbours overlap when they share a character, as a lone word-start mark
// does with the letter after it. A byte-level token leaves out its spaces, so
// one that has nothing else is empty.
type Token struct {
	ID         int32
	Start, End int
}

// IDs returns the ids of tokens.
func IDs(tokens []Token) []int32 {
	ids := make([]int32, len(tokens))
	for i, token := range tokens {
		ids[i] = token.ID
	}
	return ids
}

// typicalWordBytes sizes buffers that grow for longer words.
const typicalWordBytes = 32

// The stages of the pipeline.
type (
	normalizer interface {
		// normalize rewrites text; the spans of the result point into text.
		normalize(text string) aligned
	}
	preTokenizer interface {
		// words splits text, which is not empty. Each word is valid until the next is yielded.
		words(text aligned) iter.Seq[aligned]
	}
	model interface {
		// segment appends the tokens of word, with spans that point into word.
		// It uses special tokens only if raw is set.
		segment(tokens []Token, word []byte, raw bool) []Token
	}
	decoder interface {
		decode(pieces []string) string
	}
)

// A Tokenizer encodes and decodes text. It is safe for concurrent use.
type Tokenizer struct {
	vocab *vocabulary
	// Added tokens are matched either in the text as written or once it is normalised.
	addedVerbatim, addedNormalized addedSet

	normalizer   normalizer
	preTokenizer preTokenizer
	model        model
	decoder      decoder
	trimSpaces   bool // from spans

	single, pair frame
	mask         int32 // or -1
	maxLength    float64
}

// Encode tokenizes text as data: the spelling of a special token, such as
// "</s>", is ordinary characters. Characters outside the vocabulary and invalid
// UTF-8 become [Tokenizer.Unknown], unless the vocabulary is of bytes. The tokens
// that frame a text are left to [Tokenizer.Frame].
func (t *Tokenizer) Encode(text string) []Token { return t.encode(text, false) }

// EncodeRaw is like [Tokenizer.Encode], but recognises special tokens in text.
func (t *Tokenizer) EncodeRaw(text string) []Token { return t.encode(text, true) }

func (t *Tokenizer) encode(text string, raw bool) []Token {
	const typicalTokenBytes = 3
	tokens := make([]Token, 0, len(text)/typicalTokenBytes+1)
	for part := range t.addedVerbatim.split([]byte(text), raw) {
		if part.ID != plainText {
			tokens = append(tokens, part)
			continue
		}
		normalized := t.normalizer.normalize(text[part.Start:part.End])
		normalized.shift(part.Start)
		tokens = t.appendNormalized(tokens, normalized, raw)
	}
	if t.trimSpaces {
		trimSpans(tokens, text)
	}
	return tokens
}

func (t *Tokenizer) appendNormalized(tokens []Token, text aligned, raw bool) []Token {
	for part := range t.addedNormalized.split(text.bytes, raw) {
		if part.ID != plainText {
			tokens = append(tokens, text.locate(part))
			continue
		}
		for word := range t.preTokenizer.words(text.slice(part.Start, part.End)) {
			first := len(tokens)
			tokens = t.model.segment(tokens, word.bytes, raw)
			for i := first; i < len(tokens); i++ {
				tokens[i] = word.locate(tokens[i])
			}
		}
	}
	return tokens
}

// Decode returns the text of ids. It skips special tokens, the unknown token
// among them, and ids outside the vocabulary, which a model with a padded
// embedding table can emit.
func (t *Tokenizer) Decode(ids []int32) string {
	pieces := make([]string, 0, len(ids))
	for _, id := range ids {
		if t.vocab.has(id) && !t.vocab.special[id] {
			pieces = append(pieces, t.vocab.pieces[id])
		}
	}
	return t.decoder.decode(pieces)
}

// Piece returns the vocabulary's spelling of id, such as "▁owl" or "</s>", or ""
// if there is no such id.
func (t *Tokenizer) Piece(id int32) string {
	if !t.vocab.has(id) {
		return ""
	}
	return t.vocab.pieces[id]
}

// Unknown returns the id that stands for characters outside the vocabulary.
func (t *Tokenizer) Unknown() int32 { return t.vocab.unknown }

// Size returns the number of ids, added tokens included.
func (t *Tokenizer) Size() int { return len(t.vocab.pieces) }

// indexAdded prepares the vocabulary's added tokens for matching.
func (t *Tokenizer) indexAdded() {
	for _, token := range t.vocab.added {
		token.Special = t.vocab.special[token.ID]
		if !token.Normalized {
			t.addedVerbatim.add([]byte(token.Content), token)
		} else if text := t.normalizer.normalize(token.Content).bytes; len(text) > 0 {
			t.addedNormalized.add(text, token)
		}
	}
}
