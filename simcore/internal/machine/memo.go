package machine

// A Memo spares the jobs with one request most tests of whether there is room for them.
type Memo struct {
	request *Request
	// missing is at most how many units they lacked when the counts were as given.
	missing               int32
	releaseCount, changes int
}

// MemoOf returns the one memo of a request.
func (s *State) MemoOf(r *Request) *Memo {
	memo := s.memos[r]
	if memo == nil {
		memo = &Memo{request: r, changes: -1}
		s.memos[r] = memo
	}
	return memo
}

// HasRoom is Fits with nothing withheld and no regard to outages. A job that lacked
// room can have gained it only on the nodes where jobs have since ended.
func (s *State) HasRoom(memo *Memo) bool {
	if memo.changes == s.changes {
		return memo.missing <= 0
	}
	r := memo.request
	if r.Total.Cores > s.freeCores {
		return false
	}
	since := s.releaseCount - memo.releaseCount
	// Counting afresh is quick for idle nodes, so a job that needs those looks at only a few releases.
	worthFollowing := since <= releasesKept && (since <= 4 || !r.needsIdle)
	if memo.missing > 0 && worthFollowing {
		for ; memo.releaseCount < s.releaseCount && memo.missing > 0; memo.releaseCount++ {
			if node := int(s.released[memo.releaseCount%releasesKept]); r.pool.nodes.Has(node) {
				memo.missing -= r.unitsIn(s.free[node])
			}
		}
		if memo.missing > 0 {
			memo.changes = s.changes
			return false
		}
	}
	v := s.now()
	count := s.scratch.intersect(r.pool.nodes, v.usable(r))
	memo.missing = r.units - s.units(r, &v, s.scratch, count)
	memo.releaseCount = s.releaseCount
	memo.changes = s.changes
	return memo.missing <= 0
}
