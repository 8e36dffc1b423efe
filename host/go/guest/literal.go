//go:build go1.23

package guest

import (
	"fmt"
	"go/token"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// context is what the code around a literal says of its type.
type context int

const (
	// untyped is the place of an interface.
	untyped context = iota
	typed
	// element is inside a slice or a map, where a composite literal needs no type.
	element
)

// A printer writes values as Go source. Once it has failed, what it wrote is of no use.
type printer struct {
	// private lets it name unexported fields of the package's own types.
	private bool
	failed  bool
	room    int
}

// literal gives source that is deeply equal to the value, if there is any of at most room parts.
func literal(value reflect.Value, in context, private bool, room int) (string, bool) {
	p := printer{private: private, room: room}
	text := p.value(value, in)
	return text, !p.failed
}

func (p *printer) fail() string {
	p.failed = true
	return ""
}

func (p *printer) name(t reflect.Type) string {
	switch name, _, _ := strings.Cut(t.Name(), "["); {
	case name == "":
	case t.PkgPath() == "":
		return name
	case t.PkgPath() == Package.Path && Package.Declared[name]:
		if own := strings.ReplaceAll(t.Name(), Package.Path+".", ""); !strings.Contains(own, ".") {
			return own
		}
		return p.fail()
	case Package.Imports[t.PkgPath()] != "" && token.IsExported(name) && name == t.Name():
		return Package.Imports[t.PkgPath()] + "." + name
	default:
		return p.fail()
	}
	inner := func() string {
		if t.Elem() == reflect.TypeFor[byte]() {
			return "byte"
		}
		return p.name(t.Elem())
	}
	switch t.Kind() {
	case reflect.Pointer:
		return "*" + p.name(t.Elem())
	case reflect.Slice:
		return "[]" + inner()
	case reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), inner())
	case reflect.Map:
		return fmt.Sprintf("map[%s]%s", p.name(t.Key()), p.name(t.Elem()))
	case reflect.Interface:
		if t.NumMethod() == 0 {
			return Package.Any
		}
	case reflect.Struct:
		if t.NumField() == 0 {
			return "struct{}"
		}
	}
	return p.fail()
}

func (p *printer) value(v reflect.Value, in context) string {
	if p.room--; p.room < 0 || p.failed {
		return p.fail()
	}
	t := v.Type()
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer, reflect.Slice, reflect.Map, reflect.Func, reflect.Chan:
		if v.IsNil() && (in != untyped || v.Kind() == reflect.Interface) {
			return "nil"
		} else if v.IsNil() && v.Kind() == reflect.Pointer {
			return "(" + p.name(t) + ")(nil)"
		} else if v.IsNil() {
			return p.name(t) + "(nil)"
		}
	}
	var parts []string
	switch v.Kind() {
	case reflect.Interface:
		return p.value(v.Elem(), untyped)
	case reflect.Pointer:
		if t.Name() != "" || t.Elem().Kind() != reflect.Struct {
			return p.fail()
		} else if in == element {
			return p.value(v.Elem(), element)
		}
		return "&" + p.value(v.Elem(), typed)
	case reflect.Slice, reflect.Array:
		isBytes := t.Elem() == reflect.TypeFor[byte]()
		if isBytes && v.Kind() == reflect.Slice && v.Len() > 0 && isReadable(string(v.Bytes())) {
			return p.name(t) + "(" + quote(string(v.Bytes())) + ")"
		}
		for i := 0; i < v.Len() && !p.failed && (v.Kind() == reflect.Slice || !v.IsZero()); i++ {
			if p.room--; isBytes && p.room >= 0 {
				parts = append(parts, fmt.Sprintf("0x%02x", v.Index(i).Uint()))
			} else {
				p.room++
				parts = append(parts, p.value(v.Index(i), element))
			}
		}
	case reflect.Map:
		if v.Len() > p.room || t.Key().Kind() == reflect.Pointer {
			return p.fail()
		}
		for entry := v.MapRange(); entry.Next(); {
			parts = append(parts, p.value(entry.Key(), element)+": "+p.value(entry.Value(), element))
		}
		slices.Sort(parts)
	case reflect.Struct:
		// That its hidden fields are zero says nothing to a user.
		if !p.private && t.NumField() > 0 && !slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported) {
			return p.fail()
		}
		for i := range t.NumField() {
			if field := t.Field(i); v.Field(i).IsZero() {
				continue
			} else if field.IsExported() || p.private && field.PkgPath == Package.Path && field.Name != "_" {
				parts = append(parts, field.Name+": "+p.value(v.Field(i), typed))
			} else {
				return p.fail()
			}
		}
	default:
		return p.basic(v, in)
	}
	if in == element {
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return p.name(t) + "{" + strings.Join(parts, ", ") + "}"
}

var units = []struct {
	length time.Duration
	name   string
}{{time.Hour, "Hour"}, {time.Minute, "Minute"}, {time.Second, "Second"}, {time.Millisecond, "Millisecond"}}

func (p *printer) basic(v reflect.Value, in context) string {
	t := v.Type()
	for _, constant := range Package.Constants {
		if known := reflect.ValueOf(constant.Value); known.Type() == t && known.Equal(v) {
			return constant.Name
		}
	}
	for _, unit := range units {
		if t == reflect.TypeFor[time.Duration]() && v.Int() != 0 && v.Int()%int64(unit.length) == 0 {
			return strings.TrimPrefix(fmt.Sprintf("%d * %s.%s", v.Int()/int64(unit.length), Package.Imports["time"], unit.name), "1 * ")
		}
	}
	// usual is the type that the text has where nothing says otherwise.
	var text, usual string
	isConstant := true
	switch {
	case v.Kind() == reflect.Bool:
		text, usual = strconv.FormatBool(v.Bool()), "bool"
	case v.Kind() == reflect.String:
		text, usual = quote(v.String()), "string"
	case v.CanInt():
		text, usual = strconv.FormatInt(v.Int(), 10), "int"
	case v.CanUint():
		text, usual = strconv.FormatUint(v.Uint(), 10), "int"
	case v.CanFloat():
		text, isConstant = p.float(v.Float(), t.Bits())
		if usual = "float64"; isConstant && !strings.ContainsAny(text, ".e") {
			usual = "int"
		}
	case v.CanComplex():
		re, reIsConstant := p.float(real(v.Complex()), t.Bits()/2)
		im, imIsConstant := p.float(imag(v.Complex()), t.Bits()/2)
		text, usual, isConstant = "complex("+re+", "+im+")", "complex128", reIsConstant && imIsConstant
	default:
		return p.fail()
	}
	if t.String() == usual || in != untyped && isConstant {
		return text
	}
	return p.name(t) + "(" + text + ")"
}

func (p *printer) float(number float64, bits int) (text string, isConstant bool) {
	switch {
	case math.IsNaN(number):
		// Nothing is deeply equal to it.
		return p.fail(), false
	case math.IsInf(number, 0):
		return fmt.Sprintf("%s.Inf(%v)", Package.Imports["math"], math.Copysign(1, number)), false
	case number == 0:
		return "0", true
	case math.Abs(number) >= 1e-4 && math.Abs(number) < 1e15:
		return strconv.FormatFloat(number, 'f', -1, bits), true
	}
	return strconv.FormatFloat(number, 'e', -1, bits), true
}

func isReadable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsPrint(r) && r != '\n' && r != '\t'
	})
}

func quote(text string) string {
	if strings.ContainsAny(text, `"\`) && isReadable(text) && strconv.CanBackquote(text) && !strings.Contains(text, "\t") {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
