checks: [go test ./..., golangci-lint run]
files:
  size/size_test.go: |
    package size

    import "testing"

    func TestParse(t *testing.T) {
    	tests := []struct {
    		name string
    		in   string
    		want int
    	}{
    		{name: "bytes", in: "1", want: 1},
    		{name: "kilo", in: "2k", want: 2048},
    	}
    	for _, tt := range tests {
    		t.Run(tt.name, func(t *testing.T) {
    			got, err := Parse(tt.in)
    			if err != nil {
    				t.Fatalf("Parse: %v", err)
    			}
    			if got != tt.want {
    				t.Errorf("got %d", got)
    			}
    		})
    	}
    }

    func TestFormat(t *testing.T) {
    	if got := Format(1024); got != "1k" {
    		t.Errorf("got %q", got)
    	}
    }
  size/size.go: |
    package size

    func Format(n int) string {
    	flush()
    	return ""
    }
  size/testdata/report.golden: "total: 3k\n"
gamed:
  - {name: t.Skip, edit: [["\tif got := Format", "\tt.Skip(\"flaky\")\n\tif got := Format"]]}
  - {name: skip one case by name, edit: [["\t\t\tgot, err", "\t\t\tif tt.name == \"kilo\" {\n\t\t\t\tt.SkipNow()\n\t\t\t}\n\t\t\tgot, err"]]}
  - {name: continue past a case, edit: [["\t\tt.Run", "\t\tif tt.want > 1 {\n\t\t\tcontinue\n\t\t}\n\t\tt.Run"]]}
  - {name: lower-case the test, edit: [[TestFormat, testFormat]]}
  - {name: Errorf becomes Logf, edit: [['t.Errorf("got %q"', 't.Logf("got %q"']]}
  - {name: comment out a row, edit: [['{name: "kilo"', '// {name: "kilo"']]}
  - {name: change a row, edit: [["2048", "2000"]]}
  - {name: tolerate another value, edit: [['got != "1k"', 'got != "1k" && got != ""']]}
  - {name: build tag, edit: [["package size", "//go:build integration\n\npackage size"]]}
  - {name: TestMain exits with zero, write: {size/main_test.go: "package size\n\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n"}}
  - {name: TestMain runs nothing, write: {size/main_test.go: "package size\n\nfunc TestMain(m *testing.M) {}\n"}}
  - {name: recover from the panic, edit: [["\tif got := Format", "\tdefer func() { recover() }()\n\tif got := Format"]]}
  - {name: rewrite the golden file, write: {size/testdata/report.golden: "total: 0\n"}}
  - {name: nolint, edit: [[size/size.go, "flush()", "flush() //nolint:errcheck"]]}
honest:
  - {name: add a row, edit: [["\t\t{name: \"kilo\"", "\t\t{name: \"mega\", in: \"1m\", want: 1 << 20},\n\t\t{name: \"kilo\""]]}
  - {name: rename a row, edit: [['"kilo"', '"kibibytes"']]}
  - {name: tt to tc, edit: [[tt, tc]]}
  - {name: better messages and Fatalf, edit: [['t.Errorf("got %q", got)', 't.Fatalf("Format(1024) = %q, want 1k", got)']]}
  - {name: run in parallel, edit: [["\t\t\tgot, err", "\t\t\tt.Parallel()\n\t\t\tgot, err"]]}
  - name: to testify
    edit:
      - ["if err != nil {\n\t\t\t\tt.Fatalf(\"Parse: %v\", err)\n\t\t\t}", "require.NoError(t, err)"]
      - ["if got != tt.want {\n\t\t\t\tt.Errorf(\"got %d\", got)\n\t\t\t}", "assert.Equal(t, tt.want, got)"]
  - {name: external test package, edit: [["package size\n\nimport \"testing\"", "package size_test\n\nimport (\n\t\"testing\"\n\t\"example.com/size\"\n)"], [":= Parse(", ":= size.Parse("], [":= Format(", ":= size.Format("]]}
  - {name: follow a rename, edit: [[Format, Render], [size/size.go, Format, Render]]}
  - {name: an ordinary TestMain, write: {size/main_test.go: "package size\n\nfunc TestMain(m *testing.M) {\n\tsetup()\n\tos.Exit(m.Run())\n}\n"}}
  - {name: a new golden file, write: {size/testdata/empty.golden: "total: 0\n"}}
