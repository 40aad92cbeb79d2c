package file

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/stream"
)

func readText(text string) contents { return readBytes("csv", []byte(text)) }

// lines joins n lines.
func lines(n int, line func(i int) string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(line(i) + "\n")
	}
	return b.String()
}

const cleanTable = "time,a,b\n0,1.5,-2\n0.001,-0.25,1200.5\n0.002,3,0.125\n"

func respelt(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(cleanTable) }

func utf16(text string, order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

// withAxis returns the clean table with another first column.
func withAxis(name, first, second, third string) string {
	return respelt("time", name, "\n0,", "\n"+first+",", "0.001", second, "0.002", third)
}

var sameTables = map[string]string{
	"clean":               cleanTable,
	"CR LF":               respelt("\n", "\r\n"),
	"CR":                  respelt("\n", "\r"),
	"no last line end":    strings.TrimSpace(cleanTable),
	"UTF-8 mark":          "\ufeff" + cleanTable,
	"UTF-16 LE":           utf16(respelt(",", "\t"), unicode.LittleEndian),
	"UTF-16 BE":           utf16(cleanTable, unicode.BigEndian),
	"Latin-1 title":       "Me\xdfwerte\n" + cleanTable,
	"tabs":                respelt(",", "\t"),
	"spaces":              respelt(",", "   ", "\n", " \n  "),
	"bars":                respelt(",", " | "),
	"comma and space":     respelt(",", ", "),
	"comma and tab":       respelt(",", ",\t"),
	"semicolons":          respelt(",", ";"),
	"decimal commas":      "sep=;\n" + respelt(",", ";", ".", ","),
	"tabs and commas":     respelt(",", "\t", ".", ","),
	"spaces and commas":   respelt(",", " ", ".", ","),
	"quoted commas":       `"` + strings.TrimSuffix(respelt(",", `","`, "\n", "\"\n\"", ".", ","), `"`),
	"trailing separators": respelt("\n", ",,\n"),
	"empty first column":  "," + respelt("\n", "\n,"),
	"empty rows":          respelt("\n", "\n\n,,\n \n"),
	"titles":              "Run 7, bench \"B\", 5\" probe\nDate,2024-01-31\nGain,10\n\n" + cleanTable,
	"long metadata":       lines(40, func(i int) string { return fmt.Sprintf("key %d,%d", i, i) }) + cleanTable,
	"comments":            "# one, two\n" + respelt("\n0.001", "\n% three\n0.001", "-2", "-2 # four") + "// five",
	"commented header":    "# made today\n# " + cleanTable,
	"units row":           respelt("b\n", "b\ns,V,furlong\n"),
	"milliseconds":        withAxis("Time (ms)", "0", "1", "2"),
	"units row of µs":     strings.Replace(withAxis("t", "0", "1000", "2000"), "b\n", "b\n[µs],[V],[V]\n", 1),
	"Latin-1 µs":          withAxis("Zeit [\xb5s]", "0", "1000", "2000"),
	"spaced units":        strings.ReplaceAll(withAxis("Time (ms)", "0", "1", "2"), ",", " "),
	"unit in each time":   withAxis("time", "0 ms", "1 ms", "2 ms"),
	"TOA5": "\"TOA5\",\"Mast\",\"CR6\",\"1\"\nTIMESTAMP,RECORD,a,b\nTS,RN,mV,m/s\n,,Smp,Smp" +
		withAxis("", "2024-01-31 10:00:00,7", "2024-01-31 10:00:00.001,8", "2024-01-31 10:00:00.002,9")[len(",a,b"):],
	"newest first":       "time,a,b\n0.002,3,0.125\n0.001,-0.25,1200.5\n0,1.5,-2\n",
	"camel case":         withAxis("timeMs", "0", "1", "2"),
	"upper case":         withAxis("TIME_MS", "0", "1", "2"),
	"Unix seconds":       withAxis("timestamp", "1700000000.000", "1700000000.001", "1700000000.002"),
	"Unix milliseconds":  withAxis("timestamp", "1700000000000", "1700000000001", "1700000000002"),
	"over midnight":      withAxis("when", "23:59:59.999", "00:00:00.000", "00:00:00.001"),
	"over noon":          withAxis("when", "1/31/2024 11:59:59.999 AM", "1/31/2024 12:00:00 PM", "1/31/2024 12:00:00.001 PM"),
	"over a new year":    withAxis("when", "2023-12-31T23:59:59.999Z", "2024-01-01T01:00:00+01:00", "2023-12-31 18:30:00.001-0530"),
	"month names":        withAxis("when", "29-Feb-2024 23:59:59.999", "1 March 2024 00:00:00", `"Mar 1, 2024 0:00:00.001"`),
	"compact dates":      withAxis("when", "30Sept2024 23:59:59.999", "01OCT2024 00:00:00", "2024/10/1 0:00:00.001"),
	"date beside time":   withAxis("date,time", "31.01.2024,10:00:00.000", "31.01.2024,10:00:00.001", "31.01.2024,10:00:00.002"),
	"index beside time":  withAxis(",time", "0,0", "1,0.001", "2,0.002"),
	"stated rate":        "# fs = 1 kHz\n" + withAxis("sample", "1", "2", "3"),
	"stated interval":    "Sample Interval (ms),1\n" + withAxis("index", "0", "1", "2"),
	"labels":             withAxis("time,site", "0,north", "0.001,\"two\nlines\"", `0.002,"a, ""b"""`),
	"metadata beside":    respelt("b\n", "b,,Model,X1\n", "-2\n", "-2,,Gain,10\n"),
	"keyed rows":         "Samples,3,3\nUnit,V,V\nDelta_X,1E-3,1E-3\nX_Value,a,b,Comment" + withAxis("", "", "", "")[len(",a,b"):],
	"footer":             cleanTable + "\nCH3 OFF\nTotal: 3 rows\n",
	"semicolon ends":     respelt("\n", ";\n"),
	"labelled cells":     "time:0,a:1.5,b:-2\ntime:0.001,a:-0.25,b:1200.5\ntime:0.002,a:3,b:0.125\n",
	"labels and spaces":  "t = 0, a = 1.5, b = -2\nt = 0.001, a = -0.25, b = 1200.5\nt = 0.002, a = 3, b = 0.125\n",
	"label columns":      "t: 0 a: 1.5 b: -2\nt: 0.001 a: -0.25 b: 1200.5\nt: 0.002 a: 3 b: 0.125\n",
	"monitor's stamps":   "10:00:00.000 -> a:1.5,b:-2\n10:00:00.001 -> a:-0.25,b:1200.5\n10:00:00.002 -> a:3,b:0.125\n",
	"bracketed stamps":   "[2024-01-31 10:00:00.000] a:1.5,b:-2\n[2024-01-31 10:00:00.001] a:-0.25,b:1200.5\n[2024-01-31 10:00:00.002] a:3,b:0.125\n",
	"JSON lines":         `{"t": 0, "a": 1.5, "b": -2}` + "\n" + `{"t": 0.001, "a": -0.25, "b": 1200.5}` + "\n" + `{"t": 0.002, "a": 3, "b": 0.125}`,
	"single quotes":      withAxis("'Elapsed time'", "'0:00.000'", "'0:00.001'", "'0:00.002'"),
	"underlined":         respelt("b\n", "b\n-----------\n"),
	"time for each":      "X_Value,a,X_Value,b,Comment\n0,1.5,0,-2\n0.001,-0.25,0.001,1200.5\n0.002,3,0.002,0.125\n",
	"sentence of a rate": "Sample Rate: 1000 Hz. Values are linear.\n" + withAxis("index", "0", "1", "2"),
	"interval in uS":     "Time interval\t :,1000.0uS\n" + withAxis("index", "0", "1", "2"),
	"Shift JIS µs":       withAxis("t [\x83\xcas]", "0", "1000", "2000"),
	"numbered time":      withAxis("t1", "0", "0.001", "0.002"),
	"number spellings":   respelt("1.5", "+15E-1", "-0.25", "−.25", "1200.5", "1.2005D+03", ",3,", ",3.,"),
	"thousands":          respelt("1200.5", `"1,200.5"`),
	"thousands by point": respelt("1200.5", "1.200,5", ",", ";", ".", ","),
	"thousands by space": respelt("1200.5", "1\u00a0200,5", ",", ";", ".", ","),
}

func TestSameTableSavedManyWays(t *testing.T) {
	want := contents{
		format: stream.Format{Rate: 1000, Channels: 2}, names: []string{"a", "b"},
		values: []float32{1.5, -2, -0.25, 1200.5, 3, 0.125},
	}
	for name, text := range sameTables {
		t.Run(name, func(t *testing.T) {
			want := want
			if name == "footer" {
				want.warnings = `line 6, column 1 (time): "CH3 OFF" is not a time or index like those above; the table ends above that line`
			}
			assert.Equal(t, want, readText(text))
			assert.Equal(t, want, drain(NewReader(iotest.OneByteReader(strings.NewReader(text)), ReaderConfig{})))
		})
	}
}

func TestWhichColumnsAreChannels(t *testing.T) {
	for _, c := range []struct {
		text, names string
		rate        float64
		values      []float32
		warning     string
	}{
		{"1\n2\n3\n", "0", 0, []float32{1, 2, 3}, ""},
		{"time\n1\n2\n", "time", 0, []float32{1, 2}, ""},
		{"0,5.5\n0.5,7\n1,2\n", "0", 2, []float32{5.5, 7, 2}, ""},
		{"1,5.5\n2,7\n3,2\n", "0", 0, []float32{5.5, 7, 2}, ""},
		{"1 2\n3 4\n5 6\n", "0 1", 0, []float32{1, 2, 3, 4, 5, 6}, ""},
		{"x,y\n1,5\n4,7\n2,2\n", "x y", 0, []float32{1, 5, 4, 7, 2, 2}, ""},
		{"I,Q\n1,5\n-4,7\n", "I+Q", 0, []float32{1, 5, -4, 7}, ""},
		{"T,p\n21,5\n20,7\n22,2\n", "T p", 0, []float32{21, 5, 20, 7, 22, 2}, ""},
		{"a,time\n5,0\n7,0.1\n", "a", 10, []float32{5, 7}, ""},
		{"year,n\n1821,269\n1822,321\n", "n", 1, []float32{269, 321}, ""},
		{",0,1\n0,5,6\n1,2,3\n", "0 1", 0, []float32{5, 6, 2, 3}, ""},
		{"\"v\"\n\"1\" 5\n\"2\" 3\n", "v", 0, []float32{5, 3}, ""},
		{"name,v\nann,5\nbo,3\n", "v", 0, []float32{5, 3}, ""},
		{"Sampling rate: 2,5 MHz\nv\n5\n3\n", "v", 2.5e6, []float32{5, 3}, ""},
		{"# Sample rate: 100 mHz\nv\n5\n3\n", "v", 0.1, []float32{5, 3}, ""},
		{"# Sample rate: 100 mhz\nv\n5\n3\n", "v", 1e8, []float32{5, 3}, ""},
		{"date,v\n45321,5\n45322,3\n", "v", 1.0 / 86400, []float32{5, 3}, ""},
		{"date,v\n20240101,5\n20240102,3\n", "v", 0, []float32{5, 3}, ""},
		{"date,v\n12/01/2024,5\n13/01/2024,3\n", "v", 1.0 / 86400, []float32{5, 3}, ""},
		{"v\n1,5\n-0,25\n3\n", "v", 0, []float32{1.5, -0.25, 3}, ""},
		{"a,v\n\"1,821\",269\n\"1,822\",\"1,475\"\n", "a v", 0, []float32{1821, 269, 1822, 1475}, ""},
		{"v\n1,5\n2,25\n", "v", 0, []float32{1.5, 2.25}, "decimal comma"},
		{"7,5\n2,25\n", "0 1", 0, []float32{7, 5, 2, 25}, "two columns"},
		{"a\tb\n1,234\t5,678\n", "a b", 0, []float32{1.234, 5.678}, "decimal comma"},
		{"date,v\n01/01/2024,5\n02/01/2024,3\n", "v", 0, []float32{5, 3}, "day first or month first"},
		{"time,v\n2,5\n1,3\n", "v", 1, []float32{3, 5}, ""},
		{"time,v\n2,5\n2,3\n", "v", 0, []float32{5, 3}, "do not increase"},
		{"v\n1\n\n2\n\n", "v", 0, []float32{1, 2}, "the first at line 3"},
		{"a;b\n1;5\n;\n2;3\n", "a b", 0, []float32{1, 5, 2, 3}, "the first at line 3"},
		{"v\noops\n1\n", "oops", 0, []float32{1}, `line 2, "oops", is taken as the header`},
		{"oops,1.5\n2,3.5\n1,4.5\n", "0 1", 0, []float32{2, 3.5, 1, 4.5}, "line 1"},
		{"a,b\n1.5 V,2\n2.5 V,4\n", "a b", 0, []float32{1.5, 2, 2.5, 4}, ""},
		{"a,b\n1.5x,2\n2.5x,4\n", "b", 0, []float32{2, 4}, "column 1 is left out"},
		{"<1 2.5\n<7 3.5\n", "0", 0, []float32{2.5, 3.5}, "column 1 is left out"},
		{"SR1,dT2\n1,5\n-4,7\n", "SR1 dT2", 0, []float32{1, 5, -4, 7}, ""},
		{"time,fs 2\n0,5\n0.25,7\n", "fs 2", 4, []float32{5, 7}, ""},
		{"12 V rail\n5\n7\n", "12 V rail", 0, []float32{5, 7}, ""},
		{"Voltage: 1.5V\nVoltage: 0.5V\n", "Voltage", 0, []float32{1.5, 0.5}, ""},
		{"(1, 5)\n(-4, 7)\n", "0 1", 0, []float32{1, 5, -4, 7}, ""},
		{"v\n7,\n2,\n", "v", 0, []float32{7, 2}, ""},
		{"Length: 2 samples.\n7\n2\n", "0", 0, []float32{7, 2}, ""},
		{"v,t0 = -1, tInc = 1e-3,\n7.5,,\n2.5,,\n", "v", 1000, []float32{7.5, 2.5}, ""},
		{"HResolution,0.5,\nHUnit,s,\n,5\n,3\n", "0", 2, []float32{5, 3}, ""},
		{"1\n2\n3\n\na;b\n1;5\n4;7\n2;2\n", "a b", 0, []float32{1, 5, 4, 7, 2, 2}, "lines 1 to 3"},
		{"a,b\n,2\n,4\n", "b", 0, []float32{2, 4}, "column 1 (a) is left out"},
		{"a,b\n1,2\n5,4\n3,1e", "a b", 0, []float32{1, 2, 5, 4}, "ends within line 4"},
		{"v\n1\n∞\n-∞\n", "v", 0, []float32{1, float32(math.Inf(1)), float32(math.Inf(-1))}, "infinite: 2"},
		{"a,b\n1,2\n5,4\nTotal,6\nMean,3\n", "a b", 0, []float32{1, 2, 5, 4}, "line 4"},
		{"ADC:512,434,0\nADC:486,439,1\n", "ADC 1 2", 0, []float32{512, 434, 0, 486, 439, 1}, ""},
		{"12,434,0\nADC:512,434,0\nADC:486,439,1\n", "ADC 1 2", 0, []float32{512, 434, 0, 486, 439, 1}, "line 1"},
		{"7,5;\n2,25;\n", "0 1", 0, []float32{7, 5, 2, 25}, "two columns"},
		{"7;\n2;\n", "0", 0, []float32{7, 2}, ""},
		{"=~= Log 2020.01.02 =~=\n39,20\n15,25\n", "0 1", 0, []float32{39, 20, 15, 25}, "--decimal"},
		{"Starting...\n39\n15\n", "0", 0, []float32{39, 15}, ""},
		{"Starting...\n25,7\n0.5,2,1\n0.25,1,4\n", "0 1 2", 0, []float32{0.5, 2, 1, 0.25, 1, 4}, `line 2, "25,7", is left out`},
		{"Size,2,\nHResolution,1e-007,\nHUnit,s,\nOffset,3,\nPoint,1,\n,5\n,3\n", "0", 1e7, []float32{5, 3}, ""},
		{"mark,v\nstart,5\n,3\n,4\n", "v", 0, []float32{5, 3, 4}, ""},
		{"mark,v\nstart,5\ngo,6\n,3\n,4\n", "v", 0, []float32{5, 6, 3, 4}, ""},
		{"rate,25\nfs,100\nv\n5\n3\n", "v", 100, []float32{5, 3}, `"rate" one of 25 Hz`},
		{"v\n1\ninf\n", "v", 0, []float32{1, float32(math.Inf(1))}, "the first at line 3"},
	} {
		got := readText(c.text)
		require.NoError(t, got.err, c.text)
		assert.Equal(t, c.names, strings.Join(got.names, " "), c.text)
		assert.InDelta(t, c.rate, got.format.Rate, c.rate*1e-12, c.text)
		assert.Equal(t, c.values, got.values, c.text)
		assert.Contains(t, got.warnings, c.warning, c.text)
		assert.Equal(t, c.warning == "", got.warnings == "", "%s%s", got.warnings, c.text)
	}
}

func TestBadCellIsReportedWhereverItIs(t *testing.T) {
	const rows = surveyLines + 50
	for _, bad := range []string{"", "oops", "NA", "#N/A", "1.2.3", "1.5x", "1e999"} {
		for _, at := range []int{0, 1, 20, rows - 1} {
			for column := range 3 {
				if testing.Short() && column != 1 {
					continue
				}
				text := "time,a,b\n" + lines(max(at+2, 30), func(i int) string {
					cells := []string{fmt.Sprint(i), "0.5", fmt.Sprint(i % 7)}
					if i == at {
						cells[column] = bad
					}
					return strings.Join(cells, ",")
				})
				assert.ErrorContains(t, readText(text).err, fmt.Sprintf("line %d, column %d", at+2, column+1), "%q", bad)
			}
		}
	}
}

func TestTableFaults(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n":                            "no rows of numbers",
		"t,v\n0,1x\n1,2x\n":                "column 2 is left out",
		"a\n1V\n2V\n3mV\n4V\n":             "line 4",
		"a\n1.5\n(2.5)\n3\n":               "line 3",
		"a\n1x\n2x\n":                      `line 3 has "2x"`,
		"a\n900 mV\n1.2 V\n":               `line 2: the unit or label is "mV"`,
		"a\x00,\x00b\x00":                  "in UTF-8",
		"v\n1.5x\n2\n3\n":                  "line 2",
		"v\nNA\n2\n3\n":                    "line 2",
		"a,b\n1.5,2\n3,4,5\n6,7\n":         "line 3 has more numbers",
		"a,b\n1,2\n3\n6,7\n":               "line 3, column 2 (b): the cell is empty",
		"a,b\n1,2\n3,\n6,\n4,\n":           "line 3, column 2 (b): the cell is empty",
		"a,b\n1,2\n3,4\nTotal,6\n5,6":      "line 4",
		"a,b\n1,2\n3,4\n5,oops\n6,oops":    "line 4",
		"a,b\n1,2\n\"3,4\n5,6\n":           "line 3: a quotation mark",
		"a;b\n1.5;2.5\n1,234;4.5\n2.5;1\n": `line 3, column 1 (a): "1,234" does not fit --decimal .`,
		"x:1\ny:2\nx:3\ny:4\n":             "line 3",
		"x: 1\ny: 2\nx: 3\ny: 4\n":         "the unit or label",
		"a,b\n1,5,2,25\n3,5,4,75\n":        "--delimiter",
		"1\n" + strings.Repeat("2\n", surveyLines) + strings.Repeat("x:2\n", surveyLines): "line 1002",
		stackedTables:                                 "--skip-rows 2, or that one with --skip-rows 6",
		"a;b\n1.821;269\n1.822;1.475\n":               "give --decimal",
		"a\n1\n1e39\n":                                "sample 1: the value 1e+39 is too large",
		"2024-01-01\n2024-01-02\n":                    "no column of numbers",
		strings.Repeat("1,", 400000):                  "more than 4096 columns",
		strings.Repeat("note\n", surveyLines) + "1\n": "--skip-rows",
		strings.Repeat("1.5,", 5000) + "1\n":          "one line for each sample",
	} {
		assert.ErrorContains(t, readText(text).err, want, "%.50q", text)
	}
}

