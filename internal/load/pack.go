package load

import (
	"bytes"
	"context"
	"io"

	"github.com/edsrzf/mmap-go"

	"github.com/lory-qa/lory/internal/hub"
	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor/cpu"
)

// pack is a model's matrices in the CPU's 8-bit form, back to back. It is made
// once and kept on disk, so a later start only has to map it.
type pack struct {
	dir     string
	id      string // of all that decides its bytes but their format
	weights []weight
	size    int
	device  *cpu.Device
	mapped  mmap.MMap

	// measure is optional: see [calibration.powers].
	measure func() (map[*nn.Param][]float32, error)
}

func newPack(dir, id string, weights []weight, device *cpu.Device) *pack {
	p := &pack{dir: dir, id: id, device: device}
	for _, w := range weights {
		if w.Use != nn.Any {
			p.weights = append(p.weights, w)
			p.size += cpu.PackedSize(w.Dims())
		}
	}
	return p
}

// load gives each of the pack's weights its value.
func (p *pack) load(ctx context.Context, fine bool, progress hub.Progress) error {
	data, err := p.bytes(ctx, progress)
	if err != nil {
		return err
	}
	for _, w := range p.weights {
		how := cpu.Packing{Fine: fine}
		if w.Use == nn.Logits {
			if how.Exact, err = w.read(); err != nil {
				return err
			}
		}
		rows, cols := w.Dims()
		w.Value = p.device.Packed(data, rows, cols, how)
		data = data[cpu.PackedSize(rows, cols):]
	}
	return nil
}

func (p *pack) bytes(ctx context.Context, progress hub.Progress) ([]byte, error) {
	key := []any{cpu.PackVersion, p.id, p.size}
	for _, w := range p.weights {
		key = append(key, w.name)
	}
	var err error
	write := func(to io.Writer) error { return p.write(ctx, to, progress) }
	if p.mapped, err = cachedPack(ctx, p.dir, digest(key...), p.size, write); err == nil {
		return p.mapped, nil
	}
	// A read-only or full disk costs time at each start, and nothing more. Any
	// other fault recurs here and is reported.
	memory := bytes.NewBuffer(make([]byte, 0, p.size))
	err = write(memory)
	return memory.Bytes(), err
}

func (p *pack) write(ctx context.Context, to io.Writer, progress hub.Progress) (err error) {
	var powers map[*nn.Param][]float32
	if p.measure != nil {
		if powers, err = p.measure(); err != nil {
			return err
		}
	}
	var buffer []byte
	var done int64
	for _, w := range p.weights {
		if err := ctx.Err(); err != nil {
			return err
		}
		values, err := w.read()
		if err != nil {
			return err
		}
		rows, cols := w.Dims()
		buffer = p.device.Pack(buffer, values, rows, cols, powers[w.Param])
		if _, err := to.Write(buffer); err != nil {
			return err
		}
		if done += int64(len(buffer)); progress != nil {
			progress("packing weights", done, int64(p.size))
		}
	}
	return nil
}

func (p *pack) Close() error {
	if p.mapped == nil {
		return nil
	}
	return p.mapped.Unmap()
}
