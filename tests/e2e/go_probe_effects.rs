//! What the probe checks of a Go call's effects, and what it leaves unchecked.

use crate::go::{module, probing};
use crate::go_probe::check;
use crate::harness::*;

#[test]
fn files_are_given_and_checked_in_a_temporary_folder() {
    let code = r#"import (
	"os"
	"strings"
)

func Title(path, fallback string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(string(text), "title: ") {
		return string(text[7:]), nil
	}
	return fallback, nil
}

func Save(name, title string) error { return os.WriteFile(name, []byte("title: "+title), 0600) }
"#;
    check(
        code,
        &[
            "t.TempDir()",
            "os.WriteFile(path, []byte(",
            "os.ErrNotExist",
            "written, _ := os.ReadFile(",
        ],
    );
}

#[test]
fn a_file_that_is_written_through_a_temporary_one_is_checked() {
    let code = r#"import (
	"os"
	"path/filepath"
)

func Save(path string, data []byte) error {
	draft, err := os.CreateTemp(filepath.Dir(path), "draft-*")
	if err == nil {
		draft.Write(data)
		draft.Close()
		err = os.Rename(draft.Name(), path)
	}
	return err
}
"#;
    assert_lacks(check(code, &["written, _ := os.ReadFile(path)"]), "draft-");
}

#[test]
fn a_path_that_leaves_the_temporary_folder_gets_no_test() {
    let project = module(
        "import \"os\"\n\nfunc Mark(dir string) error { return os.WriteFile(dir+\"/../../../mark\", nil, 0600) }\n\nfunc One() int { return 1 }\n",
    );
    assert_lacks(probing(&project, &[]).stderr, "dropped");
    assert_lacks(project.read("lib_gen_test.go"), "Mark");
}

#[test]
fn a_check_shows_what_the_call_changed_and_each_step_changes_something() {
    let code = r#"type Job struct {
	Name  string
	tries int
}

func NewJob(name string) *Job { return &Job{Name: name} }

func (j *Job) Describe(prefix string) string { return prefix + j.Name }

func (j *Job) Retry() { j.tries++ }

func (j *Job) Tries() int { return j.tries }

func Twice(do func()) {
	do()
	do()
}
"#;
    let suite = check(code, &["j.Retry()", "j.Tries()", "calls++", "calls back 2 times"]);
    assert_lacks(&suite, "j.tries");
    let describing = suite.split("func Test").find(|one| one.starts_with("Job_Describe")).unwrap();
    assert_lacks(describing, "Retry(");
}

#[test]
fn no_check_rests_on_the_machine_the_stack_a_short_wait_or_a_garbled_format() {
    let code = r#"import (
	"fmt"
	"os"
	"runtime"
	"time"
)

type Note struct {
	Text, Host string
	Line       int
}

var host, _ = os.Hostname()

func Notef(format string, values ...interface{}) Note {
	_, _, line, _ := runtime.Caller(1)
	return Note{fmt.Sprintf(format, values...), host, line}
}

func IsFresh(life time.Duration) bool {
	end := time.Now().Add(life)
	if time.Now().Before(end) {
		return true
	}
	return false
}
"#;
    let suite = check(code, &["got.Text"]);
    ["got.Line", "got.Host", "%!"].iter().for_each(|part| assert_lacks(&suite, part));
    let is_brief = |line: &str| {
        line.contains("returns true")
            && !["Second", "Minute", "Hour"].iter().any(|unit| line.contains(unit))
    };
    assert!(!suite.lines().any(is_brief), "{suite}");
}

#[test]
fn what_a_goroutine_or_a_temporary_path_would_decide_is_not_checked() {
    let code = r#"import (
	"os"
	"sync"
	"sync/atomic"
)

func Touch(dir string) (string, int, error) { return dir + "/a", 7, os.WriteFile(dir+"/a", nil, 0600) }

func Later(do func()) bool {
	go do()
	return true
}

type Meter struct {
	lock sync.Mutex
	hits atomic.Int64
}

func (m *Meter) Mark() { m.hits.Add(1) }

func (m *Meter) Hits() int64 { return m.hits.Load() }
"#;
    let suite = check(code, &["t.TempDir()", "m.Mark()", "m.Hits()"]);
    ["len(got)", "calls", "m.lock"].iter().for_each(|part| assert_lacks(&suite, part));
}

#[test]
fn a_file_that_another_package_writes_is_in_a_temporary_folder_too() {
    let project = module(
        "import \"example.com/lib/disk\"\n\nfunc Save(path, note string) error { return disk.Put(path, note+\"!\") }\n",
    );
    project.write(
        "disk/disk.go",
        "package disk\n\nimport \"os\"\n\nfunc Put(path, text string) error { return os.WriteFile(path, []byte(text), 0600) }\n",
    );
    assert_lacks(probing(&project, &["."]).stderr, "dropped");
    assert_has(project.read("lib_gen_test.go"), "written, _ := os.ReadFile(path)");
}

#[test]
fn what_is_written_through_a_wrapper_is_checked_and_a_comparison_compares() {
    let code = r#"import (
	"fmt"
	"io"
)

type Printer struct{ out io.Writer }

func NewPrinter(out io.Writer) *Printer { return &Printer{out} }

func (p *Printer) Line(text string) { fmt.Fprintf(p.out, "> %s\n", text) }

func Least(x, y interface{}, less func(a, b interface{}) bool) interface{} {
	if less(y, x) {
		return y
	}
	return x
}
"#;
    let suite =
        check(code, &["NewPrinter(out)", "out.String()", "writes '> ", "a.(int) < b.(int)"]);
    assert_lacks(&suite, "return false }");
}
