package sessions

import "slices"

const (
	// ArchiveFormat names the layout of an Archive.
	ArchiveFormat = "switchboard.export.v1"
	// ArchiveLimit is the most bytes that an encoded Archive may take.
	ArchiveLimit = 4 << 30
	labelLimit   = 200
)

// Archive is a session outside any store: what is exported as JSON, and what a fork is made from.
type Archive struct {
	Format  string  `json:"format"`
	Session Session `json:"session"`
	// The whole tree, in the order in which it grew.
	Entries      []Entry       `json:"entries"`
	Turns        []Turn        `json:"turns"`
	Interactions []Interaction `json:"interactions"`
	Todos        []Todo        `json:"todos"`
	Usage        Usage         `json:"usage"`
	Team         *TeamRun      `json:"team,omitempty"`
	// For a team run: its agents, and what they cost together, by currency.
	Members []MemberArchive    `json:"members,omitempty"`
	Cost    map[string]float64 `json:"cost,omitempty"`
	// The content of each blob, by its id.
	Blobs map[string][]byte `json:"blobs"`
}

// BlobIDs lists the blobs that the archive refers to.
func (a Archive) BlobIDs() (ids []string) {
	for i := range a.Entries {
		ids = append(ids, Payload{Entry: &a.Entries[i]}.Blobs()...)
	}
	for i := range a.Turns {
		ids = append(ids, Payload{Turn: &a.Turns[i]}.Blobs()...)
	}
	for i := range a.Interactions {
		ids = append(ids, Payload{Interaction: &a.Interactions[i]}.Blobs()...)
	}
	ids = append(ids, Payload{Team: a.Team}.Blobs()...)
	for _, member := range a.Members {
		ids = append(ids, member.Archive().BlobIDs()...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
