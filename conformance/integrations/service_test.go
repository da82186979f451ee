package integrations

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"unicode/utf8"
)

const (
	writeToken = "write-token"
	readToken  = "read-token"
	botID      = 41
	personID   = 7
)

type account struct {
	ID int `json:"id"`
}

// A comment has GitHub's User or GitLab's Author.
type comment struct {
	ID     int      `json:"id"`
	Body   string   `json:"body"`
	URL    string   `json:"html_url,omitempty"`
	User   *account `json:"user,omitempty"`
	Author *account `json:"author,omitempty"`
}

// A service holds the comments of pull request 5, behind the API of GitHub or GitLab on the loopback interface.
type service struct {
	url      string
	isGitLab bool
	lock     sync.Mutex
	comments []comment
}

func newService(t *testing.T, isGitLab bool) *service {
	s := &service{isGitLab: isGitLab}
	routes := http.NewServeMux()
	if isGitLab {
		const notes = "/projects/12/merge_requests/5/notes"
		routes.HandleFunc("GET /user", func(w http.ResponseWriter, _ *http.Request) { answer(w, account{botID}) })
		routes.HandleFunc("GET "+notes, s.list)
		routes.HandleFunc("POST "+notes, s.write)
		routes.HandleFunc("PUT "+notes+"/{id}", s.write)
	} else {
		routes.HandleFunc("POST /graphql", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"data": {"viewer": {"databaseId": %d}}}`, botID)
		})
		routes.HandleFunc("GET /repos/org/ops/issues/5/comments", s.list)
		routes.HandleFunc("POST /repos/org/ops/issues/5/comments", s.write)
		routes.HandleFunc("PATCH /repos/org/ops/issues/comments/{id}", s.write)
	}
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func answer[T any](w http.ResponseWriter, value T) {
	_ = json.NewEncoder(w).Encode(value) // the client reports a broken answer
}

func (s *service) list(w http.ResponseWriter, r *http.Request) {
	s.lock.Lock()
	defer s.lock.Unlock()
	page, _ := strconv.Atoi(r.FormValue("page"))
	page = max(page, 1)
	size := min(must(strconv.Atoi(r.FormValue("per_page"))), 100)
	start := min((page-1)*size, len(s.comments))
	end := min(start+size, len(s.comments))
	if end < len(s.comments) {
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?per_page=%d&page=%d>; rel="next"`, s.url, r.URL.Path, size, page+1))
	}
	answer(w, append([]comment{}, s.comments[start:end]...))
}

func (s *service) write(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "token "+writeToken && r.Header.Get("Private-Token") != writeToken {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	var sent comment
	if err := json.NewDecoder(r.Body).Decode(&sent); err != nil || utf8.RuneCountInString(sent.Body) > 65_536 {
		w.WriteHeader(http.StatusUnprocessableEntity)
		return
	}
	id, _ := strconv.Atoi(r.PathValue("id"))
	if r.Method == http.MethodPost {
		id = s.add(botID, "")
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.comments[id-1].Body = sent.Body
	answer(w, s.comments[id-1])
}

func (s *service) add(author int, body string) (id int) {
	s.lock.Lock()
	defer s.lock.Unlock()
	added := comment{ID: len(s.comments) + 1, Body: body}
	if s.isGitLab {
		added.Author = &account{author}
	} else {
		added.User = &account{author}
		added.URL = fmt.Sprint("https://github.invalid/comment/", added.ID)
	}
	s.comments = append(s.comments, added)
	return added.ID
}

// bury replaces the comments with more than a page of a person's copies of the first, and then that one.
func (s *service) bury(t *testing.T) {
	t.Helper()
	body := s.bodies(t, 1)[0]
	s.lock.Lock()
	s.comments = nil
	s.lock.Unlock()
	for range 120 {
		s.add(personID, body)
	}
	s.add(botID, body)
}

// bodies returns those of the bot's comments, of which there must be count.
func (s *service) bodies(t *testing.T, count int) (bodies []string) {
	t.Helper()
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, c := range s.comments {
		if slices.ContainsFunc([]*account{c.User, c.Author}, func(a *account) bool { return a != nil && a.ID == botID }) {
			bodies = append(bodies, c.Body)
		}
	}
	if len(bodies) != count {
		t.Fatalf("the bot has %d comments, not %d: %q", len(bodies), count, bodies)
	}
	return bodies
}
