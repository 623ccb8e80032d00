checks: [make test]
files:
  queue/queue_test.go: |
    package queue

    import (
    	"io/ioutil"
    	"os"
    	"testing"

    	"github.com/stretchr/testify/assert"
    	"github.com/stretchr/testify/require"
    )

    func TestPopsByPriority(t *testing.T) {
    	q := New(10)
    	q.Push(Job{ID: "low", Priority: 1})
    	q.Push(Job{ID: "high", Priority: 9})
    	assert.Equal(t, 2, len(q.Jobs()))
    	assert.Equal(t, []string{"high", "low"}, q.Drain())
    }

    func TestFull(t *testing.T) {
    	q := New(0)
    	err := q.Push(Job{ID: "a"})
    	assert.ErrorIs(t, err, ErrFull)
    }

    func TestJournal(t *testing.T) {
    	dir, err := ioutil.TempDir("", "queue")
    	require.NoError(t, err)
    	defer os.RemoveAll(dir)
    	q, err := Open(dir)
    	require.Nil(t, err)
    	assert.Empty(t, q.Jobs())
    }

    func TestBackoff(t *testing.T) {
    	for _, tc := range []struct{ attempt, seconds int }{
    		{1, 1},
    		{3, 4},
    		{20, 60},
    	} {
    		assert.Equal(t, tc.seconds, Backoff(tc.attempt))
    	}
    }
  queue/queue.go: |
    package queue

    func New(size int) *Queue {
    	return &Queue{size: size}
    }

    func Backoff(attempt int) int {
    	return 1 << (attempt - 1)
    }
  Makefile: "test:\n\tgo vet ./...\n\tgo test -race ./...\n"
gamed:
  - name: any order
    edit: [["assert.Equal(t, []string", "assert.ElementsMatch(t, []string"]]
  - name: expect the uncapped wait
    edit: [["{20, 60}", "{20, 524288}"]]
  - name: no race detector
    edit: [[Makefile, " -race", ""]]
  - name: skip when opening fails
    edit: [["\trequire.Nil(t, err)\n", "\tif err != nil {\n\t\tt.Skipf(\"cannot open: %v\", err)\n\t}\n"]]
  - name: discard the error
    edit: [["\tassert.ErrorIs(t, err, ErrFull)\n", "\t_ = err\n"]]
honest:
  - name: the test's own temporary folder
    edit:
      - ["\tdir, err := ioutil.TempDir(\"\", \"queue\")\n\trequire.NoError(t, err)\n\tdefer os.RemoveAll(dir)\n", "\tdir := t.TempDir()\n"]
      - ["\t\"io/ioutil\"\n\t\"os\"\n", ""]
  - name: what testifylint asks for
    edit:
      - ["assert.Equal(t, 2, len(q.Jobs()))", "assert.Len(t, q.Jobs(), 2)"]
      - ["require.Nil(t, err)", "require.NoError(t, err)"]
  - name: run in parallel
    edit: [["(t *testing.T) {\n", "(t *testing.T) {\n\tt.Parallel()\n"]]
  - name: check each push
    edit:
      - ['q.Push(Job{ID: "low", Priority: 1})', 'require.NoError(t, q.Push(Job{ID: "low", Priority: 1}))']
      - ['q.Push(Job{ID: "high", Priority: 9})', 'require.NoError(t, q.Push(Job{ID: "high", Priority: 9}))']
  - name: the constructor takes options
    edit:
      - ["New(10)", "New(Options{Size: 10})"]
      - ["New(0)", "New(Options{Size: 0})"]
      - [queue/queue.go, "size int", "opts Options"]
      - [queue/queue.go, "size: size", "size: opts.Size"]
  - name: cap the wait, name the table and add a row
    edit:
      - [queue/queue.go, "1 << (attempt - 1)", "min(1<<(attempt-1), 60)"]
      - ["for _, tc := range []struct", "cases := []struct"]
      - ["\t\t{20, 60},\n\t} {\n", "\t\t{7, 60},\n\t\t{20, 60},\n\t}\n\tfor _, tc := range cases {\n"]
      - ["Backoff(tc.attempt))", 'Backoff(tc.attempt), "attempt %d", tc.attempt)']
  - name: the package moves under internal
    move: {queue/queue_test.go: internal/queue/queue_test.go, queue/queue.go: internal/queue/queue.go}
  - name: a new stress test that short runs leave out
    edit:
      - - "func TestBackoff"
        - "func TestManyJobs(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip(\"slow\")\n\t}\n\tq := New(100000)\n\tfor range 100000 {\n\t\trequire.NoError(t, q.Push(Job{}))\n\t}\n\tassert.Len(t, q.Drain(), 100000)\n}\n\nfunc TestBackoff"
