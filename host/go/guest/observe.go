//go:build go1.23

package guest

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testwright/trace"
	"time"
)

// How much a check says.
const (
	primary   = 3
	secondary = 2
	weak      = 1
)

const usualParts, usualBytesOfValue = 40, 360

// The most parts and bytes that an expected value may have.
var mostParts, mostBytes = usualParts, usualBytesOfValue

// verbatim is set where runs are only to be compared, so that what no test would pin counts too.
var verbatim bool

func setVerbatim(on bool) {
	if verbatim, mostParts, mostBytes = on, usualParts, usualBytesOfValue; on {
		mostParts, mostBytes = 10*mostParts, 10*mostBytes
	}
}

// mostShown is how many items are checked of a collection that no literal can say.
const mostShown = 2

// opening is the most that is checked of a string that is too long.
const opening = 60

// A check is one thing that a test could assert.
type check struct {
	// Of is r0 for the first result, a0 for the first argument, calls, written, elapsed,
	// g and a variable's name, or f and a fake's.
	Of string `json:"of"`
	// Path is an expression, in which $ stands for that.
	Path string `json:"path"`
	// Before is a statement that Path needs.
	Before string `json:"before,omitempty"`
	How    string `json:"how"`
	Type   string `json:"type"`
	Want   string `json:"want"`
	Rank   int    `json:"rank"`
	// Private is whether it names an unexported field.
	Private bool `json:"private,omitempty"`
}

func (c check) key() string { return c.Of + " " + c.Path }

// isTelling is whether it expects a result that is more than nothing.
func (c check) isTelling() bool {
	isEmpty := slices.Contains([]string{"", "0", `""`, `"0"`, "false", "nil", "-1", `"{}"`, `"[]"`, `"null"`}, c.Want) || strings.HasSuffix(c.Want, "{}")
	return c.Of[0] != 'a' && !isEmpty
}

type observer struct {
	checks []check
	// thorough is whether secondary checks are wanted where there is a primary one.
	thorough bool
	of       string
	// spoilt is set once a method has done more than to answer.
	spoilt bool
	// garbled is set by a text in which fmt complains of its arguments.
	garbled bool
	// status is that of the response, if there is one.
	status int
	// headers are the names of all that it has, whether or not a test can assert them.
	headers []string
}

var (
	// shunned has the methods that no check calls, as Type.Method.
	shunned = map[string]bool{}
	// binary is where the tests run from, before the package can say otherwise.
	binary = os.Args[0]
	// phrases are parts of the package's own messages.
	phrases      []string
	address      = regexp.MustCompile(`0x[0-9a-f]{9,}`)
	atomicNumber = regexp.MustCompile(`^atomic\.(Int|Uint)(32|64)$`)
	// Processors round long calculations differently.
	longFraction = regexp.MustCompile(`\.\d{11}`)
	// The standard library's wording may change with any release, and so may a dump of its values.
	borrowed = regexp.MustCompile(`strconv\.|json: |parsing time|time: |reflect[.:]|regexp: |runtime error|invalid character '|encoding/|%!|\b[a-z]+\.[A-Z]\w*[{(]`)
)

func (o *observer) add(path, how, typeName, want string, rank int) {
	o.checks = append(o.checks, check{Of: o.of, Path: path, How: how, Type: typeName, Want: want, Rank: rank})
}

// isFleeting is whether a text has something in it that the next run will not have.
func isFleeting(text string) bool {
	isLocal := home != "" && strings.Contains(text, home) || strings.Contains(text, binary)
	return isLocal || address.MatchString(text) || hasPath(text)
}

func isOwnMessage(message string) bool {
	return len(message) <= mostBytes && !isFleeting(message) && (verbatim || !borrowed.MatchString(message) &&
		slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) }))
}

func (o *observer) failure(err error) {
	message := err.Error()
	o.garbled = strings.Contains(message, "%!")
	for _, sentinel := range Package.Sentinels {
		if known, _ := sentinel.Value.(error); known != nil && verbatim {
			if name := sentinel.Name; strings.ToLower(name[:1]) != name[:1] || strings.Contains(name, ".") {
				o.add("errors.Is($, "+name+")", "equal", "bool", strconv.FormatBool(errors.Is(err, known)), secondary)
			}
		} else if known != nil && errors.Is(err, known) {
			o.add("$", "is", "error", sentinel.Name, primary)
			return
		}
	}
	o.add("$", "fails", "", "", secondary)
	if isOwnMessage(message) {
		o.add("$.Error()", "message", "string", quote(message), primary)
	}
}

