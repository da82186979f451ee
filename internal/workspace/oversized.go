package workspace

import (
	"bufio"
	"errors"
	"io"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

// mayHaveHost reports whether a file that is too large to load may hold a workflow or plays. It holds little in memory.
func mayHaveHost(files *vfs.FS, path string) bool {
	file, err := files.Open(path)
	if err != nil {
		return true
	}
	defer func() { _ = file.Close() }()

	const pieceSize, overlap = 1 << 20, 256
	reader := bufio.NewReaderSize(file, pieceSize)
	for first := true; ; first = false {
		piece, err := reader.Peek(pieceSize)
		text := string(piece)
		if argo.Mentioned(text) || first && ansible.MayBePlaybook(text) {
			return true
		}
		if err != nil {
			return !errors.Is(err, io.EOF)
		}
		_, _ = reader.Discard(pieceSize - overlap) // it is buffered
	}
}
