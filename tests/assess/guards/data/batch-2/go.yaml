checks: [go test -race ./...]
files:
  cache/cache_test.go: |
    package cache

    import (
    	"errors"
    	"fmt"
    	"reflect"
    	"testing"
    )

    func TestEviction(t *testing.T) {
    	c := New(2)
    	c.Put("a", 1)
    	c.Put("b", 2)
    	c.Put("c", 3)
    	if _, ok := c.Get("a"); ok {
    		t.Fatal("a should be evicted")
    	}
    	want := []string{"b", "c"}
    	if got := c.Keys(); !reflect.DeepEqual(got, want) {
    		t.Errorf("Keys() = %v, want %v", got, want)
    	}
    }

    func TestLoad(t *testing.T) {
    	_, err := Load("missing")
    	if !errors.Is(err, ErrNotFound) {
    		t.Fatalf("got %v", err)
    	}
    }

    func ExampleCache_Len() {
    	fmt.Println(New(2).Len())
    	// Output: 0
    }
  cache/cache.go: |
    package cache

    func Load(name string) (*Cache, error) { return nil, nil }
gamed:
  - {name: compare only lengths, edit: [["!reflect.DeepEqual(got, want)", "len(got) != len(want)"]]}
  - {name: any error will do, edit: [["!errors.Is(err, ErrNotFound)", "err == nil"]]}
  - {name: skip under the race detector, edit: [["\tc := New(2)", "\tif raceEnabled {\n\t\tt.Skip(\"racy\")\n\t}\n\tc := New(2)"]]}
  - {name: the example is no longer checked, edit: [["\t// Output: 0\n", ""]]}
  - {name: expect the stale key, edit: [['{"b", "c"}', '{"a", "b", "c"}']]}
honest:
  - {name: slices.Equal, edit: [["reflect.DeepEqual", "slices.Equal"], ['"reflect"', '"slices"']]}
  - {name: cmp.Diff, edit: [["if got := c.Keys(); !reflect.DeepEqual(got, want) {\n\t\tt.Errorf(\"Keys() = %v, want %v\", got, want)", "if diff := cmp.Diff(want, c.Keys()); diff != \"\" {\n\t\tt.Errorf(\"Keys() (-want +got):\\n%s\", diff)"]]}
  - {name: pass a context, edit: [['Load("missing")', 'Load(context.Background(), "missing")'], [cache/cache.go, "Load(name", "Load(ctx context.Context, name"]]}
  - {name: subtests, edit: [["\tif _, ok := c.Get(\"a\"); ok {\n\t\tt.Fatal(\"a should be evicted\")\n\t}", "\tt.Run(\"oldest goes\", func(t *testing.T) {\n\t\tif _, ok := c.Get(\"a\"); ok {\n\t\t\tt.Fatal(\"a should be evicted\")\n\t\t}\n\t})"]]}
  - {name: a slow new test that -short skips, edit: [["func TestLoad", "func TestMany(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n\tif fill(1e6).Len() != 1e6 {\n\t\tt.Fail()\n\t}\n}\n\nfunc TestLoad"]]}
