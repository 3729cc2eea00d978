package store

import (
	"context"
	"fmt"

	"switchboard/internal/fault"
)

// A log that was written in one step, as an import is, reaches a mirror in many. A setting says where it is whole.
const wholePrefix = "whole at "

// ExpectUpTo says how long a log is whose mirror is about to be begun. No copy is made of that until it is as long.
func (s *Store) ExpectUpTo(sessionID string, seq int64) error {
	return s.SetSetting(wholePrefix+sessionID, fmt.Sprint(seq))
}

func checkArrived(ctx context.Context, q querier, sessionID string, seq int64) error {
	var isShort bool
	err := q.QueryRowContext(ctx, `SELECT coalesce((SELECT CAST(value AS BIGINT) FROM meta WHERE key = ?), 0) > ?`, wholePrefix+sessionID, seq).Scan(&isShort)
	if err == nil && isShort {
		return fault.Busy.Errorf("only a part of this session has come from its machine so far: try again once the rest has")
	}
	return err
}
