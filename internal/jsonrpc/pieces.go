package jsonrpc

import (
	"encoding/binary"
	"errors"
)

// A piece is a binary WebSocket message with a part of a long message, between whose pieces others may pass. It begins
// with one of these marks, and the number of its message in four bytes.
const (
	morePieces byte = iota + 1
	lastPiece
	// noMorePieces says that the message has been given up.
	noMorePieces

	pieceHeader = 5
)

var errTooManyPieces = errors.New("the other side has begun more in pieces than may be held")

func newPiece(mark byte, number uint32, part []byte) []byte {
	piece := append(make([]byte, 0, pieceHeader+len(part)), mark)
	return append(binary.BigEndian.AppendUint32(piece, number), part...)
}

// isPiece reports whether a binary message is one. No JSON begins so.
func isPiece(data []byte) bool {
	return len(data) >= pieceHeader && data[0] >= morePieces && data[0] <= noMorePieces
}

// assembly holds the messages that have partly come.
type assembly struct {
	begun map[uint32][]byte
	bytes int64
}

// add returns the message that a piece completes, if it does. A message may take limit bytes, and all together four times that.
func (a *assembly) add(piece []byte, limit int64) (whole []byte, _ error) {
	// Otherwise empty ones could be begun without end.
	const overhead = 64
	number := binary.BigEndian.Uint32(piece[1:])
	held, isBegun := a.begun[number]
	if isBegun {
		a.bytes -= int64(overhead + len(held))
		delete(a.begun, number)
	}
	held = append(held, piece[pieceHeader:]...)
	switch {
	case int64(len(held)) > limit:
		return nil, errTooLong
	case piece[0] == lastPiece:
		return held, nil
	case piece[0] == noMorePieces:
		return nil, nil
	}
	if a.begun == nil {
		a.begun = map[uint32][]byte{}
	}
	a.begun[number] = held
	a.bytes += int64(overhead + len(held))
	if a.bytes > 4*limit {
		return nil, errTooManyPieces
	}
	return nil, nil
}
