package load

import (
	"bufio"
	"errors"
	"io"
	"os"

	"github.com/edsrzf/mmap-go"
)

// Any bytes are valid weights, so a damaged pack would give wrong answers and no
// error. A checksum at each start would add half to the time to the first
// answer; instead a stamp, written once the pack is safely on disk, tells
// whether it has been touched since.
const stampSuffix = ".stamp"

var errChangedPack = errors.New("the packed weights have changed since they were written")

func mapPack(path string, size int) (mmap.MMap, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if stamp, _ := os.ReadFile(path + stampSuffix); string(stamp) != fingerprint([]string{path}) {
		return nil, errChangedPack
	}
	return mmap.MapRegion(f, size, mmap.RDONLY, 0, 0)
}

// hugePage is the size to write in. Linux caches a file in pieces as large as
// its writes, and maps a piece of this size with one page-table entry.
const hugePage = 2 << 20

// writePack stores what write writes in a new file, or else leaves none.
func writePack(path string, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(f, hugePage)
	if err := errors.Join(write(buffered), buffered.Flush(), f.Sync(), f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return os.WriteFile(path+stampSuffix, []byte(fingerprint([]string{path})), 0o600)
}
