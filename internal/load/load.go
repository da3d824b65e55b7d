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
	if opts.Exact {
		config.rounding = unrounded
	}
	m.ID, m.Revision = digest(files, config.rounding, kernels.Name), files.revision()

	processors := runtime.GOMAXPROCS(0)
	device := cpu.New(kernels, min(cmp.Or(opts.Threads, processors), processors))
	device.RoundAttention = config.rounding != unrounded
	m.resources = append(m.resources, device)

	// Start-up is short enough for the tokenizer and the weights to matter, so
	// they overlap.
	loadTokenizer := sync.OnceValues(func() (*tokenizer.Tokenizer, error) { return config.loadTokenizer(dir) })
	go loadTokenizer() //nolint:errcheck // the next call returns the error
	model := config.build()
	weights, weightsErr := m.openWeights(model, dir)
	if weightsErr == nil && config.rounding != unrounded {
		p := newPack(dir, m.ID, weights, device)
		if encoder, ok := model.(nn.Encoder); ok {
			p.measure = calibration{encoder, weights, device, loadTokenizer, config.Window}.powers
		}
		m.resources = append(m.resources, p)
		weightsErr = p.load(ctx, config.rounding == fine, opts.Progress)
	}
	if m.Tokenizer, err = loadTokenizer(); err != nil || weightsErr != nil {
		return cmp.Or(weightsErr, err)
	}
	if err := upload(weights, device); err != nil {
		return err
	}
	if encoder, ok := model.(nn.Encoder); ok {
		m.startEncoder(encoder, config, device)
	} else {
		m.startGenerator(model.(decode.Model), config, device)
	}
	return nil
}

func (m *Model) startGenerator(model decode.Model, config config, device tensor.Device) {
	m.Scheduler, m.Dialect = decode.New(model, device, config.markers), config.dialect
	m.resources = append(m.resources, m.Scheduler)
	m.Answerer = answer.NewGenerator(answer.Config{
		Decoder: m.Scheduler, Tokenizer: m.Tokenizer, Dialect: m.Dialect, End: config.markers.End, Window: config.Window,
	})
}

func (m *Model) startEncoder(model nn.Encoder, config config, device tensor.Device) {
	m.Batcher, m.Head, m.Labels = decode.NewBatcher(model, config.Head, device), config.Head, config.labels
	m.resources = append(m.resources, m.Batcher)
	m.Answerer = answer.NewEncoder(answer.EncoderConfig{
		Runner: m.Batcher, Tokenizer: m.Tokenizer, Head: m.Head, Window: m.Tokenizer.Window(config.Window),
		Labels: m.Labels, MultiLabel: config.multiLabel, Regression: config.regression,
	})
}

func (m *Model) openWeights(model nn.Model, dir string) ([]weight, error) {
	source, err := checkpoint.Open(dir)
	if err != nil {
		return nil, err
	}
	m.resources = append(m.resources, source)
	return match(model, source)
}

// Close fails any open requests, and releases the model's threads and files.
func (m *Model) Close() error {
	var errs []error
	for _, r := range slices.Backward(m.resources) {
		errs = append(errs, r.Close())
	}
	return errors.Join(errs...)
}
