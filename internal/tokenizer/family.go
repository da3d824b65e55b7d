package tokenizer

import (
	"errors"
	"fmt"
	"slices"
)

// A family is one of Transformers' tokenizer classes. As there, it decides the
// stages of the pipeline, however tokenizer.json arranges them.
type family struct {
	classes    []string // values of tokenizer_class, less any "Fast"
	modelTypes []string // values of model_type that imply it

	model  string   // its name in tokenizer.json
	stages []string // what else tokenizer.json may list

	legacy     []string // the files that came before tokenizer.json
	readLegacy func(dir string, c *config) (*source, error)
	// mirrored is set if those hold what tokenizer.json does and are quicker to read.
	// ALBERT's and XLNet's do not: tokenizer.json penalises pieces such as "2010,".
	mirrored bool

	specials specials // unless the configuration names others
	frames   func(cls, sep int32) (single, pair frame)

	// assemble gives t, which has its vocabulary, its stages.
	assemble func(t *Tokenizer, s *source, c *config) error
}

// The subword models, as tokenizer.json names them.
const (
	wordPieceModel = "WordPiece"
	bpeModel       = "BPE"
	unigramModel   = "Unigram"
)

func families() []family {
	// Strip and Replace only tidy spaces, which splitting at white space does anyway.
	sentencePiece := []string{"Precompiled", "Strip", `Replace " {2,}"`, "WhitespaceSplit", "Metaspace"}
	folding := slices.Concat(sentencePiece, []string{"Replace \"``\"", `Replace "''"`, "NFKD", "StripAccents", "Lowercase"})
	roberta := specials{Bos: named("<s>"), Eos: named("</s>"), Unk: named("<unk>"), Sep: named("</s>"), Pad: named("<pad>"), Cls: named("<s>"), Mask: named("<mask>")}
	return []family{{
		classes:    []string{"T5Tokenizer"},
		modelTypes: []string{"t5"},
		model:      unigramModel,
		stages:     sentencePiece,
		legacy:     []string{spieceFile},
		readLegacy: readT5Spiece,
		mirrored:   true,
		specials:   specials{Eos: named("</s>"), Unk: named("<unk>"), Sep: named("</s>"), Pad: named("<pad>")},
		frames:     t5Frames,
		assemble:   assembleT5,
	}, {
		classes:    []string{"BertTokenizer", "DistilBertTokenizer"},
		modelTypes: []string{"bert", "distilbert"},
		model:      wordPieceModel,
		stages:     []string{"BertNormalizer", "BertPreTokenizer", "WordPiece"},
		legacy:     []string{vocabTextFile},
		readLegacy: readVocabText,
		specials:   specials{Unk: named("[UNK]"), Sep: named("[SEP]"), Pad: named("[PAD]"), Cls: named("[CLS]"), Mask: named("[MASK]")},
		frames:     bertFrames,
		assemble:   assembleBERT,
	}, {
		classes:    []string{"RobertaTokenizer", "BartTokenizer"},
		modelTypes: []string{"roberta", "bart"},
		model:      bpeModel,
		stages:     []string{"ByteLevel"},
		legacy:     []string{vocabJSONFile, mergesFile},
		readLegacy: readVocabAndMerges,
		specials:   roberta,
		frames:     robertaFrames,
		assemble:   assembleRoBERTa,
	}, {
		classes:    []string{"AlbertTokenizer"},
		modelTypes: []string{"albert"},
		model:      unigramModel,
		stages:     folding,
		legacy:     []string{spieceFile},
		readLegacy: readSpiece,
		specials:   specials{Unk: named("<unk>"), Sep: named("[SEP]"), Pad: named("<pad>"), Cls: named("[CLS]"), Mask: named("[MASK]")},
		frames:     bertFrames,
		assemble:   assembleALBERT,
	}, {
		classes:    []string{"XLMRobertaTokenizer"},
		modelTypes: []string{"xlm-roberta"},
		model:      unigramModel,
		stages:     sentencePiece,
		legacy:     []string{fairseqSpieceFile},
		readLegacy: readFairseqSpiece,
		mirrored:   true,
		specials:   roberta,
		frames:     robertaFrames,
		assemble:   assembleXLMRoBERTa,
	}, {
		classes:    []string{"XLNetTokenizer"},
		modelTypes: []string{"xlnet"},
		model:      unigramModel,
		stages:     folding,
		legacy:     []string{spieceFile},
		readLegacy: readSpiece,
		specials: specials{
			Bos: named("<s>"), Eos: named("</s>"), Unk: named("<unk>"), Sep: named("<sep>"), Pad: named("<pad>"), Cls: named("<cls>"),
			Mask:  named("<mask>"),
			Extra: []specialToken{named("<eop>"), named("<eod>")},
		},
		frames:   xlnetFrames,
		assemble: assembleXLNet,
	}}
}

func assembleBERT(t *Tokenizer, _ *source, c *config) error {
	lower := valueOr(c.Lower, true)
	t.normalizer = bertNormalizer{
		isolateHan:   valueOr(c.IsolateHan, true),
		stripAccents: valueOr(c.StripAccents, lower),
		lower:        lower,
	}
	t.preTokenizer, t.model, t.decoder = bertSplitter{}, wordPiece{t.vocab}, wordPiece{}
	return nil
}

func assembleRoBERTa(t *Tokenizer, s *source, c *config) (err error) {
	t.normalizer, t.decoder, t.trimSpaces = unchanged{}, byteLevel{}, true
	t.preTokenizer = byteLevel{prefixSpace: valueOr(c.PrefixSpace, false)}
	t.model, err = newBPE(t.vocab, s.merges)
	return err
}

func assembleT5(t *Tokenizer, s *source, _ *config) error {
	want := []string{"<pad>", "</s>", "<unk>"}
	if first := s.pieces[:min(len(s.pieces), len(want))]; !slices.Equal(first, want) {
		return fmt.Errorf("the vocabulary starts with %q, but T5's starts with %q", first, want)
	}
	return assembleUnigram(t, s)
}

func assembleXLMRoBERTa(t *Tokenizer, s *source, c *config) error {
	return errors.Join(c.needPrefixSpace(), assembleUnigram(t, s))
}

func assembleALBERT(t *Tokenizer, s *source, c *config) error {
	err := assembleUnigram(t, s)
	t.normalizer = chain{albertNormalizer{stripAccents: !c.KeepAccents, lower: valueOr(c.Lower, true)}, t.normalizer}
	return errors.Join(c.needPrefixSpace(), err)
}

// assembleXLNet ignores keep_accents, as Transformers does.
func assembleXLNet(t *Tokenizer, s *source, c *config) error {
	err := assembleUnigram(t, s)
	t.normalizer = chain{albertNormalizer{stripAccents: true, lower: valueOr(c.Lower, false)}, t.normalizer}
	return err
}

func assembleUnigram(t *Tokenizer, s *source) (err error) {
	t.preTokenizer, t.model, t.decoder = metaspace{}, newUnigram(t.vocab, s.scores), metaspace{}
	t.normalizer, err = parseCharsmap(s.charsmap)
	return err
}
