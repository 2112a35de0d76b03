//go:build !(amd64 || arm64) || purego

package frame

func writeWords[W word](w *Writer, words []W) { writeWordsPlain(w, words) }
func readWords[W word](r *Reader, words []W)  { readWordsPlain(r, words) }