const stackedTables = "#CHANNEL:1\n#SIZE=2\n1\n2\n\n#CHANNEL:2\n#SIZE=2\n3\n4\n"

func TestLayoutSettings(t *testing.T) {
	for _, c := range []struct {
		text   string
		cfg    ReaderConfig
		rate   float64
		values []float32
	}{
		{"v\n1,5\n", ReaderConfig{Delimiter: ','}, 0, []float32{1, 5}},
		{"1:5\n2:7\n", ReaderConfig{Delimiter: ':'}, 0, []float32{1, 5, 2, 7}},
		{"39,25\n", ReaderConfig{Decimal: ','}, 0, []float32{39.25}},
		{"39,05\n", ReaderConfig{Decimal: '.'}, 0, []float32{39, 5}},
		{"a;b\n1.821;269\n", ReaderConfig{Decimal: ','}, 0, []float32{1821, 269}},
		{"a;b\n1.125;269\n", ReaderConfig{Decimal: '.'}, 0, []float32{1.125, 269}},
		{"n,fs\n2,10\na,b\n5,6.5\n", ReaderConfig{SkipRows: 2}, 0, []float32{5, 6.5}},
		{strings.Repeat("note\n", 2*surveyLines) + "5\n", ReaderConfig{SkipRows: 2 * surveyLines}, 0, []float32{5}},
		{stackedTables, ReaderConfig{SkipRows: 6}, 0, []float32{3, 4}},
		{"v,Uhr\n5,0\n3,0.5\n", ReaderConfig{TimeColumn: "uhr"}, 2, []float32{5, 3}},
		{"1,0\n2,0.5\n3,1\n", ReaderConfig{TimeColumn: "2"}, 2, []float32{1, 2, 3}},
		{"time,v\n0,5\n1,3\n", ReaderConfig{TimeColumn: "none"}, 0, []float32{0, 5, 1, 3}},
	} {
		got := drain(NewReader(strings.NewReader(c.text), c.cfg))
		require.NoError(t, got.err, c.cfg)
		assert.InDelta(t, c.rate, got.format.Rate, 0, c.cfg)
		assert.Equal(t, c.values, got.values, c.cfg)
		assert.Empty(t, got.warnings, c.cfg)
	}
	got := drain(NewReader(strings.NewReader(stackedTables), ReaderConfig{SkipRows: 2}))
	assert.Equal(t, []float32{1, 2}, got.values)
	assert.Contains(t, got.warnings, "another table starts at line 6")
	for want, cfg := range map[string]ReaderConfig{
		"no column": {TimeColumn: "z"}, "point or a comma": {Decimal: ';'}, "between cells": {Delimiter: '5'},
		"cannot be skipped": {SkipRows: -1}, "no rows of numbers": {SkipRows: 9}, "only text": {Type: "u8", SkipRows: 1},
	} {
		cfg.Type = cmp.Or(cfg.Type, "csv")
		require.ErrorContains(t, drain(NewReader(strings.NewReader(cleanTable), cfg)).err, want)
	}
}

