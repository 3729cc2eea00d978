package jsonrpc

import (
	"bufio"
	"io"
	"net"
	"net/http/httputil"
	"sync"
)

// SpliceHalves joins a TCP connection to a stream whose other end does the same, and closes both when it is over.
// Unlike with Splice, one direction can end while the other goes on. A stream cannot say that by itself,
// so each direction is in HTTP's chunked coding, whose last chunk does.
func SpliceHalves(stream io.ReadWriteCloser, tcp net.Conn) {
	closeBoth := func() { _, _ = stream.Close(), tcp.Close() }
	var halves, watching sync.WaitGroup
	halves.Go(func() {
		if sendChunks(stream, tcp) != nil {
			closeBoth()
		}
	})
	halves.Add(1)
	watching.Go(func() {
		err := receiveChunks(tcp, stream)
		halves.Done()
		if err == nil {
			// Only a read learns that the other end has gone.
			_, _ = io.Copy(io.Discard, stream)
		}
		closeBoth()
	})
	halves.Wait()
	closeBoth()
	watching.Wait()
}

func sendChunks(stream io.Writer, from io.Reader) error {
	buffered := bufio.NewWriterSize(stream, 2*streamFrame)
	chunks := httputil.NewChunkedWriter(buffered)
	if _, err := io.Copy(flushing{chunks, buffered}, from); err != nil {
		return err
	}
	if err := chunks.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// flushing sends each chunk at once, and together with its header.
type flushing struct {
	chunks   io.Writer
	buffered *bufio.Writer
}

func (f flushing) Write(data []byte) (int, error) {
	length, err := f.chunks.Write(data)
	if err != nil {
		return length, err
	}
	return length, f.buffered.Flush()
}

func receiveChunks(tcp net.Conn, stream io.Reader) error {
	if _, err := io.Copy(tcp, httputil.NewChunkedReader(stream)); err != nil {
		return err
	}
	if half, can := tcp.(interface{ CloseWrite() error }); can {
		return half.CloseWrite()
	}
	return tcp.Close()
}
