// Package hub fetches models and data sets from the Hugging Face Hub into the
// cache that Python's huggingface_hub uses, so that neither downloads what the
// other has.
//
// A model's folder in the cache, models--ORG--NAME, and a data set's,
// datasets--ORG--NAME, hold:
//
//	refs/REVISION          the commit that a branch or tag last pointed to
//	blobs/ETAG             each file's bytes, named by their hash
//	snapshots/COMMIT/FILE  links to the blobs: this is the model's folder
//	.no_exist/COMMIT/FILE  marks a file that the commit does not have
package hub

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultEndpoint = "https://huggingface.co"
	defaultTimeout  = 30 * time.Second
	defaultBackoff  = 250 * time.Millisecond
)

// Client fetches models from one hub into one cache. It is safe for concurrent
// use, also beside other processes.
type Client struct {
	// Check, if set, may refuse a model, given a folder with its config.json, before
	// its weights are downloaded.
	Check func(dir string) error

	cache     string // empty if the environment gives no place for it
	endpoint  string
	token     string
	tokenPath string // read if token is empty
	offline   bool
	timeout   time.Duration // how long a connection may stay silent
	backoff   time.Duration // the wait before a first retry
}

// FromEnv returns a client set up by the variables that huggingface_hub reads:
//
//	HF_HOME                  $XDG_CACHE_HOME/huggingface, else ~/.cache/huggingface
//	HF_HUB_CACHE             $HUGGINGFACE_HUB_CACHE, else $HF_HOME/hub
//	HF_ENDPOINT              https://huggingface.co
//	HF_TOKEN                 the contents of $HF_TOKEN_PATH, else of $HF_HOME/token
//	HF_HUB_OFFLINE           $TRANSFORMERS_OFFLINE; 1, ON, YES or TRUE forbids requests
//	HF_HUB_DOWNLOAD_TIMEOUT  30, the seconds that a connection may stay silent
//
// It touches neither the disk nor the network.
func FromEnv() *Client {
	user, _ := os.UserHomeDir() // without one, a variable must place the cache
	path := func(variable string) string {
		value := os.Getenv(variable)
		if rest, ok := strings.CutPrefix(value, "~/"); ok {
			return under(user, rest)
		}
		return value
	}
	home := cmp.Or(path("HF_HOME"), under(cmp.Or(path("XDG_CACHE_HOME"), under(user, ".cache")), "huggingface"))
	offline := cmp.Or(os.Getenv("HF_HUB_OFFLINE"), os.Getenv("TRANSFORMERS_OFFLINE"))
	c := &Client{
		cache:     cmp.Or(path("HF_HUB_CACHE"), path("HUGGINGFACE_HUB_CACHE"), under(home, "hub")),
		endpoint:  strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), defaultEndpoint), "/"),
		token:     strings.TrimSpace(os.Getenv("HF_TOKEN")),
		tokenPath: cmp.Or(path("HF_TOKEN_PATH"), under(home, "token")),
		offline:   slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(offline)),
		timeout:   defaultTimeout,
		backoff:   defaultBackoff,
	}
	if seconds, err := strconv.ParseInt(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"), 10, 32); err == nil && seconds > 0 {
		c.timeout = time.Duration(seconds) * time.Second
	}
	return c
}

// under joins a name to dir, unless dir is unknown.
func under(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}
