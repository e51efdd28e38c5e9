package mirror

// Doubts are the writes that a slave has applied, and that another slave may not have. When their master is lost, the
// next one copies these keys, and so need not fill the other slave anew.
type Doubts struct {
	// frames holds a Doubt for each write, and a Mark behind each run of them.
	frames []byte
}

// Add notes a key, or a flush if that is empty.
func (d *Doubts) Add(key []byte) { d.frames = Frame{Kind: Doubt, Key: key}.Append(d.frames) }

// Mark takes the numbers of a Mark: the writes so far are among the first sent, and the first settled are on every slave.
func (d *Doubts) Mark(sent, settled uint64) {
	d.frames = AppendNumbers(d.frames, Mark, sent)
	var cut int
	for at := 0; at < len(d.frames); {
		frame, size, _ := Cut(d.frames[at:])
		if at += size; frame.Kind == Mark && frame.Number(0) > settled {
			break
		} else if frame.Kind == Mark {
			cut = at
		}
	}
	d.frames = append(d.frames[:0], d.frames[cut:]...)
}

// Take returns the keys, each once, and forgets them. An empty key stands for a flush.
func (d *Doubts) Take() (keys []string) {
	seen := map[string]bool{}
	for rest := d.frames; len(rest) > 0; {
		frame, size, _ := Cut(rest)
		if rest = rest[size:]; frame.Kind == Doubt && !seen[string(frame.Key)] {
			seen[string(frame.Key)], keys = true, append(keys, string(frame.Key))
		}
	}
	d.frames = nil
	return keys
}
