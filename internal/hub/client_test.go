package hub

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestFromEnv(t *testing.T) {
	home := func(path string) func(*Client) {
		return func(c *Client) { c.cache, c.tokenPath = filepath.Join(path, "hub"), filepath.Join(path, "token") }
	}
	for settings, change := range map[string]func(*Client){
		"":                                       func(*Client) {},
		"XDG_CACHE_HOME=x":                       home("x/huggingface"),
		"XDG_CACHE_HOME=x HF_HOME=h":             home("h"),
		"HF_HOME=~/h":                            home("user/h"),
		"HOME= USERPROFILE=":                     func(c *Client) { c.cache, c.tokenPath = "", "" },
		"HUGGINGFACE_HUB_CACHE=a":                func(c *Client) { c.cache = "a" },
		"HUGGINGFACE_HUB_CACHE=a HF_HUB_CACHE=b": func(c *Client) { c.cache = "b" },
		"HF_ENDPOINT=http://mirror.test/":        func(c *Client) { c.endpoint = "http://mirror.test" },
		"HF_TOKEN=t HF_TOKEN_PATH=p":             func(c *Client) { c.token, c.tokenPath = "t", "p" },
		"HF_HUB_OFFLINE=yes":                     func(c *Client) { c.offline = true },
		"HF_HUB_OFFLINE=0":                       func(*Client) {},
		"TRANSFORMERS_OFFLINE=1":                 func(c *Client) { c.offline = true },
		"HF_HUB_DOWNLOAD_TIMEOUT=7":              func(c *Client) { c.timeout = 7 * time.Second },
	} {
		t.Run(settings, func(t *testing.T) {
			const blank = `HOME=user USERPROFILE=user XDG_CACHE_HOME HF_HOME HF_HUB_CACHE HUGGINGFACE_HUB_CACHE HF_ENDPOINT
				HF_TOKEN HF_TOKEN_PATH HF_HUB_OFFLINE TRANSFORMERS_OFFLINE HF_HUB_DOWNLOAD_TIMEOUT `
			for setting := range strings.FieldsSeq(blank + settings) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			want := Client{endpoint: defaultEndpoint, timeout: defaultTimeout, backoff: defaultBackoff}
			home("user/.cache/huggingface")(&want)
			change(&want)
			if got := *FromEnv(); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}