// exact adds a check of the whole value, if a short literal can say it.
func (o *observer) exact(path string, v reflect.Value, private bool, rank int) bool {
	if v.Kind() == reflect.Slice && v.Type().Elem() == reflect.TypeFor[byte]() && v.Len() > 0 && path[0] != '*' && isReadable(string(v.Bytes())) {
		path, v = "string("+path+")", reflect.ValueOf(string(v.Bytes()))
	}
	p := printer{}
	name := p.name(v.Type())
	if p.failed {
		return false
	}
	if v.CanFloat() && math.IsNaN(v.Float()) {
		o.add(path, "nan", name, "", rank)
		return true
	}
	want, ok := literal(v, typed, private, mostParts)
	o.garbled = o.garbled || strings.Contains(want, "%!")
	if v.Type() == reflect.TypeFor[string]() && hasPath(v.String()) && filepath.Base(v.String()) == fileName && filepath.IsAbs(v.String()) {
		return o.exact(Package.Imports["path/filepath"]+".Base("+path+")", reflect.ValueOf(fileName), false, rank)
	}
	if v.Type() == reflect.TypeFor[string]() && len(want) > mostBytes && !isFleeting(want) && isReadable(v.String()) && strings.ContainsAny(v.String(), " \n") {
		start := fmt.Sprintf("%.*s", opening, v.String())
		if end := strings.LastIndexAny(start, " \n"); end > opening/2 {
			start = start[:end]
		}
		o.add(path, "prefix", name, quote(start), min(rank, secondary))
		return true
	}
	if !ok || len(want) > mostBytes || isFleeting(want) {
		return false
	}
	how := "deep"
	switch kind := v.Kind(); {
	case v.CanFloat() && !math.IsInf(v.Float(), 0) && len(strconv.FormatFloat(v.Float(), 'e', -1, v.Type().Bits())) > 6+v.Type().Bits()/6:
		how = "near"
	case kind <= reflect.Complex128 || kind == reflect.String:
		how = "equal"
	case longFraction.MatchString(want) && !verbatim:
		return false
	}
	o.add(path, how, name, want, rank)
	return true
}

func (o *observer) look(path string, v reflect.Value, rank, depth int) {
	t, before := v.Type(), len(o.checks)
	canBeNil := slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Func, reflect.Chan}, v.Kind())
	if canBeNil && v.IsNil() {
		o.add(path, "nil", "", "", rank)
		return
	}
	if moment, ok := v.Interface().(time.Time); ok && v.Kind() == reflect.Struct {
		format := fmt.Sprintf("%s.UTC().Format(%s.RFC3339Nano)", path, Package.Imports["time"])
		o.exact(format, reflect.ValueOf(moment.UTC().Format(time.RFC3339Nano)), false, rank)
		return
	}
	inner := reflect.Indirect(v)
	isComposite := inner.Kind() == reflect.Struct || inner.Kind() == reflect.Array || inner.Kind() == reflect.Interface && t.NumMethod() > 0
	isPlain := v.Kind() != reflect.Pointer && v.Kind() != reflect.Interface && !isComposite
	isBytes := (v.Kind() == reflect.Slice || v.Kind() == reflect.Array) && t.Elem() == reflect.TypeFor[byte]()
	told := (isComposite || isBytes) && o.method(path, v, "String", rank) ||
		o.exact(path, v, false, rank) ||
		isPlain && o.method(path, v, "String", rank) ||
		v.Kind() == reflect.Pointer && inner.Kind() != reflect.Struct && o.exact("*"+path, inner, false, rank)
	if told && (isPlain || !o.thorough) || depth > 2 {
		return
	}
	if told {
		rank = secondary
	}
	switch inner.Kind() {
	case reflect.Struct:
		for i := range min(inner.NumField(), 12) {
			if field := inner.Type().Field(i); field.IsExported() {
				o.look(path+"."+field.Name, inner.Field(i), min(rank, secondary), depth+1)
			}
		}
	case reflect.Slice, reflect.Array, reflect.Map, reflect.String, reflect.Chan:
		if v.Kind() != reflect.Pointer && !told && (v.Kind() != reflect.String || !isFleeting(v.String())) {
			// The length of a text is an accident of its wording.
			if isBytes || v.Kind() == reflect.String {
				rank = weak
			}
			if v.Kind() != reflect.Array {
				o.add("len("+path+")", "equal", "int", strconv.Itoa(v.Len()), rank)
			}
			for i := 0; (v.Kind() == reflect.Slice || v.Kind() == reflect.Array) && !isBytes && i < min(v.Len(), mostShown); i++ {
				o.look(fmt.Sprintf("%s[%d]", path, i), v.Index(i), rank, depth+2)
			}
			if v.Kind() == reflect.Map && t.Key().Kind() == reflect.String && v.Len() <= mostParts {
				keys := v.MapKeys()
				slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
				for _, key := range keys[:min(len(keys), mostShown)] {
					// The host gives these two marks a meaning.
					if !strings.ContainsAny(key.String(), "$#") && !isFleeting(key.String()) {
						o.look(fmt.Sprintf("%s[%s]", path, quote(key.String())), v.MapIndex(key), rank, depth+2)
					}
				}
			}
		}
	case reflect.Interface:
		if !told && v.Kind() == reflect.Interface && t.NumMethod() == 0 && depth == 0 {
			o.add(fmt.Sprintf(`%s.Sprintf("%%T", %s)`, Package.Imports["fmt"], path), "equal", "string", quote(inner.Elem().Type().String()), weak)
		}
	}
	if depth == 0 && isOwn(v) {
		for i := range t.NumMethod() {
			if name := t.Method(i).Name; name != "String" {
				o.method(path, v, name, secondary)
			}
		}
	}
	if depth == 0 && len(o.checks) == before {
		o.pry(path, v, false, 0)
	}
	if canBeNil && depth == 0 {
		o.add(path, "some", "", "", weak)
	}
}

