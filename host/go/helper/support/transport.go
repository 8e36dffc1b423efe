// Package support has code that is printed into the tests which need it.
package support

import (
	"io"
	"net/http"
	"strings"
)

type fakeTransport struct {
	status int
	body   string
	err    error
	calls  []string
}

func (f *fakeTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	call := r.Method + " " + r.URL.String()
	if r.Body != nil {
		sent, _ := io.ReadAll(r.Body)
		call += " " + string(sent)
	}
	f.calls = append(f.calls, call)
	if f.err != nil {
		return nil, f.err
	}
	return &http.Response{
		StatusCode: f.status,
		Status:     http.StatusText(f.status),
		Header:     http.Header{},
		Body:       io.NopCloser(strings.NewReader(f.body)),
		Request:    r,
	}, nil
}

var _ http.RoundTripper = (*fakeTransport)(nil)
