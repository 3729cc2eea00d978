package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

// Upload stores a blob and returns its id. With an image's content type, the hub checks that it is one.
func (c *Client) Upload(ctx context.Context, contentType string, body io.Reader) (string, error) {
	data, err := c.request(ctx, http.MethodPost, "/blobs", contentType, body)
	if err != nil {
		return "", err
	}
	var result struct{ BlobID string }
	err = json.Unmarshal(data, &result)
	return result.BlobID, err
}

// UploadFile stores the file at a path for an attachment of some type. One that is too large is refused before any of it is sent.
func (c *Client) UploadFile(ctx context.Context, attachmentType, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fault.Invalid.Errorf("%v", err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	if info.IsDir() {
		return "", fault.Invalid.Errorf("this is a folder: attach the files in it, or an archive of it")
	}
	if attachmentType == sessions.ImageAttachment {
		return c.Upload(ctx, "image/*", file)
	}
	if err := sessions.CheckFileSize(info.Size()); err != nil {
		return "", err
	}
	return c.Upload(ctx, "application/octet-stream", file)
}

// Download returns a blob.
func (c *Client) Download(ctx context.Context, id string) ([]byte, error) {
	return c.request(ctx, http.MethodGet, "/blobs/"+url.PathEscape(id), "", nil)
}

// OpenBlob is Download for one of any length, such as an export. The caller must close it.
func (c *Client) OpenBlob(ctx context.Context, id string) (io.ReadCloser, error) {
	conn, err := c.connection(ctx)
	if err != nil {
		return nil, err
	}
	return conn.Endpoint.Open(ctx, http.MethodGet, "/blobs/"+url.PathEscape(id), "", nil)
}

func (c *Client) request(ctx context.Context, method, path, contentType string, body io.Reader) ([]byte, error) {
	conn, err := c.connection(ctx)
	if err != nil {
		return nil, err
	}
	return conn.Endpoint.Request(ctx, method, path, contentType, body)
}

// Request calls one of the hub's HTTP routes and returns the body of its answer.
func (e Endpoint) Request(ctx context.Context, method, path, contentType string, body io.Reader) ([]byte, error) {
	answer, err := e.Open(ctx, method, path, contentType, body)
	if err != nil {
		return nil, err
	}
	defer func() { _ = answer.Close() }()
	return io.ReadAll(io.LimitReader(answer, answerLimit))
}

// Open is Request for an answer of any length. The caller must close it.
func (e Endpoint) Open(ctx context.Context, method, path, contentType string, body io.Reader) (io.ReadCloser, error) {
	base := "http" + strings.TrimSuffix(strings.TrimPrefix(e.URL, "ws"), "/ws")
	request, err := http.NewRequestWithContext(ctx, method, base+path, body)
	if err != nil {
		return nil, err
	}
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+e.Token)
	request.Header.Set("Content-Type", cmp.Or(contentType, "application/octet-stream"))
	response, err := cmp.Or(e.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return nil, unreachable(err)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer func() { _ = response.Body.Close() }()
	return nil, refusalIn(response)
}

// unreachable leaves out what the HTTP client says around a cause that speaks for itself.
func unreachable(err error) error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return silentError{}
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return fmt.Errorf("cannot reach the hub: %w", err)
}

// silentError is a deadline that passed while the hub was being reached.
type silentError struct{}

func (silentError) Error() string {
	return "cannot reach the hub: it did not answer in time. Check its address, the network, and any firewall between"
}

func (silentError) Unwrap() error { return context.DeadlineExceeded }

func refusalIn(response *http.Response) error {
	refusal := &jsonrpc.Error{}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(refusal) != nil || refusal.Message == "" {
		return fmt.Errorf("the hub answered %s", response.Status)
	}
	return refusal
}