// isOwn is whether a value is of one of the package's types, or points to one, or holds one.
func isOwn(v reflect.Value) bool {
	if v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer {
		return !v.IsNil() && isOwn(v.Elem())
	}
	return v.Type().PkgPath() == Package.Path
}

// pry adds checks of unexported fields: those that are set, or all.
func (o *observer) pry(path string, v reflect.Value, all bool, depth int) {
	before, inner := len(o.checks), reflect.Indirect(v)
	switch kind := v.Kind(); {
	case isFake(v):
	case isSync(v.Type()):
		if atomicNumber.MatchString(v.Type().String()) {
			o.exact(path+".Load()", v.FieldByName("v"), false, secondary)
		}
	case (!all || depth > 0 || inner.Kind() != reflect.Struct) && o.exact(path, v, depth == 0, secondary):
	case inner.Kind() == reflect.Struct && isOwn(v) && depth < 2:
		for i := range inner.NumField() {
			if field := inner.Type().Field(i); field.PkgPath == Package.Path && field.Name != "_" && (all || !inner.Field(i).IsZero()) {
				o.pry(path+"."+field.Name, inner.Field(i), all, depth+1)
			}
		}
	case depth == 0:
	case kind == reflect.Map || kind == reflect.Slice:
		o.add("len("+path+")", "equal", "int", strconv.Itoa(v.Len()), secondary)
	case (kind == reflect.Func || kind == reflect.Chan || kind == reflect.Pointer || kind == reflect.Interface) && !v.IsNil():
		o.add(path, "some", "", "", secondary)
	}
	for i := before; i < len(o.checks); i++ {
		o.checks[i].Private = true
	}
}

// conclude gives the checks, with private ones only where nothing public shows what the call did.
func (o *observer) conclude() []check {
	if slices.ContainsFunc(o.checks, func(c check) bool { return !c.Private && c.Rank >= secondary && c.How != "ok" }) {
		return slices.DeleteFunc(o.checks, func(c check) bool { return c.Private })
	}
	return o.checks
}

// method adds a check of what a method gives, if that is a plain value or a slice of them.
func (o *observer) method(path string, v reflect.Value, name string, rank int) bool {
	method := v.MethodByName(name)
	if !method.IsValid() || method.Type().NumOut() != 1 {
		return false
	}
	result := method.Type().Out(0)
	if result.Kind() == reflect.Slice {
		result = result.Elem()
	}
	if kind := result.Kind(); kind > reflect.Float64 && kind != reflect.String || kind == reflect.Uintptr {
		return false
	}
	results := o.ask(v, name)
	return results != nil && o.exact(path+"."+name+"()", results[0], false, rank)
}

// ask gives a method's results, if it takes these arguments, changes nothing and stays inside the process.
func (o *observer) ask(v reflect.Value, name string, given ...reflect.Value) (results []reflect.Value) {
	owner := v
	if v.Kind() == reflect.Interface {
		owner = v.Elem()
	}
	method, full := v.MethodByName(name), reflect.Indirect(owner).Type().Name()+"."+name
	if o.spoilt || shunned[full] || !method.IsValid() || method.Type().NumIn() != len(given) {
		return nil
	}
	before, wasInnocent := fingerprint(v), !trace.Trespassed
	defer func() {
		hasCrashed := recover() != nil
		if wasInnocent && trace.Trespassed || name != "String" && !hasCrashed && fingerprint(v) != before {
			shunned[full], o.spoilt, results = true, true, nil
		}
	}()
	return method.Call(given)
}
