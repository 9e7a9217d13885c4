package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

// The matcher's probabilities are calibrated for exactly these files, so no others are accepted.
const (
	modelName     = "sentence-transformers/all-MiniLM-L6-v2"
	modelRevision = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"

	stallLimit = 5 * time.Minute
)

type modelFile struct {
	name   string
	size   int64
	sha256 string
}

func modelFiles() []modelFile {
	return []modelFile{
		{"config.json", 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
		{"vocab.txt", 231_508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
		{"model.safetensors", 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
	}
}

// ModelDir is where the sentence model is installed.
func (s *Set) ModelDir() string { return filepath.Join(s.Dir, "embedded") }

// SetUpEmbedded installs the sentence model from the folder from or, if that
// is "", from Hugging Face. A failure leaves any earlier installation as it was.
func (s *Set) SetUpEmbedded(ctx context.Context, from string, progress io.Writer) error {
	return s.installModel(ctx, modelFiles(), from, progress)
}

func (s *Set) installModel(ctx context.Context, files []modelFile, from string, progress io.Writer) error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(s.Dir, "download-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	for _, f := range files {
		target := filepath.Join(staging, f.name)
		switch {
		case from != "":
			err = f.copy(filepath.Join(from, f.name), target)
		case f.copy(filepath.Join(s.ModelDir(), f.name), target) != nil:
			err = s.download(ctx, f, target, progress)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	if err := os.RemoveAll(s.ModelDir()); err != nil {
		return err
	}
	return os.Rename(staging, s.ModelDir())
}

func (f modelFile) copy(source, target string) error {
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	return f.save(in, target)
}

func (f modelFile) save(in io.Reader, target string) error {
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	digest := sha256.New()
	_, err = io.Copy(io.MultiWriter(out, digest), io.LimitReader(in, f.size+1))
	if err = cmp.Or(err, out.Close()); err == nil && hex.EncodeToString(digest.Sum(nil)) != f.sha256 {
		err = fmt.Errorf("the checksum is wrong: it is not the file of %s", modelName)
	}
	return err
}

func (s *Set) download(ctx context.Context, f modelFile, target string, progress io.Writer) error {
	hub, err := parseURL("HF_ENDPOINT", cmp.Or(s.env("HF_ENDPOINT"), "https://huggingface.co"))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(fmt.Errorf("nothing arrived for %v", stallLimit)) })
	defer stall.Stop()

	source := hub.JoinPath(modelName, "resolve", modelRevision, f.name)
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, source.String(), nil)
	if err != nil {
		return withoutURL(err)
	}
	const advice = "set HF_ENDPOINT or HTTPS_PROXY, or copy the model here and pass --from FOLDER"
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return fmt.Errorf("%s: %w; %s", public(hub), withoutURL(err), advice)
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered HTTP %d; %s", public(source), res.StatusCode, advice)
	}
	fmt.Fprintf(progress, "downloading %s (%.1f MB)", f.name, float64(f.size)/1e6)
	defer fmt.Fprintln(progress)
	return f.save(io.TeeReader(res.Body, &meter{out: progress, total: f.size, stall: stall}), target)
}

// meter prints each tenth of a download as it is reached.
type meter struct {
	out         io.Writer
	total, done int64
	stall       *time.Timer
}

func (m *meter) Write(p []byte) (int, error) {
	m.stall.Reset(stallLimit)
	before := m.done * 10 / m.total
	if m.done += int64(len(p)); m.done*10/m.total > before && m.done <= m.total {
		fmt.Fprintf(m.out, " %d%%", m.done*10/m.total*10)
	}
	return len(p), nil
}