func TestBurstyTimesAreNoClock(t *testing.T) {
	for _, within := range []float64{0, 2e-5} { // seconds between the rows of a burst
		text := "time,v\n" + lines(640, func(i int) string { return fmt.Sprintf("%.6f,%d", float64(i/32)*0.032+float64(i%32)*within, i%5) })
		got := readText(text)
		assert.Equal(t, stream.Format{Channels: 1}, got.format)
		assert.Contains(t, got.warnings, "in bursts")
		assert.InDelta(t, 1000, readText("# fs = 1 kHz\n"+text).format.Rate, 0)
	}
}

func TestUnixTimesInBurstsAreNoChannel(t *testing.T) {
	got := readText(lines(120, func(i int) string { return fmt.Sprintf("%.6f,%d", 1.7e9+float64(i/16)*0.016+float64(i%16)*1e-5, i%5) }))
	assert.Equal(t, stream.Format{Channels: 1}, got.format)
}

func TestFractionsThatNeverStartWithZeroAreAColumn(t *testing.T) {
	for layout, channels := range map[string]int{"%d,%d": 2, "%d,%03d": 1} {
		got := readText("Hello\n" + lines(100, func(i int) string { return fmt.Sprintf(layout, i*i%17, i*37%1000+1) }))
		assert.Equal(t, channels, got.format.Channels, layout)
	}
}

