package load

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"

	"github.com/edsrzf/mmap-go"
)

// A pack's file is its bytes, then their CRC-32. Any bytes are valid weights, so
// without the checksum a damaged file would give wrong answers and no error.

var errDamagedPack = errors.New("the packed weights are damaged")

// mapPack maps a file that must hold a pack of the given size.
func mapPack(path string, size int) (mmap.MMap, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := mmap.Map(f, mmap.RDONLY, 0)
	if err != nil {
		return nil, err
	}
	if len(data) != size+crc32.Size || crc32.ChecksumIEEE(data[:size]) != binary.BigEndian.Uint32(data[size:]) {
		return nil, errors.Join(errDamagedPack, data.Unmap())
	}
	return data, nil
}

// hugePage is the size to write in. Linux caches a file in pieces as large as
// its writes, and maps a piece of this size with one page-table entry.
const hugePage = 2 << 20

// writePack stores what write writes, all of it or nothing.
func writePack(path string, write func(io.Writer) error) error {
	partial := path + ".incomplete"
	f, err := os.Create(partial)
	if err != nil {
		return err
	}
	defer os.Remove(partial)

	buffered, checksum := bufio.NewWriterSize(f, hugePage), crc32.NewIEEE()
	err = write(io.MultiWriter(buffered, checksum))
	_, _ = buffered.Write(checksum.Sum(nil)) // Flush reports any error
	if err := errors.Join(err, buffered.Flush(), f.Close()); err != nil {
		return err
	}
	return os.Rename(partial, path)
}
