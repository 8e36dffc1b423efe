//! What the probe gives to Go functions, and what it reports of them.

use crate::go::{assert_clean, module, probing};
use crate::harness::*;

/// Gives the suite, which has to cover everything, lose no test on the way, and have these parts.
#[track_caller]
pub fn check(code: &str, parts: &[&str]) -> String {
    let project = module(code);
    // The oldest language that a module may ask for has fewer kinds of literal.
    project.write("go.mod", "module example.com/lib\n\ngo 1.12\n");
    let ran = probing(&project, &[]);
    let suite = project.read("lib_gen_test.go");
    assert_eq!(ran.json()["coverage"]["statements"], 100.0, "{}\n{suite}", ran.stderr);
    assert_lacks(&ran.stderr, "dropped");
    parts.iter().for_each(|part| assert_has(&suite, part));
    assert_clean(&project);
    suite
}

#[test]
fn a_struct_comes_from_its_constructor_and_a_text_has_words() {
    let project = module(
        "import \"strings\"

type Tag struct{ text string }

func NewTag(text string) *Tag { return &Tag{text} }

func (t *Tag) IsDraft() bool {
	_, rest, ok := strings.Cut(t.text, \"~\")
	if ok && strings.ContainsAny(rest, \"abcdefgh\") {
		return true
	}
	return false
}
",
    );
    assert_eq!(probing(&project, &[]).json()["coverage"]["statements"], 100.0);
    let suite = project.read("lib_gen_test.go");
    assert_has(project.run(&["explore"]).stdout, ".Tag.IsDraft() bool  lib.go:");
    assert_lacks(&suite, "Tag{");
    assert!(["~apple", "~pear"].iter().any(|text| suite.contains(text)), "{suite}");
}

#[test]
fn a_test_gets_its_own_default_instance_and_its_own_registry() {
    let code = r#"import str "strings"

type Book struct{ names map[string]bool }

func NewBook(first string) *Book { return &Book{map[string]bool{first: true}} }

var Default = NewBook(str.ToUpper("first"))

var kinds = map[string]int{}

func Enter(name string) int {
	if Default.names[name] {
		return 0
	}
	Default.names[name] = true
	return len(Default.names)
}

func Register(name string, kind int) { kinds[name] = kind }
"#;
    check(
        code,
        &[
            "Default = NewBook(strings.ToUpper(\"first\"))",
            "kinds = map[string]int{}",
            "Default = old",
        ],
    );
}

#[test]
fn a_method_of_an_unexported_type_is_called_as_users_call_it() {
    let code = r#"type shelf struct{ items map[string]interface{} }

type Store struct{ *shelf }

func New() *Store { return &Store{&shelf{map[string]interface{}{}}} }

func (s *shelf) Set(key string, item interface{}) { s.items[key] = item }

func (s *shelf) Get(key string) (interface{}, bool) {
	item, ok := s.items[key]
	return item, ok
}

func (s *shelf) Double(key string) bool {
	number, ok := s.items[key].(uint16)
	if ok {
		s.items[key] = 2 * number
	}
	return ok
}

type Counter interface{ Next() int }

type ticks struct{ count int }

func Count(from int) Counter { return &ticks{from} }

func (t *ticks) Next() int {
	t.count++
	return t.count
}
"#;
    let suite = check(code, &["uint16(", "stored, _ := s.Get(", ").Next()"]);
    [":= &shelf{", ":= &ticks{"].iter().for_each(|part| assert_lacks(&suite, part));
}

#[test]
fn a_package_that_reflects_gets_structs_with_its_tags() {
    let code = r#"import "reflect"

func Column(row interface{}) string {
	t := reflect.TypeOf(row)
	if t == nil || t.Kind() != reflect.Struct || t.NumField() == 0 {
		return ""
	}
	if name := t.Field(0).Tag.Get("db"); name != "" {
		return name
	}
	return t.Field(0).Name
}
"#;
    check(code, &["`db:\""]);
}

#[test]
fn one_crash_is_one_finding_however_many_functions_show_it() {
    let project = module(
        "func First(text string) byte { return text[0] }\n\nfunc IsUpper(text string) bool { return First(text) < 'a' }\n",
    );
    let findings = probing(&project, &[]).json()["findings"].clone();
    assert_eq!(items(&findings).count(), 1, "{findings:#}");
    assert_eq!(findings[0]["location"], serde_json::json!({ "path": "lib.go", "line": 3 }));
}

#[test]
fn a_package_that_is_denied_something_as_it_loads_is_named() {
    let project = module("");
    let secret = project.top.path().join("secret");
    std::fs::write(&secret, "hush").unwrap();
    project.write(
        "lib.go",
        format!("package lib\n\nimport \"os\"\n\nvar text, _ = os.ReadFile({secret:?})\n\nfunc Size() int {{ return len(text) }}\n"),
    );
    let mut command = project.command(&["generate", "--model", "none", "--max-executions", "500"]);
    let ran = Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE")).exits(1);
    assert_has(ran.stderr, "secret as it loads, so its tests will be refused");
}

#[test]
fn an_example_gives_each_argument_to_its_own_parameter() {
    let project = module(
        r#"import "strings"

type Style struct{ Mark string }

// Route joins two stations, as in Route("Kings Cross", "Ely", nil).
func Route(from, to string, style *Style) string { return from + " to " + to }

func Fare(ticket string, zones int) int { return len(strings.Fields(ticket)) * zones }

func Sign(station string, style Style) string { return style.Mark + station }
"#,
    );
    project.write(
        "README.md",
        "```go\nstyle := lib.Style{Mark: \"->\"}\nlib.Sign(\"Ely\", style)\n```\n",
    );
    project.write(
        "own_test.go",
        r#"package lib

import "testing"

func TestLater(t *testing.T) {
	t.Skip()
	for _, tt := range []struct {
		name, in string
		zones    int
	}{{"first", "day return", 37}} {
		Fare(tt.in, tt.zones)
	}
}
"#,
    );
    probing(&project, &[]);
    let suite = project.read("lib_gen_test.go");
    for part in [
        r#"Route("Kings Cross", "Ely", "#,
        r#"Fare("day return", 37)"#,
        r#"Sign("Ely", Style{Mark: "->"})"#,
    ] {
        assert_has(&suite, part);
    }
}

#[test]
fn a_title_has_the_doc_comment_or_the_condition_and_a_helper_is_left_to_its_caller() {
    let code = r#"import "errors"

var ErrRange = errors.New("out of range")

type cursor struct{ at int }

func (c *cursor) pick(items []string) string { return items[c.at] }

// Nth picks an item by its place. It counts from zero.
func Nth(items []string, index int) (string, error) {
	if index < 0 || index >= len(items) {
		return "", ErrRange
	}
	return (&cursor{index}).pick(items), nil
}
"#;
    let suite = check(
        code,
        &["picks an item by its place\"", "fails with ErrRange when index is negative"],
    );
    assert_lacks(&suite, "cursor");
}

#[test]
fn a_request_a_recorder_and_a_test_are_made_as_people_make_them() {
    let code = r#"import "net/http"

func Guard(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") == "" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	w.Write([]byte("welcome"))
}

type Reporter interface {
	Errorf(format string, arguments ...interface{})
	FailNow()
}

func Positive(t Reporter, n int) {
	if n < 0 {
		t.Errorf("%d is negative", n)
	}
}

func Stop(t Reporter) { t.FailNow() }
"#;
    let project = module(code);
    assert_lacks(probing(&project, &[]).stderr, "dropped");
    let suite = project.read("lib_gen_test.go");
    for part in [
        "httptest.NewRecorder()",
        "r.Header.Set(",
        "GET / responds with 401 without Authorization",
        "welcome",
        "new(testing.T)",
        "mockT.Failed()",
    ] {
        assert_has(&suite, part);
    }
    assert_clean(&project);
}