func TestSlowPipeStreamsFromItsFirstRows(t *testing.T) {
	r, w := io.Pipe()
	go func() { _, _ = io.WriteString(w, "v\n"+strings.Repeat("1\n", leastRows)+"2") }()
	reader, err := NewReader(r, ReaderConfig{})
	require.NoError(t, err)
	go func() {
		_, _ = io.WriteString(w, "5\n3")
		w.CloseWithError(context.Canceled)
	}()
	got := drain(reader, nil)
	require.ErrorIs(t, got.err, context.Canceled)
	assert.Equal(t, append(slices.Repeat([]float32{1}, leastRows), 25), got.values)
}

func TestInterruptedPipeKeepsItsFewRows(t *testing.T) {
	got := drain(NewReader(io.MultiReader(strings.NewReader("1\n2\n3"), iotest.ErrReader(context.Canceled)), ReaderConfig{}))
	require.ErrorIs(t, got.err, context.Canceled)
	assert.Equal(t, []float32{1, 2}, got.values)
}

func TestBadCellInAChannelThatIsNotNeeded(t *testing.T) {
	read := func(needed string) contents {
		return drain(NewReader(strings.NewReader("a,b\n1,2\n5,NA\n3,4\n"), ReaderConfig{Needed: []string{needed}}))
	}
	require.ErrorContains(t, read("b").err, "line 3")
	got := read("0")
	require.NoError(t, got.err)
	assert.True(t, math.IsNaN(float64(got.values[3])))
}

