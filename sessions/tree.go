package sessions

import "slices"

// Node is an entry, as a picture of the tree needs it.
type Node struct {
	EntryID  string    `json:"entryId"`
	ParentID string    `json:"parentId,omitempty"`
	Kind     EntryKind `json:"kind"`
	// The start of its text, or its tool's command or title, on one line.
	Text  string `json:"text"`
	Label string `json:"label,omitempty"`
	// Whether it is on the active branch.
	Active bool `json:"active"`
}

// Path returns the entries from the root down to one of them.
func Path(entries []Entry, lastID string) (path []Entry) {
	byID := make(map[string]*Entry, len(entries))
	for i := range entries {
		byID[entries[i].ID] = &entries[i]
	}
	for entry := byID[lastID]; entry != nil; entry = byID[entry.ParentID] {
		path = append(path, *entry)
		delete(byID, entry.ID)
	}
	slices.Reverse(path)
	return path
}

// MarkActive sets Active on the nodes that lead to a leaf. Parents come before their children.
func MarkActive(nodes []Node, leafID string) {
	for i := len(nodes) - 1; i >= 0; i-- {
		if nodes[i].Active = nodes[i].EntryID == leafID; nodes[i].Active {
			leafID = nodes[i].ParentID
		}
	}
}

// Place says where in the tree an entry is.
type Place struct {
	// Whether it is on the active branch.
	Active bool `json:"active"`
	// The end of the active branch if so, and otherwise of the newest branch that it is on.
	LeafID string `json:"leafId"`
	// How many entries there are from it to that end, both included.
	Depth int `json:"depth"`
}

// Locate finds an entry among marked nodes, which are in the order in which they were made.
func Locate(nodes []Node, entryID string) (place Place, found bool) {
	depths := map[string]int{}
	for _, n := range nodes {
		if n.EntryID == entryID {
			place.Active, found = n.Active, true
		} else if depths[n.ParentID] == 0 || place.Active && !n.Active {
			continue
		}
		depths[n.EntryID] = depths[n.ParentID] + 1
		place.LeafID, place.Depth = n.EntryID, depths[n.EntryID]
	}
	return place, found
}
