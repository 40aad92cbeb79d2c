package hw

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A folder is the sysfs folder of an IIO device or trigger.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

// get returns an attribute, or "" if it cannot be read.
func (f folder) get(name string) string {
	text, _ := os.ReadFile(f.path(name))
	return strings.TrimSpace(string(text))
}

func (f folder) has(name string) bool {
	_, err := os.Stat(f.path(name))
	return err == nil
}

func (f folder) set(name, value string) error {
	file, err := os.OpenFile(f.path(name), os.O_WRONLY|os.O_TRUNC, 0)
	if err == nil {
		_, err = file.WriteString(value + "\n")
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		return explain(f.path(name), err, "check that the device's driver has buffered capture", "iio")
	}
	return nil
}

// find returns the first of the attributes that exists, or "".
func (f folder) find(names ...string) string {
	if i := slices.IndexFunc(names, f.has); i >= 0 {
		return names[i]
	}
	return ""
}

// findFolder returns the device or trigger, by kind, that has the given name.
// Any name matches "", provided that there is only one.
func findFolder(root, kind, name string) (folder, error) {
	base := filepath.Join(root, "sys/bus/iio/devices")
	entries, _ := os.ReadDir(base) // absent when IIO is not loaded
	var found []folder
	var all []string
	for _, entry := range entries {
		if f := folder(filepath.Join(base, entry.Name())); strings.HasPrefix(entry.Name(), kind) {
			all = append(all, fmt.Sprintf("%s (%s)", f.get("name"), entry.Name()))
			if name == "" || strings.EqualFold(name, f.get("name")) || name == entry.Name() || "iio:"+name == entry.Name() {
				found = append(found, f)
			}
		}
	}
	what := strings.TrimPrefix(kind, "iio:")
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(all) == 0:
		return "", fmt.Errorf("hw: there is no IIO %s in %s; load its driver or device-tree overlay", what, base)
	}
	return "", badSetting("%q does not name one IIO %s; there are %s", name, what, strings.Join(all, ", "))
}

// channels returns the names of the device's scan elements, in scan order.
func (f folder) channels() []string {
	entries, _ := os.ReadDir(f.path("scan_elements")) // the caller reports that there are none
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), "_en"); ok && strings.HasPrefix(name, "in_") {
			names = append(names, name[len("in_"):])
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(f.index(a), f.index(b)) })
	return names
}

func (f folder) index(channel string) int {
	index, _ := strconv.Atoi(f.get("scan_elements/in_" + channel + "_index"))
	return index
}

// selectChannels enables the wanted channels and the timestamp, if there is
// one, and disables the rest. It returns the names of the wanted.
func (f folder) selectChannels(wanted []string) ([]string, error) {
	all := f.channels()
	if len(all) == 0 {
		return nil, fmt.Errorf("hw: the IIO driver of %s has no buffered capture; if it is an MCP chip, read it through spidev", f.get("name"))
	}
	names := slices.Clone(wanted)
	if len(names) == 0 {
		// voltage0 where there is one, though differential pairs may come first.
		names = []string{all[max(slices.Index(all, "voltage0"), 0)]}
	}
	for i, name := range names {
		if _, err := strconv.Atoi(name); err == nil {
			name = "voltage" + name
		}
		if names[i] = strings.ToLower(name); !slices.Contains(all, names[i]) || slices.Contains(names[:i], names[i]) || names[i] == timestamp {
			return nil, badSetting("cannot read the channel %q of %s; name each of %s at most once", name, f.get("name"),
				strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == timestamp }), ", "))
		}
	}
	// All off first, since some devices allow only one at a time.
	for _, name := range all {
		if err := f.set("scan_elements/in_"+name+"_en", "0"); err != nil {
			return nil, err
		}
	}
	for _, name := range all {
		if name == timestamp || slices.Contains(names, name) {
			if err := f.set("scan_elements/in_"+name+"_en", "1"); err != nil {
				return nil, err
			}
		}
	}
	return names, nil
}

