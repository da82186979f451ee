package lsp

import (
	"context"
	"slices"

	"github.com/sourcegraph/jsonrpc2"
)

// A stage is a part of the server's life.
type stage int

const (
	starting stage = iota
	serving
	shutDown
)

func (s *server) initialize(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	params, err := decode[initializeParams](request)
	if err != nil {
		return nil, err
	}
	folders := params.WorkspaceFolders
	if len(folders) == 0 {
		folders = []workspaceFolder{{URI: params.RootURI}}
	}
	s.conn = conn
	s.client = params.Capabilities
	s.encoding = chooseEncoding(s.client.General.PositionEncodings)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.stage = serving
	s.view = newView(pathsOf(folders), s.encoding)
	ctx, s.stopBackground = context.WithCancel(ctx)
	go s.publishFindings(ctx)
	go s.followDisk(ctx)
	return initializeResult{
		Capabilities: s.capabilities(),
		ServerInfo:   serverInfo{Name: "varmigrate", Version: s.version},
	}, nil
}

func (s *server) capabilities() serverCapabilities {
	offered := serverCapabilities{
		PositionEncoding:   s.encoding,
		TextDocumentSync:   textDocumentSyncOptions{OpenClose: true, Change: syncIncremental, Save: true},
		HoverProvider:      true,
		CompletionProvider: completionOptions{TriggerCharacters: []string{"."}},
		DefinitionProvider: true,
		ReferencesProvider: true,
		RenameProvider:     true,
		Workspace:          workspaceOptions{workspaceFoldersOptions{Supported: true, ChangeNotifications: true}},
	}
	if s.client.TextDocument.Rename.PrepareSupport {
		offered.RenameProvider = renameOptions{PrepareProvider: true}
	}
	// A client without this takes only commands, and not actions that carry their edits.
	if s.client.TextDocument.CodeAction.LiteralSupport != nil {
		offered.CodeActionProvider = &codeActionOptions{
			CodeActionKinds: []string{kindQuickFix, kindFixAll},
			ResolveProvider: true,
		}
	}
	return offered
}

func (s *server) shutdown() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stage = shutDown
	s.stopBackground()
	for _, cancel := range s.running {
		cancel()
	}
}

func (s *server) didChangeWorkspaceFolders(params didChangeWorkspaceFoldersParams) {
	removed := pathsOf(params.Event.Removed)
	s.change(func(v *view) *view {
		kept := slices.DeleteFunc(slices.Clone(v.folders), func(path string) bool { return slices.Contains(removed, path) })
		return v.analysedAfresh(append(kept, pathsOf(params.Event.Added)...))
	})
}

// pathsOf leaves out the folders that are not on this machine's disk.
func pathsOf(folders []workspaceFolder) []string {
	var paths []string
	for _, folder := range folders {
		if path := folder.URI.path(); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}
