package file

import (
	"errors"
	"io"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPendingReplacesAFileOnlyWhenWhole(t *testing.T) {
	dir := t.TempDir()
	path := store(t, filepath.Join(dir, "result.json"), []byte("old"))
	for _, failure := range []error{errors.New("no luck"), nil} {
		p, err := CreatePending(path)
		require.NoError(t, err)
		err = p.Commit(func(w io.Writer) error {
			_, err := io.WriteString(w, "new")
			assert.Equal(t, "old", string(load(t, path)))
			return errors.Join(err, failure)
		})
		require.ErrorIs(t, err, failure)
		assert.Equal(t, []string{"result.json"}, folderList(t, dir))
		p.Abort()
	}
	assert.Equal(t, "new", string(load(t, path)))

	p, err := CreatePending(path)
	require.NoError(t, err)
	p.Abort()
	assert.Equal(t, "new", string(load(t, path)))
	assert.Equal(t, []string{"result.json"}, folderList(t, dir))
}

func TestPendingRefusesABadPathAtOnce(t *testing.T) {
	dir := t.TempDir()
	for path, message := range map[string]string{
		dir:                                "is a folder",
		filepath.Join(dir, "new") + "/":    "is a folder",
		filepath.Join(dir, "no", "x.json"): "there is no folder",
	} {
		_, err := CreatePending(path)
		assert.ErrorContains(t, err, message)
	}
}
