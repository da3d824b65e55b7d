package load_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lory-qa/lory/internal/load"
	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
	"github.com/lory-qa/lory/internal/tokenizer"
)

// encoded is a text or a pair, and what Transformers makes of it.
type encoded struct {
	First         string
	Second        *string
	IDs, Segments []int32
	Output        []float32
}

func readEncoded(t *testing.T, path string) (cases []encoded) {
	t.Helper()
	check(json.Unmarshal(must(os.ReadFile(path)), &cases))
	if len(cases) == 0 {
		t.Fatalf("%s has no cases", path)
	}
	return cases
}

// texts tokenizes the case and, for a masked language model, masks each token in turn.
func (e encoded) texts(t *testing.T, m *load.Model) (texts []nn.Text) {
	t.Helper()
	var second []int32
	if e.Second != nil {
		second = tokenizer.IDs(m.Tokenizer.Encode(*e.Second))
	}
	in := m.Tokenizer.Frame(tokenizer.IDs(m.Tokenizer.Encode(e.First)), second)
	if !slices.Equal(in.IDs, e.IDs) || e.Segments != nil && !slices.Equal(in.Segments, e.Segments) {
		t.Fatalf("%q: got %v, want ids %v and segments %v", e.First, in, e.IDs, e.Segments)
	}
	if m.Head != nn.MaskHead {
		return []nn.Text{{Tokens: in.IDs, Segments: in.Segments}}
	}
	for i := 1; i < len(in.IDs)-1; i++ {
		text := nn.Text{Tokens: slices.Clone(in.IDs), Segments: in.Segments, Masked: i, Target: in.IDs[i]}
		text.Tokens[i], _ = m.Tokenizer.Mask()
		texts = append(texts, text)
	}
	return texts
}

// outputErrors returns the largest and the mean error in the outputs.
func outputErrors(t *testing.T, m *load.Model, cases []encoded) (largest, mean float64) {
	t.Helper()
	var count float64
	for _, want := range cases {
		got := slices.Concat(must(m.Batcher.Run(t.Context(), slices.Values(want.texts(t, m))))...)
		if len(got) != len(want.Output) {
			t.Fatalf("%q: got %d numbers, want %d", want.First, len(got), len(want.Output))
		}
		for i := range got {
			e := math.Abs(float64(got[i] - want.Output[i]))
			largest, mean, count = max(largest, e), mean+e, count+1
		}
	}
	return largest, mean / count
}

// eachEncoder runs a test on each tiny encoder with each instruction set.
func eachEncoder(t *testing.T, opts load.Options, test func(*testing.T, *load.Model, []encoded)) {
	t.Helper()
	t.Setenv("LORY_CACHE", t.TempDir())
	for _, dir := range must(filepath.Glob(filepath.Join(tinyModels, "*-*"))) {
		cases := readEncoded(t, filepath.Join(dir, "reference.json"))
		for _, kernels := range kernel.Available() {
			t.Run(filepath.Base(dir)+"/"+kernels.Name, func(t *testing.T) {
				t.Setenv("LORY_CPU", kernels.Name)
				test(t, open(t, dir, opts), cases)
			})
		}
	}
}

func TestExactEncodersMatchTransformers(t *testing.T) {
	eachEncoder(t, load.Options{Exact: true}, func(t *testing.T, m *load.Model, cases []encoded) { //nolint:thelper // it is the test
		if largest, _ := outputErrors(t, m, cases); !(largest < 5e-5) {
			t.Errorf("an output is off by %g", largest)
		}
	})
}

func TestFastEncodersAreCloseAndIgnoreTheirBatch(t *testing.T) {
	eachEncoder(t, load.Options{}, func(t *testing.T, m *load.Model, cases []encoded) { //nolint:thelper // it is the test
		cases = cases[:2]
		if _, mean := outputErrors(t, m, cases); !(mean < 0.1) {
			t.Errorf("outputs are off by %g on average", mean)
		}
		texts := []nn.Text{cases[1].texts(t, m)[0], cases[0].texts(t, m)[0]}
		batched := must(m.Batcher.Run(t.Context(), slices.Values(texts)))
		for i := range texts {
			if alone := must(m.Batcher.Run(t.Context(), slices.Values(texts[i:i+1]))); !slices.Equal(alone[0], batched[i]) {
				t.Errorf("text %d: %v alone, %v batched", i, alone[0], batched[i])
			}
		}
	})
}

func TestFamiliesThatHaveNotPassedTheGateAreNeverRounded(t *testing.T) {
	for _, name := range []string{"albert-mask", "xlnet-span"} {
		dir := filepath.Join(tinyModels, name)
		if largest, _ := outputErrors(t, open(t, dir, load.Options{}), readEncoded(t, filepath.Join(dir, "reference.json"))); !(largest < 5e-5) {
			t.Errorf("%s: an output is off by %g", name, largest)
		}
	}
}

// Transformers would fill the gaps with random weights, and answer with them.
func TestAnEncoderNeverRunsWithoutItsWeights(t *testing.T) {
	const query = "bert.encoder.layer.0.attention.self.query"
	class := func(name string) func(*folder) {
		return func(f *folder) { f.config["architectures"] = []string{name} }
	}
	for fault, c := range map[string]struct {
		model string
		edit  func(*folder)
		want  string
	}{
		"no span head":   {"bert-mask", class("BertForQuestionAnswering"), "qa_outputs.weight"},
		"no choice head": {"roberta-span", class("RobertaForMultipleChoice"), "pooler"},
		"another head":   {"bert-labels", class("BertForMultipleChoice"), "classifier.weight"},
		"bare encoder":   {"bert-mask", class("BertModel"), "no head"},
		"summariser":     {"bart-labels", class("BartForConditionalGeneration"), "ForSequenceClassification"},
		"adapter keys that match nothing": {"bert-span", func(f *folder) {
			f.tensors[query+".lora_A.weight"] = f.tensors[query+".weight"]
		}, "lora_A"},
		"no class":           {"bert-span", func(f *folder) { f.config["architectures"] = nil }, "architectures is missing"},
		"no family":          {"bert-span", func(f *folder) { delete(f.config, "model_type") }, "model_type is missing"},
		"untied BART":        {"bart-labels", func(f *folder) { f.config["tie_word_embeddings"] = false }, "tie_word_embeddings"},
		"gap in the labels":  {"bert-labels", func(f *folder) { f.config["id2label"] = map[int]string{0: "a", 5: "b"} }, "id2label"},
		"relative positions": {"bert-span", func(f *folder) { f.config["position_embedding_type"] = "relative_key" }, "relative_key"},
		"bad activation":     {"distilbert-span", func(f *folder) { f.config["activation"] = "mish" }, "mish"},
		"uneven heads":       {"albert-span", func(f *folder) { f.config["num_attention_heads"] = 7 }, "num_attention_heads"},
		"one direction":      {"xlnet-span", func(f *folder) { f.config["attn_type"] = "uni" }, "attn_type"},
	} {
		t.Run(fault, func(t *testing.T) {
			f := copyModel(t, c.model)
			c.edit(f)
			f.save()
			if _, err := load.Open(t.Context(), f.dir, load.Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want an error that names %s", err, c.want)
			}
		})
	}
}
