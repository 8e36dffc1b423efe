//go:build go1.23

package guest

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"
)

const mostDepth = 8

// show writes a value for a person to read.
func show(v reflect.Value) string {
	if !v.IsValid() {
		return "nil"
	} else if text, ok := literal(v, typed, false, usualParts); ok {
		return fmt.Sprintf("%.160s", text)
	}
	return fmt.Sprintf("%.160s", fmt.Sprint(v.Interface()))
}

// content is what an interface holds, or what a pointer points to.
func content(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer {
		v = v.Elem()
	}
	return v
}

func hasPrivateFields(v reflect.Value) bool {
	return v.Kind() == reflect.Struct && slices.ContainsFunc(reflect.VisibleFields(v.Type()), func(f reflect.StructField) bool { return !f.IsExported() })
}

// view is how a struct with unexported fields shows itself, and the code that asks for that.
func view(v reflect.Value) (reflect.Value, string) {
	if !hasPrivateFields(v) {
		return reflect.Value{}, ""
	}
	switch own := variable(v).Addr().Interface().(type) {
	case *time.Time:
		return reflect.ValueOf(own.UnixNano()), ".UnixNano()"
	case fmt.Stringer:
		return reflect.ValueOf(own.String()), ".String()"
	}
	return reflect.Value{}, ""
}

// isOpaque is whether a value shows nothing of itself.
func isOpaque(v reflect.Value) bool {
	v = content(v)
	shown, _ := view(v)
	return v.Kind() == reflect.Func || v.Kind() == reflect.Chan ||
		v.Kind() == reflect.Struct && !shown.IsValid() && !slices.ContainsFunc(reflect.VisibleFields(v.Type()), reflect.StructField.IsExported)
}

// isByIdentity is whether a key equals no copy of itself.
func isByIdentity(key reflect.Value) bool {
	if key.Kind() == reflect.Interface {
		key = key.Elem()
	}
	return key.Kind() == reflect.Pointer || key.Kind() == reflect.Chan || !key.Equal(key)
}

// difference is the first place at which two values differ, as their user would see them.
func difference(got, wanted reflect.Value, path string, depth int) *breach {
	// No path leads into what an interface holds.
	isSealed := got.Kind() == reflect.Interface || wanted.Kind() == reflect.Interface
	got, wanted = content(got), content(wanted)
	unless := func(isSame bool, loss string) *breach {
		if isSame {
			return nil
		}
		return &breach{Loss: loss, Path: path, Got: show(got), Wanted: show(wanted)}
	}
	within := func(ours, theirs reflect.Value, step string) *breach {
		found := difference(ours, theirs, path+step, depth+1)
		if found != nil && isSealed {
			return unless(false, found.Loss)
		}
		return found
	}
	switch {
	case !got.IsValid() || !wanted.IsValid():
		return unless(got.IsValid() == wanted.IsValid(), "kind")
	case (got.CanInt() || got.CanUint()) && (wanted.CanInt() || wanted.CanUint()) && !isSealed:
		return unless(got.Convert(wanted.Type()).Equal(wanted), "value")
	case (got.Kind() == reflect.String) != (wanted.Kind() == reflect.String) && (got.Kind() == reflect.Slice || wanted.Kind() == reflect.Slice) && got.CanConvert(wanted.Type()):
		got = got.Convert(wanted.Type())
	case got.Type() != wanted.Type():
		if wanted.Kind() == reflect.String {
			return unless(false, "misread")
		}
		return unless(false, "kind")
	case depth > mostDepth:
		return nil
	}
	if ours, step := view(got); ours.IsValid() {
		theirs, _ := view(wanted)
		return within(ours, theirs, step)
	}
	switch got.Kind() {
	case reflect.Float32, reflect.Float64:
		return unless(!(math.Abs(got.Float()-wanted.Float()) > 1e-6*math.Abs(wanted.Float())), "value")
	case reflect.String:
		if strings.ToLower(strings.TrimSpace(got.String())) == strings.ToLower(strings.TrimSpace(wanted.String())) {
			return unless(got.String() == wanted.String(), "slight")
		}
		return unless(false, "value")
	case reflect.Slice, reflect.Array:
		if isSealed = isSealed || got.Type().Elem().Kind() == reflect.Uint8; got.Len() != wanted.Len() {
			return unless(false, "part")
		}
		for i := range got.Len() {
			if found := within(got.Index(i), wanted.Index(i), fmt.Sprintf("[%d]", i)); found != nil {
				return found
			}
		}
	case reflect.Map:
		isSealed = true
		for entry := wanted.MapRange(); entry.Next(); {
			if isByIdentity(entry.Key()) {
				continue
			} else if own := got.MapIndex(entry.Key()); !own.IsValid() {
				return unless(false, "part")
			} else if found := within(own, entry.Value(), ""); found != nil {
				return found
			}
		}
		return unless(got.Len() == wanted.Len(), "part")
	case reflect.Struct:
		for i := range got.NumField() {
			if field := got.Type().Field(i); field.IsExported() {
				if found := within(got.Field(i), wanted.Field(i), "."+field.Name); found != nil {
					return found
				}
			}
		}
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
	default:
		return unless(got.Equal(wanted), "value")
	}
	return nil
}
