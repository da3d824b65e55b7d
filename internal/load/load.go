// Package load turns a hub name or a folder into a model that is ready to
// answer: its tokenizer, its weights on a device, and its answering method.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/lory-qa/lory/internal/answer"
	"github.com/lory-qa/lory/internal/checkpoint"
	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/internal/hub"
	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
	"github.com/lory-qa/lory/internal/tokenizer"
	"github.com/lory-qa/lory/qa"
)

// Options say how to load a model.
type Options struct {
	Exact    bool         // compute in float32 rather than with packed weights
	Threads  int          // 0, or more than there are processors, means all of them
	Progress hub.Progress // optional; told of downloads and of packing
}

// Answerer fills the wanted slots of a prepared record: see [answer.Generator.Answer].
type Answerer interface {
	Answer(ctx context.Context, rec qa.Record, stream func(qa.Slot, string)) (qa.Record, error)
}

// Model is a loaded model.
type Model struct {
	// ID changes whenever the files or settings that decide results do.
	ID       string
	Revision string

	Tokenizer *tokenizer.Tokenizer
	Answerer  Answerer

	// Of a text-to-text model.
	Scheduler *decode.Scheduler
	Dialect   prompt.Dialect

	// Of an encoder.
	Batcher *decode.Batcher
	Head    nn.Head
	Labels  []string

	resources []io.Closer // in the order acquired
}

// Open loads the model in a folder, or else the one with that name on the hub.
func Open(ctx context.Context, name string, opts Options) (*Model, error) {
	dir, err := locate(ctx, name, opts.Progress)
	if err != nil {
		return nil, err
	}
	m := new(Model)
	if err := m.open(ctx, dir, opts); err != nil {
		return nil, errors.Join(fmt.Errorf("loading %s: %w", name, err), m.Close())
	}
	return m, nil
}

func (m *Model) open(ctx context.Context, dir string, opts Options) error {
	config, err := readConfig(dir)
	if err != nil {
		return err
	}
	kernels, err := kernel.Choose()
	if err != nil {
		return err
	}
	// Files are identified before they are read. If they are replaced in between,
	// what is stored under the old identity is never asked for again.
	files, err := identify(dir)
	if err != nil {
		return err
	}
	m.ID, m.Revision = digest(files, opts.Exact, kernels.Name), files.revision()

	processors := runtime.GOMAXPROCS(0)
	device := cpu.New(kernels, min(cmp.Or(opts.Threads, processors), processors))
	device.RoundAttention = !opts.Exact
	m.resources = append(m.resources, device)

	// Start-up is short enough for these two to matter, so they overlap.
	var tokenizerErr error
	var loading sync.WaitGroup
	loading.Go(func() { m.Tokenizer, tokenizerErr = tokenizer.Load(dir) })
	model := config.build()
	err = m.loadWeights(ctx, model, config, device, files, opts)
	loading.Wait()
	if err := cmp.Or(err, tokenizerErr); err != nil {
		return err
	}
	if size := m.Tokenizer.Size(); size > config.Vocabulary {
		return fmt.Errorf("the tokenizer has %d tokens, but the model only %d", size, config.Vocabulary)
	}
	if encoder, ok := model.(nn.Encoder); ok {
		return m.startEncoder(encoder, config, device)
	}
	m.startGenerator(model.(decode.Model), config, device)
	return nil
}

func (m *Model) startGenerator(model decode.Model, config config, device tensor.Device) {
	m.Scheduler, m.Dialect = decode.New(model, device, config.markers), config.dialect
	m.resources = append(m.resources, m.Scheduler)
	m.Answerer = answer.NewGenerator(answer.Config{
		Decoder: m.Scheduler, Tokenizer: m.Tokenizer, Dialect: m.Dialect, End: config.markers.End, Window: config.Window,
	})
}

func (m *Model) startEncoder(model nn.Encoder, config config, device tensor.Device) error {
	segments := m.Tokenizer.Frame([]int32{0}, []int32{0}).Segments
	if config.Segments > 0 && slices.ContainsFunc(segments, func(id int32) bool { return int(id) >= config.Segments }) {
		return fmt.Errorf("the tokenizer marks more segments than the model's type_vocab_size of %d", config.Segments)
	}
	m.Batcher, m.Head, m.Labels = decode.NewBatcher(model, config.Head, device), config.Head, config.labels
	m.resources = append(m.resources, m.Batcher)
	//ENC	m.Answerer = answer.NewEncoder(answer.EncoderConfig{
	//ENC		Runner: m.Batcher, Tokenizer: m.Tokenizer, Head: m.Head, Window: config.Window, Labels: m.Labels, MultiLabel: config.multiLabel,
	//ENC	})
	return nil
}

func (m *Model) loadWeights(ctx context.Context, model nn.Model, config config, device *cpu.Device, files identity, opts Options) error {
	source, err := checkpoint.Open(files.dir)
	if err != nil {
		return err
	}
	m.resources = append(m.resources, source)

	weights, err := match(model, source)
	if err != nil {
		return err
	}
	if !opts.Exact {
		p := newPack(files, weights, device)
		m.resources = append(m.resources, p)
		if err := p.load(ctx, config.fine, opts.Progress); err != nil {
			return err
		}
	}
	return upload(weights, device)
}

// Close fails any open requests, and releases the model's threads and files.
func (m *Model) Close() error {
	var errs []error
	for _, r := range slices.Backward(m.resources) {
		errs = append(errs, r.Close())
	}
	return errors.Join(errs...)
}
