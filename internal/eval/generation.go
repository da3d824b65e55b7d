package eval

import (
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/qa"
)

// generation is the protocol of MACAW and UnifiedQA: the model writes an answer,
// and the option most like it counts as chosen.
type generation struct {
	dialect     prompt.Dialect
	hideOptions bool // both learnt yes and no without them
}

func (g generation) prompt(request qa.Record) prompt.Prompt {
	angle := request.Angle()
	angle.Given = slices.DeleteFunc(angle.Given, func(slot qa.Slot) bool { return g.hideOptions && slot == qa.Options })
	return g.dialect.Prompt(request.Values, angle)
}

func (g generation) word(request qa.Record) qa.Record {
	return qa.Record{ID: request.ID, Input: g.prompt(request).Text, Generation: request.Generation}
}

func (g generation) read(result *qa.Record, reply qa.Record) {
	p := g.prompt(*result)
	answer, found := p.Parse(reply.Output)[qa.Answer]
	switch {
	case !found || !result.Has(qa.Options) && p.Declines(answer.Text):
		result.NoAnswer = true
	case !result.Has(qa.Options):
		result.Answer = answer.Text
	default:
		best, highest := 0, 0.0
		for i, option := range result.Options {
			if likeness := g.likeness(answer.Text, option); likeness > highest {
				best, highest = i, likeness
			}
		}
		result.Answer, result.Choice = result.Options[best], &best
	}
}

// likeness ranks an option as the papers' scripts do: first by how little must be
// overlooked to make it equal to the answer, then by the words that they share.
func (g generation) likeness(answer, option string) float64 {
	blurs := []func(string) string{blankUnwritable, strings.ToLower}
	if g.dialect == prompt.UnifiedQA {
		option = strings.ToLower(strings.TrimSpace(option))
		blurs = []func(string) string{
			strings.NewReplacer(`"`, "", "'", "", "{", " ", "}", " ", "^", " ", `\`, " ", "`", " ", "<", " ", "⁇", " ").Replace,
		}
	}
	if answer == option {
		return 4
	}
	for i, blur := range blurs {
		if answer, option = blur(answer), blur(option); answer == option {
			return float64(3 - i)
		}
	}
	answerWords, optionWords := strings.Split(answer, " "), strings.Split(option, " ")
	shared := 0
	for i, word := range answerWords {
		if slices.Index(answerWords, word) == i && slices.Contains(optionWords, word) {
			shared++
		}
	}
	return float64(shared) / float64(max(len(answerWords), len(optionWords)))
}

// blankUnwritable turns each run of spaces, and of characters that T5's
// vocabulary lacks, into one space.
func blankUnwritable(text string) string {
	const beyondASCII = "£«\u00ad®°»ÉÎÜßàáâäçèéêîóôöùûüăşţșțавдеиклмнорсту–—‘’“”„•′€▁"
	var blanked strings.Builder
	for _, r := range text {
		switch {
		case r > ' ' && r < '~' && !strings.ContainsRune("<\\^`{}", r) || strings.ContainsRune(beyondASCII, r):
			blanked.WriteRune(r)
		case !strings.HasSuffix(blanked.String(), " "):
			blanked.WriteByte(' ')
		}
	}
	return blanked.String()
}