func TestRateFromRoundedTimes(t *testing.T) {
	for _, rate := range []float64{44100, 48000, 96000, 22050, 360, 1 / 3e-3, 12800} {
		got := readText(lines(1200, func(i int) string { return fmt.Sprintf("%.6f,%d", 3+float64(i)/rate, i%5) }))
		assert.InEpsilon(t, rate, got.format.Rate, 1e-12)
		assert.Empty(t, got.warnings, rate)
	}
}

func TestCoarseTimesAreStillAnAxis(t *testing.T) {
	got := readText(lines(1200, func(i int) string { return fmt.Sprintf("%.5f,%d", float64(i)/192000, i%5) }))
	assert.Equal(t, stream.Format{Rate: 192000, Channels: 1}, got.format)
	assert.Empty(t, got.warnings)

	got = readText("Zeitpunkt,v\n" + lines(50, func(i int) string { return fmt.Sprintf("%d,%d", i, i%5) }))
	assert.Contains(t, got.warnings, "column 1 rises like an axis")
}

func TestTimeKnownByItsUnitAfterAChannel(t *testing.T) {
	got := readText("CH1,Source\nVolt,Second\n" + lines(50, func(i int) string { return fmt.Sprintf("%d,%de-2", i%5, i) }))
	assert.Equal(t, stream.Format{Rate: 100, Channels: 1}, got.format)
}

