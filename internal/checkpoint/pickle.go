package checkpoint

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/nlpodyssey/gopickle/pickle"
)

// maxOpcodes bounds the memory that a pickle can take. A tensor needs about 35.
const maxOpcodes = 1 << 20

// unpickle decodes the pickle at the start of data, and returns what follows it.
// Every Python name in it goes to findGlobal, and every storage to loadStorage.
func unpickle(data []byte, loadStorage func(id any) (any, error)) (value any, rest []byte, err error) {
	size, err := measurePickle(data)
	if err != nil {
		return nil, nil, err
	}
	// The library panics on some malformed input, such as a key with no value.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("damaged pickle: %v", cause)
		}
	}()
	u := pickle.NewUnpickler(bytes.NewReader(data[:size]))
	u.FindClass, u.PersistentLoad = findGlobal, loadStorage
	if value, err = u.Load(); err != nil {
		return nil, nil, fmt.Errorf("reading pickle: %w", err)
	}
	return value, data[size:], nil
}

// measurePickle finds the end of the pickle at the start of data. In doing so it
// checks every stated length, which the library would allocate unchecked. It
// knows the opcodes that protocols 2 to 5 use for a dictionary of tensors.
func measurePickle(data []byte) (int, error) {
	c := cursor{rest: data}
	for range maxOpcodes {
		opcode := byte(c.uint(1))
		if c.overrun {
			return 0, errCut("")
		}
		switch opcode {
		case '.': // STOP
			return len(data) - len(c.rest), nil
		case '(', ')', ']', '}', 'N', 'Q', 'R', 'a', 'b', 'e', 's', 't', 'u',
			0x81, 0x85, 0x86, 0x87, 0x88, 0x89, 0x93, 0x94: // no argument
		case 'K', 'h', 'q', 0x80: // BININT1, BINGET, BINPUT, PROTO
			c.take(1)
		case 'M': // BININT2
			c.take(2)
		case 'J', 'j', 'r': // BININT, LONG_BINGET, LONG_BINPUT
			c.take(4)
		case 'G': // BINFLOAT
			c.take(8)
		case 'C', 'U', 0x8a, 0x8c: // SHORT_BINBYTES, SHORT_BINSTRING, LONG1, SHORT_BINUNICODE
			c.take(c.uint(1))
		case 'B', 'T', 'X': // BINBYTES, BINSTRING, BINUNICODE
			c.take(c.uint(4))
		case 'c': // GLOBAL: a module and a name
			c.skipPast("\n")
			c.skipPast("\n")
		case 0x95: // FRAME: the length of the opcodes that follow
			if c.uint(8) > uint64(len(c.rest)) {
				return 0, errCut("")
			}
		default:
			return 0, fmt.Errorf("damaged pickle: unexpected opcode %#02x", opcode)
		}
	}
	return 0, errors.New("the pickle is too long to be a list of tensors")
}

// A cursor consumes bytes from the front. Reading past the end yields nothing
// and sets overrun, so that a run of reads needs only one check.
type cursor struct {
	rest    []byte
	overrun bool
}

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.rest)) {
		*c = cursor{overrun: true}
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

// uint takes a little-endian number of n bytes.
func (c *cursor) uint(n uint64) uint64 {
	var value uint64
	for i, b := range c.take(n) {
		value |= uint64(b) << (8 * i)
	}
	return value
}

func (c *cursor) skipPast(marker string) {
	_, rest, found := bytes.Cut(c.rest, []byte(marker))
	*c = cursor{rest: rest, overrun: !found}
}
