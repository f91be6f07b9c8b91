//go:build other

package controls

// expect left_out: error, under `tags`
// reqproof:lemma left_out func() bool { return true }
