package hw

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"
	"syscall"

	"github.com/deconv/deconv/internal/fault"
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
		return "", fault.New("hw", "there is no IIO %s in %s; load its driver or device-tree overlay", what, base)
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
	sort.SliceStable(names, func(i, j int) bool { return f.index(names[i]) < f.index(names[j]) })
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
		return nil, fault.New("hw", "the IIO driver of %s has no buffered capture; if it is an MCP chip, read it through spidev", f.get("name"))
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
		names[i] = strings.ToLower(name)
		if !slices.Contains(all, names[i]) || slices.Contains(names[:i], names[i]) || names[i] == timestamp {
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
// its kind (in_voltage3_scale, in_voltage_scale) or all inputs, or the device's.
func (f folder) attribute(channel, name string) string {
	kind, _, _ := strings.Cut(channel, "_")
	kind = strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, kind)
	return f.find("in_"+channel+"_"+name, "in_"+kind+"_"+name, "in_"+name, name)
}

// number returns a numeric attribute, or absent if its name is "".
func (f folder) number(name string, absent float64) (float64, error) {
	if name == "" {
		return absent, nil
	}
	v, err := strconv.ParseFloat(f.get(name), 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, fault.New("hw", "%s holds %q, not a number", f.path(name), f.get(name))
	}
	return v, nil
}

// am335xStep is the step, in millivolts, of the BeagleBone's converter, whose
// driver gives no scale.
const am335xStep = 1800.0 / 4096

func (f folder) element(channel string) (*element, error) {
	e, err := parseElement(f.get("scan_elements/in_" + channel + "_type"))
	if err != nil {
		return nil, fault.New("hw", "channel %s of %s: %w", channel, f.get("name"), err)
	}
	e.index = f.index(channel)
	if channel == timestamp {
		return &e, nil
	}
	if e.repeat > 1 {
		return nil, fault.New("hw", "channel %s of %s holds %d values a scan, and only single values can be read", channel, f.get("name"), e.repeat)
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
		name = f.get(current)
		if name == "" {
			return "", nil
		}
	}
	trigger, err := findFolder(root, "trigger", name)
	if err != nil {
		return "", err
	}
	attached := f.get(current)
	if attached == trigger.get("name") {
		return trigger, nil // A driver that fixes its trigger refuses even the same name.
	}
	if err = f.set(current, trigger.get("name")); errors.Is(err, syscall.EPERM) {
		err = badSetting("%s is tied to its own trigger, %s; name that one or none", f.get("name"), attached)
	}
	return trigger, err
}

const frequency = "sampling_frequency"

// setRate asks for a rate of scans, unless it is 0, and returns the rate in force,
// or 0 if that is unknown.
func (f folder) setRate(trigger folder, channels []string, rate float64) (float64, error) {
	shared := f.attribute(channels[0], frequency)
	if trigger != "" && trigger.has(frequency) {
		got, err := trigger.setFrequency(frequency, rate)
		// A trigger faster than the converter would read each result twice.
		if limit, limitErr := f.number(shared, math.Inf(1)); err == nil && limitErr == nil && rate > 0 && got > limit {
			return 0, badRate("%s converts %g times a second, so that is the limit, not %g; raise %s", f.get("name"), limit, got, f.path(shared))
		}
		return got, err
	}
	if shared == "" || trigger != "" && !f.owns(trigger) {
		return rate, nil
	}
	if shared != "in_"+channels[0]+"_"+frequency || len(channels) == 1 {
		return f.setFrequency(shared, rate)
	}
	var period float64 // Channels that have rates of their own are converted in turn.
	for _, channel := range channels {
		got, err := f.setFrequency(cmp.Or(f.attribute(channel, frequency), shared), rate*float64(len(channels)))
		if err != nil {
			return 0, err
		}
		period += 1 / got
	}
	return 1 / period, nil
}

// owns reports whether a trigger is the device's own, and not a pin or a timer.
// Drivers name theirs after the device or its number, as in ad7124-dev0.
func (f folder) owns(trigger folder) bool {
	name, number := trigger.get("name"), strings.TrimPrefix(filepath.Base(string(f)), "iio:device")
	return strings.Contains(name, f.get("name")) || strings.HasSuffix(name, "-dev"+number)
}

// setFrequency sets an attribute, unless the rate is 0, and returns what it then holds.
func (f folder) setFrequency(name string, rate float64) (float64, error) {
	if rate == 0 {
		return f.number(name, 0)
	}
	if err := f.set(name, strconv.FormatFloat(rate, 'f', -1, 64)); errors.Is(err, os.ErrPermission) {
		return 0, err
	}
	got, err := f.number(name, 0)
	if err == nil && math.Abs(got-rate) > 0.01*rate {
		channel := strings.TrimSuffix(strings.TrimPrefix(name, "in_"), "_"+frequency)
		offered := cmp.Or(f.get(f.attribute(channel, frequency+"_available")), fmt.Sprint(got))
		return 0, badRate("%s has no rate of %g; it offers %s", f.get("name"), rate, offered)
	}
	return got, err
}