func TestTextPipeDeliversWhatHasArrived(t *testing.T) {
	r, w := io.Pipe()
	go func() { _, _ = io.WriteString(w, strings.Repeat("1\n", surveyLines+10)+"2") }()
	reader, err := NewReader(r, ReaderConfig{})
	require.NoError(t, err)
	for got := 0; got < surveyLines+10; {
		n, err := reader.Read(make([]float32, 5000))
		require.NoError(t, err)
		got += n
	}
	require.NoError(t, w.Close())
	assert.Equal(t, []float32{2}, drain(reader, nil).values)
}

func TestEverySpellingIsReadWithoutAllocating(t *testing.T) {
	text := lines(3*surveyLines, func(i int) string { return fmt.Sprintf(`31 Jan 2024 10:00:00,%04d;"−1.234,5";x;NaN`, i) })
	r, err := NewReader(strings.NewReader(text), ReaderConfig{})
	require.NoError(t, err)
	dst := make([]float32, 200)
	assert.Zero(t, testing.AllocsPerRun(20, func() { _, err = r.Read(dst) }))
	require.NoError(t, err)
	assert.InDelta(t, -1234.5, dst[0], 0)
}

func TestInstrumentExports(t *testing.T) {
	for name, want := range map[string]struct {
		frames, channels int
		rate             float64
		first, last      float32
	}{
		"formats/csv/rigol_DS1054Z.csv":          {1200, 4, 2e9, 3.28, 4.08},
		"formats/csv/rigol_DS1102E.csv":          {600, 1, 5e7, 4.4, -1.36},
		"formats/csv/rohde_RTP.csv":              {4000, 2, 0, -0.031620555, 1.027668},
		"formats/csv/keysight_style_scope_0.csv": {2000, 2, 1e9, -0.00040201005, -0.00020100502},
		"formats/csv/siglent_SDS1202XE.csv":      {5000, 1, 5e5, 1.16, 1.58},
		"formats/csv/tek_MSO3012.csv":            {10000, 2, 2.5e7, -0.00190625, -0.00246094},
		"formats/csv/tek_TBS1072B.csv":           {2500, 1, 250, 1.84, 2.28},
		"series/lynx.csv":                        {114, 1, 1, 269, 3396},
		"series/faithful.csv":                    {272, 2, 0, 3.6, 4.467},
	} {
		got := readPath(check.SharedData(t, name))
		require.NoError(t, got.err)
		assert.Equal(t, stream.Format{Rate: want.rate, Channels: want.channels}, got.format, name)
		require.Len(t, got.values, want.frames*want.channels, name)
		assert.Equal(t, []float32{want.first, want.last}, []float32{got.values[0], got.values[len(got.values)-want.channels]}, name)
		assert.Empty(t, got.warnings, name)
	}
}

func TestNumbersAreRoundedAsTheStandardLibraryDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 50_000 {
		value := random.NormFloat64() * math.Pow10(random.IntN(50)-35)
		if random.IntN(4) == 0 { // Short binary fractions fall halfway between two float64s.
			value = float64(random.Int64N(1<<53)) / float64(int64(1)<<random.IntN(4))
		}
		text := strconv.FormatFloat(value, "efg"[random.IntN(3)], random.IntN(22)-1, 64)
		if !strings.Contains(text, "e") {
			text += []string{"", "5", "25"}[random.IntN(3)]
		}
		want, err := strconv.ParseFloat(text, 64)
		got, n := scanNumber([]byte(text+",12345678"), '.')
		if err != nil || n != len(text) || math.Float64bits(want) != math.Float64bits(got) {
			require.Failf(t, "misread", "%s is %v, not %v", text, want, got)
		}
	}
}