// attribute finds a channel's own attribute, or else the one it shares with
// its kind (in_voltage3_scale, in_voltage_scale), or the device's.
func (f folder) attribute(channel, name string) string {
	kind, _, _ := strings.Cut(channel, "_")
	kind = strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, kind)
	return f.find("in_"+channel+"_"+name, "in_"+kind+"_"+name, name)
}

// number returns a numeric attribute, or absent if its name is "".
func (f folder) number(name string, absent float64) (float64, error) {
	if name == "" {
		return absent, nil
	}
	v, err := strconv.ParseFloat(f.get(name), 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, fmt.Errorf("hw: %s holds %q, not a number", f.path(name), f.get(name))
	}
	return v, nil
}

// am335xStep is the step, in millivolts, of the BeagleBone's converter, whose
// driver gives no scale.
const am335xStep = 1800.0 / 4096

func (f folder) element(channel string) (*element, error) {
	e, err := parseElement(f.get("scan_elements/in_" + channel + "_type"))
	if err != nil {
		return nil, fmt.Errorf("hw: channel %s of %s: %w", channel, f.get("name"), err)
	}
	e.index = f.index(channel)
	if channel == timestamp {
		return &e, nil
	}
	if e.repeat > 1 {
		return nil, fmt.Errorf("hw: channel %s of %s holds %d values a scan, and only single values can be read", channel, f.get("name"), e.repeat)
	}
	scale, unit, absent := f.attribute(channel, "scale"), 1.0, 1.0
	if strings.HasPrefix(f.get("name"), "TI-am335x-adc") {
		unit, absent = 1e-3, am335xStep
	} else if scale != "" && strings.HasPrefix(channel, "voltage") {
		unit = 1e-3 // IIO's voltages are in millivolts
	}
	var offsetErr error
	e.offset, offsetErr = f.number(f.attribute(channel, "offset"), 0)
	e.scale, err = f.number(scale, absent)
	e.scale *= unit
	return &e, errors.Join(offsetErr, err)
}

// attachTrigger returns the trigger that paces the device, or "" if none does.
func (f folder) attachTrigger(root, name string) (folder, error) {
	const current = "trigger/current_trigger"
	if name == "" {
		if name = f.get(current); name == "" {
			return "", nil
		}
	}
	trigger, err := findFolder(root, "trigger", name)
	if err != nil {
		return "", err
	}
	return trigger, f.set(current, trigger.get("name"))
}

const frequency = "sampling_frequency"

// rateSetting finds the attribute that sets the rate; its name is "" if none does.
func (f folder) rateSetting(trigger folder, channel string) (owner folder, name string) {
	if trigger != "" && trigger.has(frequency) {
		return trigger, frequency
	}
	return f, f.attribute(channel, frequency)
}

// setRate asks for a rate, unless it is 0, and returns the rate in force.
func (f folder) setRate(trigger folder, channel string, rate float64) (float64, error) {
	owner, name := f.rateSetting(trigger, channel)
	if name == "" || rate == 0 {
		return owner.number(name, rate)
	}
	setErr := owner.set(name, strconv.FormatFloat(rate, 'f', -1, 64))
	if errors.Is(setErr, os.ErrPermission) {
		return 0, setErr
	}
	got, err := owner.number(name, 0)
	if err != nil {
		return 0, err
	}
	if math.Abs(got-rate) > 0.01*rate {
		offered := cmp.Or(owner.get(owner.attribute(channel, frequency+"_available")), fmt.Sprint(got))
		return 0, badSetting("%s has no rate of %g; it offers %s", owner.get("name"), rate, offered)
	}
	if owner == trigger {
		// A trigger faster than the converter would read each result twice.
		limit, err := f.number(f.attribute(channel, frequency), math.Inf(1))
		if err == nil && got > limit {
			return 0, badSetting("%s converts %g times a second, so that is the limit, not %g; raise %s", f.get("name"), limit, got,
				f.path(f.attribute(channel, frequency)))
		}
	}
	return got, nil
}
