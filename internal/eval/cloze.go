package eval

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/lory-qa/lory/internal/benchmark"
	"github.com/lory-qa/lory/qa"
)

// A cloze is the protocol of Ma et al. (2021), "Knowledge-driven Data Construction
// for Zero-shot Evaluation in Commonsense Question Answering". It makes a stem of
// an item, and of each option an ending, so that the two read as one text.
//
// It keeps the oddities of their script, on which the published scores rest.
type cloze func(request qa.Record) (stem string, ending func(option string) string)

func (c cloze) word(request qa.Record) qa.Record {
	stem, ending := c(request)
	worded := qa.Record{ID: request.ID, Values: qa.Values{Question: stem}}
	for _, option := range request.Options {
		worded.Options = append(worded.Options, ending(option))
	}
	return worded
}

func (cloze) read(result *qa.Record, reply qa.Record) {
	result.Answer = result.Options[*reply.Choice]
}

// clozeForm returns nil for a benchmark that the paper does not have.
func clozeForm(name string) cloze {
	return map[string]cloze{
		benchmark.ANLI:          anli,
		benchmark.CommonsenseQA: commonsenseQA,
		benchmark.PIQA:          piqa,
		benchmark.SocialIQA:     socialIQA,
		benchmark.WinoGrande:    winoGrande,
	}[name]
}

func anli(r qa.Record) (string, func(string) string) {
	observation := func(name string) (text string) {
		_ = json.Unmarshal(r.Extra[name], &text) // without one the stem is empty, which the model refuses
		return text
	}
	return observation("obs1"), func(option string) string { return option + " " + observation("obs2") }
}

func commonsenseQA(r qa.Record) (string, func(string) string) {
	return "Q: " + r.Question, func(option string) string { return "A: " + lowerFirst(option) }
}

func piqa(r qa.Record) (string, func(string) string) { return r.Question, lowerFirst }

func winoGrande(r qa.Record) (string, func(string) string) {
	before, after, _ := strings.Cut(withFullStop(r.Question), "_")
	return strings.TrimSpace(before), func(option string) string { return option + after }
}

func socialIQA(r qa.Record) (string, func(string) string) {
	opening := socialOpening(r.Question)
	return withFullStop(r.Context) + " " + opening, func(option string) string {
		option = withFullStop(option)
		for _, repeated := range []string{"wanted to", "needed to", "to"} {
			if strings.HasSuffix(opening, repeated) {
				option = strings.TrimSpace(strings.TrimPrefix(option, repeated))
			}
		}
		return lowerFirst(option)
	}
}

// A rewrite turns a question about a person into the opening of its answer.
type rewrite struct {
	question *regexp.Regexp
	opening  string
}

var socialRewrites = sync.OnceValue(func() []rewrite {
	return []rewrite{
		{regexp.MustCompile(`^What will (.*) want to do (?:next|after)`), "As a result, X wanted to"},
		{regexp.MustCompile(`^How would (.*) feel (?:afterward|as a result)`), "As a result, X felt"},
		{regexp.MustCompile(`^What will (.*) do next`), "X then"},
		{regexp.MustCompile(`^How would (.*) feel after`), "X then"},
		{regexp.MustCompile(`^(?:How would you describe|What kind of person is) (.*)`), "X is seen as"},
		{regexp.MustCompile(`^Why did (.*) do (?:this|that)`), "Before, X wanted"},
		{regexp.MustCompile(`^What does (.*) need to do before`), "Before, X needed to"},
		{regexp.MustCompile(`^What did (.*) need to do before this`), "Before, X needed to"},
		{regexp.MustCompile(`^What will happen to (.*)`), "X then"},
	}
})

func socialOpening(question string) string {
	for _, r := range socialRewrites() {
		if match := r.question.FindStringSubmatch(question); match != nil {
			return strings.Replace(r.opening, "X", strings.TrimSuffix(match[1], "?"), 1)
		}
	}
	return strings.ReplaceAll(question, "?", "is")
}

func withFullStop(text string) string { return strings.TrimSuffix(text, ".") + "." }

// lowerFirst takes a text that is not empty.
func lowerFirst(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToLower(first)) + text[size:]
}
