package protocol

import "time"

// TicketTime is how long a ticket can be used.
const TicketTime = 30 * time.Second

// StreamResult is the answer of a method that offers a byte stream.
type StreamResult struct {
	// Open a stream within 30 seconds, and write this and a line feed. It works once.
	Ticket string `json:"ticket"`
}
