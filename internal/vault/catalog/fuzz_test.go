package catalog

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"
	"testing"
)

// A listing never gives a name that could lead out of its folder, and survives being stored again.
func FuzzListing(f *testing.F) {
	f.Add([]byte((&Listing{Stamp: 7, Entries: []Entry{{"a", Version{Kind: File, Size: 3}}, {"b\n", Version{Kind: Folder}}, {Name: "c"}}}).Pack()))
	f.Fuzz(func(t *testing.T, data []byte) {
		if data = slices.Clone(data); len(data) >= 4 { // or nearly every input would stop at the checksum
			binary.LittleEndian.PutUint32(data, crc32.ChecksumIEEE(data[4:]))
		}
		l := Packed(data).Unpack()
		for _, e := range l.Entries {
			if _ = e.Gap.String(); e.Name == "" || e.Name == "." || e.Name == ".." || strings.Contains(e.Name, "/") || e.Size < 0 {
				t.Fatalf("unpacked %+v", e)
			}
		}
		l.Whole = false
		if again := l.Pack().Unpack(); !slices.Equal(again.Entries, l.Entries) || again.Stamp != l.Stamp {
			t.Fatalf("%+v became %+v", l, again)
		}
	})
}
